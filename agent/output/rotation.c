#include "agent/output/rotation.h"

#include "agent/base/log.h"
#include "agent/output/file_claim.h"
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Shows where %n stands in a name. */
#define NO_NUMBER 4294967295U
#define NO_NUMBER_TEXT "4294967295"

static bool has_letter(const char *pattern, char letter) {
    for (const char *at = pattern; (at = strchr(at, '%')) && at[1]; at += 2)
        if (at[1] == letter)
            return true;
    return false;
}

/* The file option, with %n if the rotation needs one. */
static bool name_file(const struct options *options, unsigned number, char path[PATH_MAX],
                      struct error *err) {
    const char *typed = options->file, *name = basename(typed), *dot = strrchr(name, '.');
    const char *ending = dot && dot != name ? dot : name + strlen(name);
    bool lacks_number =
        options_is_on(options->rotate) && !has_letter(typed, 'n') && !has_letter(typed, 't');
    char pattern[PATH_MAX + sizeof "-%n"];
    snprintf(pattern, sizeof pattern, "%.*s%s%s", (int)(ending - typed), typed,
             lacks_number ? "-%n" : "", ending);
    return claim_expand("file", pattern, number, path, err);
}

static struct file *open_file(const struct options *options, unsigned number, struct error *err) {
    char path[PATH_MAX];
    bool overwrites = !options->spares_file && !options_is_on(options->rotate);
    return name_file(options, number, path, err) ? file_open(path, overwrites, err) : NULL;
}

static void add_closed(struct rotation *series, const char *path) {
    if (series->options->keep) {
        series->closed_paths.failed = false;
        buffer_append(&series->closed_paths, path, strlen(path) + 1);
        series->closed_count += !series->closed_paths.failed;
    }
}

static void remove_surplus(struct rotation *series) {
    struct buffer *paths = &series->closed_paths;
    size_t gone = 0;
    for (; series->closed_count && series->closed_count >= series->options->keep;
         series->closed_count--) {
        unlink((char *)paths->data + gone);
        gone += strlen((char *)paths->data + gone) + 1;
    }
    if (gone)
        memmove(paths->data, paths->data + gone, paths->size -= gone);
}

/* After a restart the numbers go on, and the earlier files count towards `keep`, unless another
 * process is still writing to one of them. */
static void take_over_earlier_files(struct rotation *series) {
    char folder[PATH_MAX], path[PATH_MAX];
    struct error unused;
    if (!name_file(series->options, NO_NUMBER, folder, &unused))
        return;
    char *name = basename(folder), *number_at = strstr(name, NO_NUMBER_TEXT);
    if (!number_at)
        return;
    size_t prefix = (size_t)(number_at - name);
    *name = '\0';
    struct dirent **entries = NULL;
    bool is_shared = false;
    for (int i = 0, count = scandir(folder, &entries, NULL, versionsort); i < count; i++) {
        const char *found = entries[i]->d_name;
        unsigned long number = strtoul(found + strnlen(found, prefix), NULL, 10);
        if (number < NO_NUMBER / 2 && name_file(series->options, number, path, &unused) &&
            strcmp(basename(path), found) == 0) {
            series->number = (unsigned)number + 1;
            is_shared = is_shared || claim_is_held(path);
            add_closed(series, path);
        }
        free(entries[i]);
    }
    free((void *)entries);
    if (is_shared)
        series->closed_paths.size = series->closed_count = 0;
}

bool rotation_open(struct rotation *series, const struct options *options, struct error *err) {
    series->options = options;
    if (options_is_on(options->rotate))
        take_over_earlier_files(series);
    series->file = open_file(options, series->number, err);
    if (series->file)
        remove_surplus(series);
    return series->file != NULL;
}

bool rotation_append(struct rotation *series, const struct flush *flush, struct error *err) {
    struct flush_mark mark = flush_add_missed(flush, &series->missed);
    bool written = file_append(series->file, flush, err);
    flush_take_back(flush, mark);
    if (written) {
        series->missed = (struct missed){0};
        series->samples += flush->samples;
    } else {
        flush_miss(&series->missed, flush, HEALTH_droppedWrite);
    }
    return written;
}

static bool is_due(const struct rotation *series, const struct flush *flush) {
    struct extent limit = series->options->rotate;
    /* The flush nearest to the time. */
    int64_t age =
        flush->end_ticks - series->start_ticks + (flush->end_ticks - flush->start_ticks) / 2;
    return limit.nanos ? age >= limit.nanos
                       : limit.amount && file_size(series->file) >= limit.amount;
}

bool rotation_rotate(struct rotation *series, const struct flush *flush) {
    struct error err;
    /* A file whose name found no room would never be deleted. */
    if (flush->is_last || !is_due(series, flush) ||
        !buffer_reserve(&series->closed_paths, PATH_MAX))
        return false;
    struct file *next = open_file(series->options, series->number + 1, &err);
    if (!next) {
        LOG_WARNING_ONCE("%s (the previous file grows until then)", err.text);
        return false;
    }
    series->number++;
    add_closed(series, file_path(series->file));
    remove_surplus(series);
    file_close(series->file);
    series->file = next;
    series->start_ticks = flush->end_ticks;
    series->samples = 0;
    return true;
}

void rotation_close(struct rotation *series) {
    file_close(series->file);
    buffer_free(&series->closed_paths);
    series->file = NULL;
}
