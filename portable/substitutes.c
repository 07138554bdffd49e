/* Functions that the agent, libunwind or libiberty call, and that glibc 2.17 or musl lacks or
 * defines otherwise. They are hidden in the library that they are linked into. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Declares a function under a name of its own, so that no header's macro or attribute applies. */
#define SUBSTITUTE(type, name, ...)                     \
    type substitute_##name(__VA_ARGS__) __asm__(#name); \
    type substitute_##name(__VA_ARGS__)

/* glibc exports these from 2.33. On both processors, struct stat is the kernel's. */
SUBSTITUTE(int, fstatat, int folder, const char *path, struct stat *status, int flags) {
    return (int)syscall(SYS_newfstatat, folder, path, status, flags);
}

SUBSTITUTE(int, stat, const char *path, struct stat *status) {
    return substitute_fstatat(AT_FDCWD, path, status, 0);
}

SUBSTITUTE(int, lstat, const char *path, struct stat *status) {
    return substitute_fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}

SUBSTITUTE(int, fstat, int fd, struct stat *status) {
    return substitute_fstatat(fd < 0 ? -1 : fd, "", status, AT_EMPTY_PATH);
}

/* musl can aim a timer at a thread only from 1.2.2. A timer_t holds the kernel's id. */
SUBSTITUTE(int, timer_create, clockid_t clock, struct sigevent *event, timer_t *timer) {
    int id;
    if (syscall(SYS_timer_create, clock, event, &id) != 0)
        return -1;
    *timer = (timer_t)(intptr_t)id;
    return 0;
}

SUBSTITUTE(int, timer_settime, timer_t timer, int flags, const struct itimerspec *value,
           struct itimerspec *old) {
    return (int)syscall(SYS_timer_settime, timer, flags, value, old);
}

SUBSTITUTE(int, timer_delete, timer_t timer) { return (int)syscall(SYS_timer_delete, timer); }

/* musl's always fails. */
SUBSTITUTE(int, sched_getscheduler, pid_t tid) { return (int)syscall(SYS_sched_getscheduler, tid); }

/* musl has only the POSIX function of this name, which may write to its argument. */
SUBSTITUTE(const char *, basename, const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

SUBSTITUTE(void *, reallocarray, void *old, size_t count, size_t size) {
    size_t bytes;
    if (!__builtin_mul_overflow(count, size, &bytes))
        return realloc(old, bytes);
    errno = ENOMEM;
    return NULL;
}

/* glibc has this only in a static library. */
SUBSTITUTE(int, atexit, void (*function)(void)) {
    extern int register_exit(void (*)(void), void *, void *) __asm__("__cxa_atexit");
    extern void *own_library __asm__("__dso_handle");
    return register_exit(function, NULL, (void *)&own_library);
}

/* From glibc 2.38, the headers give these names to the functions that parse numbers. */
#define WITHOUT_BINARY_PREFIX(type, name)                                       \
    SUBSTITUTE(type, __isoc23_##name, const char *text, char **end, int base) { \
        extern type plain_##name(const char *, char **, int) __asm__(#name);    \
        return plain_##name(text, end, base);                                   \
    }
WITHOUT_BINARY_PREFIX(long, strtol)
WITHOUT_BINARY_PREFIX(long long, strtoll)
WITHOUT_BINARY_PREFIX(unsigned long, strtoul)
WITHOUT_BINARY_PREFIX(unsigned long long, strtoull)

/* What _FORTIFY_SOURCE makes of calls in the distribution's static libraries. `room` is the size of
 * the destination. */
static void require_room(size_t size, size_t room) {
    if (size > room)
        abort();
}

SUBSTITUTE(int, __vsnprintf_chk, char *to, size_t size, int level, size_t room, const char *format,
           va_list values) {
    (void)level;
    require_room(size, room);
    return vsnprintf(to, size, format, values);
}

SUBSTITUTE(int, __snprintf_chk, char *to, size_t size, int level, size_t room, const char *format,
           ...) {
    va_list values;
    va_start(values, format);
    int length = substitute___vsnprintf_chk(to, size, level, room, format, values);
    va_end(values);
    return length;
}

SUBSTITUTE(int, __sprintf_chk, char *to, int level, size_t room, const char *format, ...) {
    va_list values;
    va_start(values, format);
    /* musl refuses a size above INT_MAX, and an unknown room is SIZE_MAX. */
    int length = substitute___vsnprintf_chk(to, room < INT32_MAX ? room : INT32_MAX, level, room,
                                            format, values);
    va_end(values);
    require_room(length < 0 ? 0 : (size_t)length + 1, room);
    return length;
}

SUBSTITUTE(void *, __memcpy_chk, void *to, const void *from, size_t size, size_t room) {
    require_room(size, room);
    return memcpy(to, from, size);
}

#ifdef __aarch64__
/* libgcc's atomics ask it whether the processor has the newer instructions. */
SUBSTITUTE(unsigned long, __getauxval, unsigned long type) { return getauxval(type); }
#endif
