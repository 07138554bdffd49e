/* What a JVM that was built for glibc imports, and musl lacks. With this in place of glibc's
 * loader, which the JVM names as a dependency, it runs on musl. The agent needs none of it:
 * scripts/libcs.sh checks its imports without. */
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Declares a function under a name of its own, so that no header's macro or attribute applies. */
#define SHIM(type, name, ...)                     \
    type shim_##name(__VA_ARGS__) __asm__(#name); \
    type shim_##name(__VA_ARGS__)

SHIM(int, __getpagesize, void) { return getpagesize(); }

SHIM(int, __isnan, double value) { return __builtin_isnan(value); }

SHIM(int, __isnanf, float value) { return __builtin_isnan(value); }

SHIM(const char *, __rawmemchr, const char *bytes, int wanted) {
    while (*bytes != (char)wanted)
        bytes++;
    return bytes;
}

SHIM(void *, __sched_cpualloc, size_t cpus) { return calloc(cpus / 64 + 1, sizeof(long)); }

SHIM(void, __sched_cpufree, void *set) { free(set); }

SHIM(char *, __strdup, const char *text) { return strdup(text); }

SHIM(size_t, __strftime_l, char *to, size_t size, const char *format, const struct tm *time) {
    return strftime(to, size, format, time);
}

SHIM(char *, __strtok_r, char *text, const char *separators, char **rest) {
    return strtok_r(text, separators, rest);
}

/* The JVM asks only for old versions of libnuma's functions. */
SHIM(void *, dlvsym, void) { return NULL; }

SHIM(int, malloc_trim, void) { return 0; }

/* libgcc_s has these two itself, but only in old versions, which musl passes over. */
SHIM(int, __cpu_indicator_init, void) { return 0; }
unsigned shim_cpu_model[4] __asm__("__cpu_model");
