#include "agent/symbols/real_time.h"

#include "agent/symbols/imports.h"
#include "agent/symbols/loaded_library.h"
#include <dlfcn.h>
#include <stddef.h>

/* `syscall` is among them for the timers and the futex's deadline. */
static const char *const functions[] = {"clock_gettime", "clock_nanosleep", "poll",
                                        "sigaction",     "syscall",         "time"};

void real_time_bind(void) {
    /* On glibc, RTLD_NEXT searches the agent's own dependencies. A dlopen of the C library could
     * crash there: 2.17 then tries to relocate what a failed dlopen has left behind. */
    void *own = loaded_library_at((const void *)functions);
    void *libc = loaded_library_is_glibc() ? RTLD_NEXT : dlopen("libc.so", RTLD_LAZY | RTLD_NOLOAD);
    for (size_t i = 0; own && libc && i < sizeof functions / sizeof *functions; i++) {
        void *real = dlsym(libc, functions[i]);
        if (real && real != dlsym(RTLD_DEFAULT, functions[i]))
            imports_exchange(own, functions[i], real);
    }
}
