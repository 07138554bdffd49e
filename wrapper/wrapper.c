/* Linked statically, so it runs on any Linux. It starts libexec/sampler on the newer of two glibcs:
 * the system's, or the one in the package. The system's name services, locales and
 * /etc/ld.so.preload work with their own glibc and with a newer one, but not with an older one. */
#include "wrapper/wrapper.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* The loader expands $ORIGIN after it splits the list, so the package's path may have a colon. */
#define BUNDLE "$ORIGIN/../" WRAPPER_BUNDLE
#define LIBRARY_PATH BUNDLE "/glibc:" BUNDLE ":" BUNDLE "/curl"

/* A link to the bundled ld.so. The kernel names the process after it. */
#define BUNDLED_LOADER WRAPPER_BUNDLE "/glibc/sampler"

/* The N of the system's glibc 2.N, from the text of `ld.so --version`. It is 0 before 2.33, which
 * brought that option, and on a system without glibc. */
static long system_glibc(void) {
    static const char start[] = "release version 2.";
    struct stat file;
    int fd = open(SYSTEM_LOADER, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &file) != 0)
        return 0;
    const char *bytes = mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    const char *text =
        bytes == MAP_FAILED ? NULL : memmem(bytes, (size_t)file.st_size, start, strlen(start));
    return text ? strtol(text + strlen(start), NULL, 10) : 0;
}

static bool hide_preload(void) {
    const char *preload = getenv("LD_PRELOAD");
    return !preload ||
           (setenv(WRAPPER_SAVED_PRELOAD, preload, 1) == 0 && unsetenv("LD_PRELOAD") == 0);
}

/* Returns only if it fails. */
static void run_on_bundled_glibc(const char *loader, char *tool, int argc, char **argv) {
    char *first[] = {argv[0], "--library-path", LIBRARY_PATH, tool};
    char **words = calloc(sizeof first / sizeof *first + (size_t)argc, sizeof *words);
    if (words && hide_preload()) {
        memcpy(mempcpy(words, first, sizeof first), argv + 1, (size_t)argc * sizeof *argv);
        execv(loader, words);
    }
    free(words);
}

static int fail(const char *path) {
    fprintf(stderr, "sampler: %s: %s; keep sampler's bin, lib and libexec folders side by side\n",
            path, strerror(errno));
    return EXIT_FAILURE;
}

int main(int argc, char **argv) {
    char self[PATH_MAX], tool[PATH_MAX + 32], loader[PATH_MAX + 32];
    const char *started = (const char *)getauxval(AT_EXECFN);
    if (!realpath(started, self))
        return fail(started);
    const char *home = dirname(dirname(self));
    home = strcmp(home, "/") == 0 ? "" : home;
    snprintf(tool, sizeof tool, "%s/libexec/sampler", home);
    snprintf(loader, sizeof loader, "%s/" BUNDLED_LOADER, home);
    if (access(tool, X_OK) != 0)
        return fail(tool);
    /* Started by the kernel, the loader needs /proc to find the bundled libraries. */
    if (system_glibc() >= __GLIBC_MINOR__ && access("/proc/self/exe", F_OK) == 0)
        execv(tool, argv);
    run_on_bundled_glibc(loader, tool, argc, argv);
    return fail(loader);
}
