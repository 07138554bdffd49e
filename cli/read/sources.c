#include "cli/read/sources.h"

#include "cli/profile/census.h"
#include "cli/profile/overlap.h"
#include "cli/progress.h"
#include "cli/read/chunk.h"
#include "cli/read/unpack.h"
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

/* Takes the path, which may be NULL for want of memory. */
static bool add(struct sources *sources, char *path, bool is_in_folder) {
    struct file file = {.is_in_folder = is_in_folder, .fd = -1};
    if (!path || !buffer_reserve(&sources->paths, sizeof path) ||
        !buffer_reserve(&sources->files, sizeof file)) {
        free(path);
        return false;
    }
    buffer_append(&sources->paths, &path, sizeof path);
    buffer_append(&sources->files, &file, sizeof file);
    return true;
}

static int is_recording(const struct dirent *entry) {
    return fnmatch("*.jfr", entry->d_name, FNM_PERIOD | FNM_CASEFOLD) == 0 ||
           fnmatch("*.jfr.gz", entry->d_name, FNM_PERIOD | FNM_CASEFOLD) == 0;
}

/* An empty file is one that a JVM has only just made. */
static bool add_entry(struct sources *sources, const char *folder, const char *name) {
    char *path;
    struct stat status;
    if (asprintf(&path, "%s/%s", folder, name) < 0)
        return false;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0)
        return add(sources, path, true);
    free(path);
    return true;
}

bool sources_list(struct sources *sources, char *const *paths, size_t count, struct error *err) {
    *sources = (struct sources){0};
    bool fits = true;
    for (size_t i = 0; fits && i < count; i++) {
        struct dirent **entries = NULL;
        size_t before = sources_count(sources);
        int found =
            strcmp(paths[i], "-") ? scandir(paths[i], &entries, is_recording, versionsort) : 0;
        for (int entry = 0; entry < found; entry++) {
            fits = fits && add_entry(sources, paths[i], entries[entry]->d_name);
            free(entries[entry]);
        }
        free(entries);
        if (fits && sources_count(sources) == before)
            fits = add(sources, strdup(paths[i]), false);
    }
    return fits || error_set(err, "out of memory; read fewer recordings at once");
}

bool sources_are_at(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    if (S_ISDIR(status.st_mode)) {
        struct sources sources;
        bool has_some = sources_list(&sources, (char *[]){(char *)path}, 1, &(struct error){0}) &&
                        strcmp(sources_paths(&sources)[0], path) != 0;
        sources_free(&sources);
        return has_some;
    }
    /* zlib passes on what is not gzipped as it is. */
    uint8_t start[CHUNK_HEADER_SIZE];
    gzFile file = S_ISREG(status.st_mode) ? gzopen(path, "rbe") : NULL;
    if (!file)
        return true;
    int count = gzread(file, start, sizeof start);
    gzclose(file);
    return count > 0 && chunk_has_magic(start, (size_t)count);
}

void sources_free(struct sources *sources) {
    const struct file *files = (const struct file *)sources->files.data;
    for (size_t i = 0; i < sources_count(sources); i++) {
        free(sources_paths(sources)[i]);
        if (files[i].fd >= 0)
            close(files[i].fd);
    }
    buffer_free(&sources->paths);
    buffer_free(&sources->files);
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
    bool is_fleeting = file->fd >= 0;
    int fd = is_fleeting ? file->fd : unpack_open(path, &is_fleeting, &file->warning, err);
    struct error warning;
    bool done = fd >= 0 && read_recording(profile, fd, copy, &warning, err);
    if (is_fleeting)
        file->fd = fd;
    else if (fd >= 0)
        close(fd);
    warn(profile, name, file->warning);
    if (done)
        warn(profile, name, warning);
    return done || (file->is_in_folder && access(path, F_OK) != 0 && errno == ENOENT) ||
           error_set(err, "%s: %s", name, err->text);
}

bool sources_read(struct sources *sources, struct profile *profile, struct copy *copy,
                  struct error *err) {
    for (size_t i = 0, count = sources_count(sources); i < count; i++) {
        const char *path = sources_paths(sources)[i];
        const char *name = sources->name            ? sources->name
                           : strcmp(path, "-") == 0 ? "standard input"
                                                    : path;
        progress_begin("Reading", i, count);
        if (!read_file((struct file *)sources->files.data + i, path, name, profile, copy, err))
            return false;
    }
    census_finish(profile);
    overlap_warn(profile);
    return true;
}
