#include "agent/symbols/real_time.h"

#include "agent/symbols/imports.h"
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <stddef.h>

/* `syscall` is among them for the futex's deadline. */
static const char *const functions[] = {"clock_gettime",
                                        "clock_nanosleep",
                                        "poll",
                                        "pthread_clockjoin_np",
                                        "pthread_cond_clockwait",
                                        "pthread_mutex_clocklock",
                                        "syscall",
                                        "time",
                                        "timer_create",
                                        "timer_delete",
                                        "timer_settime"};

void real_time_bind(void) {
    Dl_info unused;
    void *own = NULL, *libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    /* In glibc, a library's handle is its link map. */
    dladdr1((const void *)functions, &unused, &own, RTLD_DL_LINKMAP);
    for (size_t i = 0; own && libc && i < sizeof functions / sizeof *functions; i++) {
        void *real = dlsym(libc, functions[i]);
        if (real && real != dlsym(RTLD_DEFAULT, functions[i]))
            imports_exchange(own, functions[i], real);
    }
    if (libc)
        dlclose(libc);
}
