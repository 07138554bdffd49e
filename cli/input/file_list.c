#include "cli/input/file_list.h"

#include "cli/base/progress.h"
#include "cli/input/any_format.h"
#include "cli/input/unpack.h"
#include "cli/profile/live_snapshot.h"
#include "cli/profile/overlap.h"
#include "common/jfr/header.h"
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

struct file {
    bool is_in_folder;
    int fd;               /* Kept open if it cannot be opened again; otherwise -1. */
    struct error warning; /* From opening it. */
};

/* Takes ownership of `path`, which is NULL if its allocation failed. */
static bool add(struct file_list *files, char *path, bool is_in_folder) {
    struct file file = {.is_in_folder = is_in_folder, .fd = -1};
    if (!path || !buffer_reserve(&files->paths, sizeof path) ||
        !buffer_reserve(&files->states, sizeof file)) {
        free(path);
        return false;
    }
    buffer_append(&files->paths, &path, sizeof path);
    buffer_append(&files->states, &file, sizeof file);
    return true;
}

static int is_recording(const struct dirent *entry) {
    return fnmatch("*.jfr", entry->d_name, FNM_PERIOD | FNM_CASEFOLD) == 0 ||
           fnmatch("*.jfr.gz", entry->d_name, FNM_PERIOD | FNM_CASEFOLD) == 0;
}

static int is_other_profile(const struct dirent *entry) {
    return fnmatch("@(*.pb.gz|*.@(pprof|collapsed|folded)?(.gz))", entry->d_name,
                   FNM_PERIOD | FNM_CASEFOLD | FNM_EXTMATCH) == 0;
}

/* Skips an empty file, which a JVM has only just created. */
static bool add_entry(struct file_list *files, const char *folder, const char *name) {
    char *path;
    struct stat status;
    if (asprintf(&path, "%s/%s", folder, name) < 0)
        return false;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0)
        return add(files, path, true);
    free(path);
    return true;
}

static bool add_entries(struct file_list *files, const char *folder,
                        int (*is_wanted)(const struct dirent *)) {
    struct dirent **entries = NULL;
    bool fits = true;
    int found = strcmp(folder, "-") ? scandir(folder, &entries, is_wanted, versionsort) : 0;
    for (int entry = 0; entry < found; entry++) {
        fits = fits && add_entry(files, folder, entries[entry]->d_name);
        free(entries[entry]);
    }
    free(entries);
    return fits;
}

bool file_list_expand(struct file_list *files, char *const *paths, size_t count,
                      struct error *err) {
    *files = (struct file_list){0};
    bool fits = true;
    for (size_t i = 0; fits && i < count; i++) {
        size_t before = file_list_count(files);
        fits = add_entries(files, paths[i], is_recording);
        if (fits && file_list_count(files) == before)
            fits = add_entries(files, paths[i], is_other_profile);
        if (fits && file_list_count(files) == before)
            fits = add(files, strdup(paths[i]), false);
    }
    return fits || error_set(err, "out of memory; read fewer recordings at once");
}

bool file_list_finds_recording(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    if (S_ISDIR(status.st_mode)) {
        struct file_list files = {0};
        bool has_some = add_entries(&files, path, is_recording) && file_list_count(&files);
        file_list_free(&files);
        return has_some;
    }
    /* gzread also reads a file that is not gzipped. */
    uint8_t start[CHUNK_HEADER_SIZE];
    gzFile file = S_ISREG(status.st_mode) ? gzopen(path, "rbe") : NULL;
    if (!file)
        return true;
    int count = gzread(file, start, sizeof start);
    gzclose(file);
    return count > 0 && jfr_has_magic(start, (size_t)count);
}

void file_list_free(struct file_list *files) {
    const struct file *states = (const struct file *)files->states.data;
    for (size_t i = 0; i < file_list_count(files); i++) {
        free(file_list_paths(files)[i]);
        if (states[i].fd >= 0)
            close(states[i].fd);
    }
    buffer_free(&files->paths);
    buffer_free(&files->states);
}

static void warn(struct profile *profile, const char *name, struct error warning) {
    if (!*warning.text)
        return;
    error_set(&warning, "%s: %s", name, warning.text);
    buffer_append_text(&profile->warnings, warning.text);
    buffer_append_text(&profile->warnings, "\n");
}

static bool read_file(struct file *file, const char *path, const char *name,
                      struct profile *profile, struct copy *copy, struct error *err) {
    bool is_one_shot = file->fd >= 0;
    int fd = is_one_shot ? file->fd : unpack_open(path, &is_one_shot, &file->warning, err);
    struct error warning;
    bool done = fd >= 0 && any_format_read(profile, fd, basename(name), copy, &warning, err);
    if (is_one_shot)
        file->fd = fd;
    else if (fd >= 0)
        close(fd);
    warn(profile, name, file->warning);
    if (done)
        warn(profile, name, warning);
    return done || (file->is_in_folder && access(path, F_OK) != 0 && errno == ENOENT) ||
           error_set(err, "%s: %s", name, err->text);
}

bool file_list_read(struct file_list *files, struct profile *profile, struct copy *copy,
                    struct error *err) {
    for (size_t i = 0, count = file_list_count(files); i < count && !profile_must_restart(profile);
         i++) {
        const char *path = file_list_paths(files)[i];
        const char *name = files->name              ? files->name
                           : strcmp(path, "-") == 0 ? "standard input"
                                                    : path;
        progress_begin("Reading", i, count);
        if (!read_file((struct file *)files->states.data + i, path, name, profile, copy, err))
            return false;
    }
    live_snapshot_finish(profile);
    overlap_warn(profile);
    return true;
}
