#include "agent/output/series.h"

#include "agent/log.h"
#include "agent/output/claim.h"
#include <string.h>
#include <unistd.h>

static bool has_letter(const char *pattern, char letter) {
    for (const char *at = pattern; (at = strchr(at, '%')) && at[1]; at += 2)
        if (at[1] == letter)
            return true;
    return false;
}

static struct file *open_file(const struct options *options, unsigned number, struct error *err) {
    const char *typed = options->file, *name = basename(typed), *dot = strrchr(name, '.');
    const char *ending = dot && dot != name ? dot : name + strlen(name);
    bool rotates = options_is_on(options->rotate);
    bool is_timed = !has_letter(typed, 'n') && has_letter(typed, 't');
    char pattern[PATH_MAX + sizeof "-%n"], path[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%.*s%s%s", (int)(ending - typed), typed,
             rotates && !is_timed && !has_letter(typed, 'n') ? "-%n" : "", ending);
    /* The same time can come twice: within a second, or when the clocks go back. */
    return claim_expand("file", pattern, number, path, err)
               ? file_open(path, !options->spares_file && (!is_timed || !number), err)
               : NULL;
}

bool series_open(struct series *series, const struct options *options, struct error *err) {
    series->options = options;
    series->file = open_file(options, 0, err);
    return series->file != NULL;
}

bool series_append(struct series *series, const struct flush *flush, struct error *err) {
    size_t size = flush_add_missed(flush, &series->missed);
    bool written = file_append(series->file, flush, err);
    flush->events->size = size;
    if (written) {
        series->missed = (struct missed){0};
        series->samples += flush->samples;
    } else {
        flush_miss(&series->missed, flush, HEALTH_droppedWrite);
    }
    return written;
}

static bool is_due(const struct series *series, const struct flush *flush) {
    struct extent limit = series->options->rotate;
    /* The flush nearest to the time. */
    int64_t age =
        flush->end_ticks - series->start_ticks + (flush->end_ticks - flush->start_ticks) / 2;
    return limit.nanos ? age >= limit.nanos
                       : limit.amount && file_size(series->file) >= limit.amount;
}

static void keep_newest(struct series *series, const char *closed) {
    struct buffer *paths = &series->closed_paths;
    buffer_append(paths, closed, strlen(closed) + 1);
    if (series->number >= series->options->keep && paths->size) {
        size_t length = strlen((char *)paths->data) + 1;
        unlink((char *)paths->data);
        paths->size -= length;
        memmove(paths->data, paths->data + length, paths->size);
    }
}

bool series_rotate(struct series *series, const struct flush *flush) {
    struct error err;
    if (flush->is_last || !is_due(series, flush))
        return false;
    struct file *next = open_file(series->options, series->number + 1, &err);
    if (!next) {
        LOG_WARNING_ONCE("%s (the previous file grows until then)", err.text);
        return false;
    }
    series->number++;
    if (series->options->keep)
        keep_newest(series, file_path(series->file));
    file_close(series->file);
    series->file = next;
    series->start_ticks = flush->end_ticks;
    series->samples = 0;
    return true;
}

void series_close(struct series *series) {
    file_close(series->file);
    buffer_free(&series->closed_paths);
    series->file = NULL;
}
