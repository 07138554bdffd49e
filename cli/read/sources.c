#include "cli/read/sources.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Takes the path, which may be NULL for want of memory. */
static bool add(struct sources *sources, char *path, bool in_folder) {
    if (!path || !buffer_reserve(&sources->paths, sizeof path) ||
        !buffer_reserve(&sources->in_folder, sizeof in_folder)) {
        free(path);
        return false;
    }
    buffer_append(&sources->paths, &path, sizeof path);
    buffer_append(&sources->in_folder, &in_folder, sizeof in_folder);
    return true;
}

static int is_recording(const struct dirent *entry) {
    return fnmatch("*.jfr", entry->d_name, FNM_PERIOD | FNM_CASEFOLD) == 0;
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

void sources_free(struct sources *sources) {
    for (size_t i = 0; i < sources_count(sources); i++)
        free(sources_paths(sources)[i]);
    buffer_free(&sources->paths);
    buffer_free(&sources->in_folder);
}

bool sources_has_lost(const struct sources *sources, size_t index) {
    return sources->in_folder.data[index] && access(sources_paths(sources)[index], F_OK) != 0 &&
           errno == ENOENT;
}
