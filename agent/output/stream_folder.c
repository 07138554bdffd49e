#include "agent/output/stream_folder.h"

#include "agent/base/clock.h"
#include "agent/jfr/chunk.h"
#include "agent/output/file_claim.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define RETENTION MINUTE
#define UNFINISHED ".sampler.part"

enum { MIN_FILES = 3, MAX_FILES = 600, NAME_SIZE = 48 };

/* Numbering starts from the current time, so that no name is used twice: the JDK's reader knows a
 * file by its name alone. */
static void name_chunk(uint64_t number, char name[NAME_SIZE]) {
    snprintf(name, NAME_SIZE, "sampler-chunk-%016" PRIu64 ".jfr", number);
}

static void remove_old_chunks(const struct folder *folder) {
    DIR *listing = opendir(folder->path);
    for (const struct dirent *entry; listing && (entry = readdir(listing)) != NULL;)
        if (fnmatch("sampler-chunk-*.jfr", entry->d_name, 0) == 0)
            unlinkat(folder->fd, entry->d_name, 0);
    if (listing)
        closedir(listing);
}

bool stream_folder_open(struct folder *folder, const char *pattern, int64_t flush_period,
                        struct error *err) {
    if (!file_claim_expand("stream", pattern, 0, folder->path, err) ||
        (folder->fd = file_claim_open_folder(folder->path, err)) < 0) {
        folder->path[0] = '\0';
        return false;
    }
    remove_old_chunks(folder);
    folder->written = folder->removed = (uint64_t)(clocks_read(CLOCK_REALTIME) / MICROSECOND);
    folder->max_files = (uint64_t)min_i64(max_i64(RETENTION / flush_period, MIN_FILES), MAX_FILES);
    return true;
}

/* Writes under a temporary name and renames, so that a reader sees the file whole or not at all. */
static bool write_chunk(const struct folder *folder, const struct buffer *chunk) {
    char name[NAME_SIZE];
    name_chunk(folder->written, name);
    unlinkat(folder->fd, UNFINISHED, 0);
    int fd = openat(folder->fd, UNFINISHED, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return false;
    int cause = file_claim_write(fd, chunk) ? 0 : errno;
    if (close(fd) != 0 && !cause) /* A network file system may tell of a failed write only now. */
        cause = errno;
    if (!cause && renameat(folder->fd, UNFINISHED, folder->fd, name) != 0)
        cause = errno;
    if (cause)
        unlinkat(folder->fd, UNFINISHED, 0);
    errno = cause;
    return !cause;
}

static bool put_chunk(struct folder *folder, const struct flush *flush, struct error *err) {
    if (folder->fd < 0 && (folder->fd = file_claim_open_folder(folder->path, err)) < 0)
        return false;
    struct buffer chunk = {0};
    struct flush_mark mark = flush_add_missed(flush, &folder->missed);
    chunk_put_whole(&chunk, flush);
    flush_rewind(flush, mark);
    int cause = write_chunk(folder, &chunk) ? 0 : errno;
    buffer_free(&chunk);
    if (cause == ENOENT) {
        file_claim_close(folder->fd);
        folder->fd = -1;
    }
    return !cause || error_set(err, "stream=%.500s: %s; %s", folder->path, strerror(cause),
                               cause == ENOMEM
                                   ? "give the process more memory"
                                   : "choose a folder with room that the JVM's user can write to");
}

bool stream_folder_append(struct folder *folder, const struct flush *flush, struct error *err) {
    if (!put_chunk(folder, flush, err)) {
        flush_count_missed(&folder->missed, flush, HEALTH_droppedWrite);
        return false;
    }
    folder->missed = (struct missed){0};
    if (++folder->written - folder->removed > folder->max_files) {
        char name[NAME_SIZE];
        name_chunk(folder->removed++, name);
        unlinkat(folder->fd, name, 0);
    }
    return true;
}

void stream_folder_close(struct folder *folder) {
    if (folder->path[0])
        file_claim_close(folder->fd);
}
