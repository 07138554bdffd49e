#include "cli/input/unpack.h"

#include "cli/base/temporary.h"
#include "cli/input/any_format.h"
#include "cli/input/import.h"
#include "cli/jfr/parse/limits.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { BLOCK_BYTES = 1 << 16, FREE_BYTES = 64 << 20 };

static void note_interrupt(int number) {
    static const char line[] = "sampler: using what has come so far; Ctrl-C again gives up\n";
    int cause = errno;
    if (write(STDERR_FILENO, line, sizeof line - 1) < 0)
        errno = cause;
    (void)number;
}

/* A user ends `sampler stream PID | sampler report -` with Ctrl-C, which reaches both processes. So
 * the reader ignores the first one. Returns the action to restore. */
static struct sigaction survive_first_interrupt(bool has_writer) {
    struct sigaction once = {.sa_handler = note_interrupt, .sa_flags = SA_RESETHAND | SA_RESTART},
                     before;
    if (sigaction(SIGINT, NULL, &before) == 0 && before.sa_handler != SIG_IGN && has_writer)
        sigaction(SIGINT, &once, NULL);
    return before;
}

/* Keeps the first error in *code. zlib 1.3.2 reports data that is cut short only until the next
 * read. gzread also copies data that is not gzipped. */
static int read_block(gzFile from, uint8_t *bytes, unsigned size, int *code) {
    int count = gzread(from, bytes, size);
    if (*code == Z_OK)
        gzerror(from, code);
    return count;
}

static bool copy_unpacked(gzFile from, FILE *to, struct error *warning, struct error *err) {
    uint8_t bytes[BLOCK_BYTES];
    uint64_t size = 0, unbroken = 0;
    bool is_jfr = false;
    int code = Z_OK, count;
    while ((count = read_block(from, bytes, size ? sizeof bytes : IMPORT_START_BYTES, &code)) > 0) {
        if (fwrite(bytes, 1, (size_t)count, to) != (size_t)count)
            return temporary_error(err);
        if (size == 0 && !any_format_accepts(bytes, (size_t)count))
            return true;
        is_jfr |= size == 0 && jfr_has_magic(bytes, (size_t)count);
        size += (uint64_t)count;
        /* The reader will refuse a line that is this long even in UTF-16, and it may never end.
         * pprof has these bytes all over. */
        bool has_break =
            is_jfr || memchr(bytes, '\n', (size_t)count) || memchr(bytes, '\r', (size_t)count);
        unbroken = has_break ? 0 : unbroken + (uint64_t)count;
        if (unbroken > (uint64_t)3 * LIMIT_LINE_MB << 20)
            return true;
        z_off_t packed = gzdirect(from) ? -1 : gzoffset(from);
        if (packed >= 0 && size > FREE_BYTES + (uint64_t)packed * LIMIT_GZIP_RATIO)
            return error_set(err,
                             "unpacks to over the limit of " LIMIT_TEXT(
                                 LIMIT_GZIP_RATIO) " times "
                                                   "its size; if that is right, unpack it first");
    }
    if (code == Z_ERRNO)
        return error_set(err, "%s; check the disk that holds it", strerror(errno));
    if (code != Z_OK)
        error_set(size ? warning : err, "its gzip data is %s after %" PRIu64 " unpacked bytes%s",
                  code == Z_BUF_ERROR ? "cut short" : "damaged", size,
                  size ? "" : "; copy it again");
    return code == Z_OK || size > 0;
}

/* Closes `fd`. */
static int spool(int fd, bool has_writer, struct error *warning, struct error *err) {
    gzFile from = gzdopen(fd, "r");
    int copy = from ? temporary_open() : -1;
    FILE *to = copy < 0 ? NULL : fdopen(dup(copy), "w");
    struct sigaction before = survive_first_interrupt(has_writer);
    bool done = to ? copy_unpacked(from, to, warning, err) : temporary_error(err);
    sigaction(SIGINT, &before, NULL);
    if (to && fclose(to) != 0 && done)
        done = temporary_error(err);
    if (from)
        gzclose(from);
    else
        close(fd);
    if (!done && copy >= 0)
        close(copy);
    return done ? copy : -1;
}

static bool is_gzipped(int fd) {
    uint8_t magic[2];
    return pread(fd, magic, sizeof magic, 0) == sizeof magic && magic[0] == 0x1f &&
           magic[1] == 0x8b;
}

int unpack_open(const char *path, bool *is_one_shot, struct error *warning, struct error *err) {
    bool standard = strcmp(path, "-") == 0;
    if (standard && isatty(STDIN_FILENO)) {
        error_set(err, "is a terminal; pipe a recording in, or name a file");
        return -1;
    }
    int fd = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0) {
        error_set(err, "%s; check the path and its permissions", strerror(errno));
    } else if (S_ISDIR(status.st_mode)) {
        error_set(err, "is a folder with no .jfr file or other profile; if a JVM streams to it, "
                       "wait for the first flush");
    } else {
        bool is_regular = S_ISREG(status.st_mode);
        *is_one_shot = standard || !is_regular;
        return is_regular && !is_gzipped(fd) ? fd : spool(fd, !is_regular, warning, err);
    }
    if (fd >= 0)
        close(fd);
    return -1;
}
