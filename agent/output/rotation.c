#include "agent/output/rotation.h"

#include "agent/base/log.h"
#include "agent/output/file_claim.h"
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A file number that never occurs. Expanding the pattern with it shows where %n is in the name. */
#define NO_NUMBER 4294967295U
#define NO_NUMBER_TEXT "4294967295"

static bool has_letter(const char *pattern, char letter) {
    for (const char *at = pattern; (at = strchr(at, '%')) && at[1]; at += 2)
        if (at[1] == letter)
            return true;
    return false;
}

/* Expands the `file` option. For a rotation, -%n is added if the name has neither %n nor %t. */
static bool name_file(const struct options *options, unsigned number, char path[PATH_MAX],
                      struct error *err) {
    const char *typed = options->file, *name = basename(typed), *dot = strrchr(name, '.');
    const char *extension = dot && dot != name ? dot : name + strlen(name);
    bool lacks_number =
        options_is_on(options->rotate) && !has_letter(typed, 'n') && !has_letter(typed, 't');
    char pattern[PATH_MAX + sizeof "-%n"];
    snprintf(pattern, sizeof pattern, "%.*s%s%s", (int)(extension - typed), typed,
             lacks_number ? "-%n" : "", extension);
    return file_claim_expand("file", pattern, number, path, err);
}

static struct file *open_file(const struct options *options, unsigned number, struct error *err) {
    char path[PATH_MAX];
    bool overwrites = !options->keeps_existing_file && !options_is_on(options->rotate);
    return name_file(options, number, path, err) ? file_open(path, overwrites, err) : NULL;
}

static void add_closed(struct rotation *rotation, const char *path) {
    if (rotation->options->keep) {
        rotation->closed_paths.failed = false;
        buffer_append(&rotation->closed_paths, path, strlen(path) + 1);
        rotation->closed_count += !rotation->closed_paths.failed;
    }
}

static void remove_oldest_files(struct rotation *rotation) {
    struct buffer *paths = &rotation->closed_paths;
    size_t gone = 0;
    for (; rotation->closed_count && rotation->closed_count >= rotation->options->keep;
         rotation->closed_count--) {
        unlink((char *)paths->data + gone);
        gone += strlen((char *)paths->data + gone) + 1;
    }
    if (gone)
        memmove(paths->data, paths->data + gone, paths->size -= gone);
}

/* After a restart, numbering continues from the existing files. They also count towards `keep`,
 * unless another process is still writing to one of them. */
static void adopt_existing_files(struct rotation *rotation) {
    char folder[PATH_MAX], path[PATH_MAX];
    struct error unused;
    if (!name_file(rotation->options, NO_NUMBER, folder, &unused))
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
        if (number < NO_NUMBER / 2 && name_file(rotation->options, number, path, &unused) &&
            strcmp(basename(path), found) == 0) {
            rotation->number = (unsigned)number + 1;
            is_shared = is_shared || file_claim_is_held(path);
            add_closed(rotation, path);
        }
        free(entries[i]);
    }
    free((void *)entries);
    if (is_shared)
        rotation->closed_paths.size = rotation->closed_count = 0;
}

bool rotation_open(struct rotation *rotation, const struct options *options, struct error *err) {
    rotation->options = options;
    if (options_is_on(options->rotate))
        adopt_existing_files(rotation);
    rotation->file = open_file(options, rotation->number, err);
    if (rotation->file)
        remove_oldest_files(rotation);
    return rotation->file != NULL;
}

bool rotation_append(struct rotation *rotation, const struct flush *flush, struct error *err) {
    struct flush_mark mark = flush_add_missed(flush, &rotation->missed);
    bool written = file_append(rotation->file, flush, err);
    flush_rewind(flush, mark);
    if (written) {
        rotation->missed = (struct missed){0};
        rotation->samples += flush->samples;
    } else {
        flush_count_missed(&rotation->missed, flush, HEALTH_droppedWrite);
    }
    return written;
}

static bool is_due(const struct rotation *rotation, const struct flush *flush) {
    struct extent limit = rotation->options->rotate;
    /* Half a flush is added, so that the file ends at the flush nearest to the limit. */
    int64_t age =
        flush->end_ticks - rotation->start_ticks + (flush->end_ticks - flush->start_ticks) / 2;
    return limit.nanos ? age >= limit.nanos
                       : limit.amount && file_size(rotation->file) >= limit.amount;
}

bool rotation_rotate(struct rotation *rotation, const struct flush *flush) {
    struct error err;
    /* Space for the old file's name is reserved first, since `keep` could not delete it
     * otherwise. */
    if (flush->is_last || !is_due(rotation, flush) ||
        !buffer_reserve(&rotation->closed_paths, PATH_MAX))
        return false;
    struct file *next = open_file(rotation->options, rotation->number + 1, &err);
    if (!next) {
        LOG_WARNING_ONCE("%s (the previous file grows until then)", err.text);
        return false;
    }
    rotation->number++;
    add_closed(rotation, file_path(rotation->file));
    remove_oldest_files(rotation);
    file_close(rotation->file);
    rotation->file = next;
    rotation->start_ticks = flush->end_ticks;
    rotation->samples = 0;
    return true;
}

void rotation_close(struct rotation *rotation) {
    file_close(rotation->file);
    buffer_free(&rotation->closed_paths);
    rotation->file = NULL;
}
