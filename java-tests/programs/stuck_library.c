/* The native half of StuckLibrary.java. */
#include <stdio.h>
#include <unistd.h>

__attribute__((constructor)) static void never_finish_loading(void) {
    puts("ready");
    fflush(stdout);
    for (;;)
        pause();
}
