#include "cli/client/launched_jvm.h"

#include "cli/attach/library.h"
#include "cli/attach/platform.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Looks where posix_spawnp does. */
static bool find_program(const char *name, char path[PATH_MAX]) {
    if (strchr(name, '/'))
        return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX;
    const char *folders = getenv("PATH");
    for (const char *at = folders ? folders : "/bin:/usr/bin";; at++) {
        int size = (int)strcspn(at, ":");
        snprintf(path, PATH_MAX, "%.*s%s%s", size, at, size ? "/" : "", name);
        if (access(path, X_OK) == 0)
            return true;
        if (!*(at += size))
            return false;
    }
}

bool launched_jvm_check(const char *program, struct error *err) {
    char path[PATH_MAX], agent[PATH_MAX];
    if (strcmp(basename(program), "java") != 0 || !find_program(program, path) ||
        !library_find_agent(agent, &(struct error){0}))
        return true;
    struct platform jvm = platform_of_program(path);
    return platform_check(&jvm, agent, err) || error_set(err, "%.300s: %s", path, err->text);
}

bool launched_jvm_check_default(struct error *err) {
    char path[PATH_MAX] = "java";
    const char *home = getenv("JAVA_HOME");
    if (home && *home)
        snprintf(path, sizeof path, "%s/bin/java", home);
    return launched_jvm_check(path, err);
}
