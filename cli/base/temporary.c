#include "cli/base/temporary.h"

#include "cli/base/clock.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/sendfile.h>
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
    else if (errno == ENOENT && !getenv("TMPDIR")) /* A bare container has no /tmp. */
        fd = memfd_create("sampler", MFD_CLOEXEC);
    return fd;
}

FILE *temporary_stream(void) {
    int fd = temporary_open();
    FILE *stream = fd < 0 ? NULL : fdopen(fd, "w+");
    if (!stream && fd >= 0)
        close(fd);
    return stream;
}

static bool copy_into(const char *folder, int fd, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, PATTERN ".jfr", folder);
    int copy = mkostemps(path, sizeof ".jfr" - 1, O_CLOEXEC);
    if (copy < 0)
        return false;
    ssize_t count = 1;
    for (off_t offset = 0; count > 0;)
        count = sendfile(copy, fd, &offset, 1 << 30);
    if (close(copy) == 0 && count == 0)
        return true;
    unlink(path);
    return false;
}

bool temporary_keep(int fd, char path[PATH_MAX]) {
    return copy_into(home(), fd, path) || copy_into("/var/tmp", fd, path) ||
           copy_into("/dev/shm", fd, path);
}

bool temporary_make_folder(char path[PATH_MAX]) {
    char made[PATH_MAX];
    snprintf(made, sizeof made, PATTERN, home());
    return mkdtemp(made) && realpath(made, path);
}

bool temporary_error(struct error *err) {
    return error_set(err, "cannot keep a copy in %s: %s; set TMPDIR to a folder with room", home(),
                     strerror(errno));
}

uint64_t temporary_random(void) {
    /* Linux before 3.17 lacks getrandom. Guessing a name can only make its creation fail. */
    uint64_t random;
    return getrandom(&random, sizeof random, 0) < 0 ? (uint64_t)clock_now() : random;
}
