#include "agent/output/ring_file.h"

#include "agent/base/clock.h"
#include "agent/base/log.h"
#include "agent/output/file_claim.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BEFORE_SLOW (5 * SECOND)
#define AFTER_SLOW SECOND
#define BETWEEN_FILES MINUTE
#define MIN_BETWEEN_FILES (2 * SECOND)

bool ring_file_save(const struct ring *ring, char path[PATH_MAX], bool overwrite, int64_t last,
                    struct error *err) {
    int fd = file_claim_open(path, overwrite, err);
    if (fd < 0)
        return false;
    struct buffer chunk = {0};
    struct ring_cursor cursor = ring_begin_dump(ring, last);
    bool written = true;
    for (; written && ring_dump(ring, &cursor, &chunk); buffer_clear(&chunk))
        written = file_claim_write(fd, &chunk);
    if (!written) {
        error_set(err, "%.500s: %s; make room, or write elsewhere", path, strerror(errno));
        unlink(path);
    }
    buffer_free(&chunk);
    file_claim_close(fd);
    return written;
}

/* All slow scopes that end before the next file is due go into that file. */
void ring_file_note_slow(struct slow_saver *saver, int64_t start, int64_t end) {
    saver->start = saver->end ? min_i64(saver->start, start) : start;
    saver->end = saver->end ? saver->end : end;
}

int64_t ring_file_slow_due(const struct slow_saver *saver, int64_t ring_span) {
    if (!saver->end)
        return INT64_MAX;
    int64_t due = saver->saved_at ? saver->saved_at + BETWEEN_FILES : 0;
    if (ring_span) /* Sooner, if the ring would drop the scope by then. */
        due = min_i64(due,
                      max_i64(saver->start + ring_span / 2, saver->saved_at + MIN_BETWEEN_FILES));
    return max_i64(due, saver->end + AFTER_SLOW);
}

void ring_file_save_slow(struct slow_saver *saver, const struct ring *ring, const char *pattern) {
    char path[PATH_MAX], **oldest = &saver->paths[saver->count % MAX_SLOW_FILES];
    struct error err;
    saver->end = 0;
    saver->saved_at = now();
    if (!file_claim_expand("slow-file", pattern, saver->count, path, &err) ||
        !ring_file_save(ring, path, false, now() - saver->start + BEFORE_SLOW, &err)) {
        LOG_WARNING_ONCE("the samples around a slow scope were not saved: %s", err.text);
        return;
    }
    log_notice("saved the samples around a slow scope to %s", path);
    if (*oldest && strcmp(*oldest, path) != 0)
        unlink(*oldest);
    free(*oldest);
    *oldest = strdup(path);
    saver->count++;
}

void ring_file_free_saver(struct slow_saver *saver) {
    for (int i = 0; i < MAX_SLOW_FILES; i++)
        free(saver->paths[i]);
}
