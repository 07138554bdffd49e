/* The files that the user's paths stand for: a folder stands for the recordings in it. */
#pragma once
#include "cli/read/read.h"

struct sources {
    struct buffer paths, files; /* Of char *, and of what is known of each. */
    const char *name;           /* What messages call each file, unless it is NULL. */
};

/* A folder with no recording stays in the list, for the reader to refuse.
 * Call sources_free whether or not it succeeds. */
bool sources_list(struct sources *sources, char *const *paths, size_t count, struct error *err);
void sources_free(struct sources *sources);

/* Whether the path is a folder with recordings, a file that begins as one may, or a pipe. */
bool sources_are_at(const char *path);

static inline size_t sources_count(const struct sources *sources) {
    return sources->paths.size / sizeof(char *);
}

static inline char *const *sources_paths(const struct sources *sources) {
    return (char *const *)sources->paths.data;
}

/* Reads them all, as read_recording does, and adds the warnings to the profile's. It can be called
 * again, even for a pipe. A file of a folder may go meanwhile, as a stream's oldest chunk does. */
bool sources_read(struct sources *sources, struct profile *profile, struct copy *copy,
                  struct error *err);
