/* The files that the user's paths stand for: a folder stands for the recordings in it. */
#pragma once
#include "common/buffer.h"
#include "common/error.h"

struct sources {
    struct buffer paths, in_folder; /* Of char *, and of bool. */
};

/* A folder with no recording stays in the list, for the reader to refuse.
 * Call sources_free whether or not it succeeds. */
bool sources_list(struct sources *sources, char *const *paths, size_t count, struct error *err);
void sources_free(struct sources *sources);

static inline size_t sources_count(const struct sources *sources) {
    return sources->in_folder.size;
}

static inline char *const *sources_paths(const struct sources *sources) {
    return (char *const *)sources->paths.data;
}

/* Whether that file was in a folder and has gone, as a stream's oldest chunk does. */
bool sources_has_lost(const struct sources *sources, size_t index);
