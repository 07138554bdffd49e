#include "cli/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PATTERN "%s/sampler-XXXXXX"

static const char *home(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

int temporary_open(void) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, PATTERN, home());
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        unlink(path);
    return fd;
}

bool temporary_make_folder(char path[PATH_MAX]) {
    char made[PATH_MAX];
    snprintf(made, sizeof made, PATTERN, home());
    return mkdtemp(made) && realpath(made, path);
}

bool temporary_refuse(struct error *err) {
    return error_set(err, "cannot keep a copy in %s: %s; set TMPDIR to a folder with room", home(),
                     strerror(errno));
}
