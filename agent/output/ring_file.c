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
#define LEAST_BETWEEN_FILES (2 * SECOND)

bool save_ring(const struct ring *ring, char path[PATH_MAX], bool overwrite, int64_t last,
               struct error *err) {
    int fd = claim_file(path, overwrite, err);
    if (fd < 0)
        return false;
    struct buffer chunk = {0};
    struct ring_cursor cursor = ring_begin_dump(ring, last);
    bool written = true;
    for (; written && ring_dump(ring, &cursor, &chunk); buffer_clear(&chunk))
        written = claim_write(fd, &chunk);
    if (!written) {
        error_set(err, "%.500s: %s; make room, or write elsewhere", path, strerror(errno));
        unlink(path);
    }
    buffer_free(&chunk);
    claim_release(fd);
    return written;
}

/* Scopes that come before the file is due share it. */
void save_note_slow(struct slow_saver *saver, int64_t start, int64_t end) {
    saver->start = saver->end ? min_i64(saver->start, start) : start;
    saver->end = saver->end ? saver->end : end;
}

int64_t save_slow_due(const struct slow_saver *saver, int64_t reach) {
    if (!saver->end)
        return INT64_MAX;
    int64_t due = saver->saved_at ? saver->saved_at + BETWEEN_FILES : 0;
    if (reach) /* The scope must still be there. */
        due =
            min_i64(due, max_i64(saver->start + reach / 2, saver->saved_at + LEAST_BETWEEN_FILES));
    return max_i64(due, saver->end + AFTER_SLOW);
}

void save_slow(struct slow_saver *saver, const struct ring *ring, const char *pattern) {
    char path[PATH_MAX], **kept = &saver->paths[saver->count % SLOW_FILES_KEPT];
    struct error err;
    saver->end = 0;
    saver->saved_at = now();
    if (!claim_expand("slow-file", pattern, saver->count, path, &err) ||
        !save_ring(ring, path, false, now() - saver->start + BEFORE_SLOW, &err)) {
        LOG_WARNING_ONCE("the samples around a slow scope were not saved: %s", err.text);
        return;
    }
    log_notice("saved the samples around a slow scope to %s", path);
    if (*kept && strcmp(*kept, path) != 0)
        unlink(*kept);
    free(*kept);
    *kept = strdup(path);
    saver->count++;
}

void save_free(struct slow_saver *saver) {
    for (int i = 0; i < SLOW_FILES_KEPT; i++)
        free(saver->paths[i]);
}
