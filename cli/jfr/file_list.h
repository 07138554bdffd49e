/* The files that the user's paths stand for: a folder stands for the recordings in it. */
#pragma once
#include "cli/jfr/read.h"

struct file_list {
    struct buffer paths, states; /* Of char *, and of what is known of each. */
    const char *name;            /* What messages call each file, unless it is NULL. */
};

/* A folder with no recording stays in the list, for the reader to refuse.
 * Call file_list_free whether or not it succeeds. */
bool file_list_expand(struct file_list *files, char *const *paths, size_t count, struct error *err);
void file_list_free(struct file_list *files);

/* Whether the path is a folder with recordings, a file that begins as one may, or a pipe. */
bool file_list_finds_recording(const char *path);

static inline size_t file_list_count(const struct file_list *files) {
    return files->paths.size / sizeof(char *);
}

static inline char *const *file_list_paths(const struct file_list *files) {
    return (char *const *)files->paths.data;
}

/* Reads them all, as read_recording does, and adds the warnings to the profile's. It can be called
 * again, even for a pipe. A file of a folder may go meanwhile, as a stream's oldest chunk does. */
bool file_list_read(struct file_list *files, struct profile *profile, struct copy *copy,
                    struct error *err);
