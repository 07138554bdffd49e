#include "cli/base/installation.h"

#include "wrapper/wrapper.h"
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

bool installation_find(const char *name, char path[PATH_MAX]) {
    /* On the bundled glibc, /proc/self/exe would be the loader. */
    const char *started = (const char *)getauxval(AT_EXECFN);
    char tool[PATH_MAX];
    if (!realpath(started, tool)) {
        snprintf(path, PATH_MAX, "%s", started);
        return false;
    }
    const char *home = dirname(dirname(tool));
    snprintf(path, PATH_MAX, "%s/%s", strcmp(home, "/") == 0 ? "" : home, name);
    return access(path, R_OK) == 0;
}

void installation_restore_environment(void) {
    const char *preload = getenv(WRAPPER_SAVED_PRELOAD);
    if (preload && setenv("LD_PRELOAD", preload, 1) == 0)
        unsetenv(WRAPPER_SAVED_PRELOAD);
}
