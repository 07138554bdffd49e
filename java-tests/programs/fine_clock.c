/* In LD_PRELOAD, this says that every clock has a resolution of 1 ns, as some sandboxes do. */
#include <time.h>

int clock_getres(clockid_t clock, struct timespec *resolution) {
    if (resolution)
        *resolution = (struct timespec){0, 1};
    return 0;
}
