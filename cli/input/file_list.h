/* The input files of a command. A folder is expanded to the recordings in it or, if it has none,
 * to its files of pprof and collapsed stacks, which may have been made from recordings. */
#pragma once
#include "cli/jfr/read.h"

struct file_list {
    struct buffer paths, states; /* Parallel arrays: of char *, and of a private struct. */
    const char *name;            /* If set, messages use this instead of each file's path. */
};

/* A folder with no recording stays in the list, so that reading it gives the error. Call
 * file_list_free whether or not it succeeds. */
bool file_list_expand(struct file_list *files, char *const *paths, size_t count, struct error *err);
void file_list_free(struct file_list *files);

/* Whether the path is a folder with recordings, a file that starts like a recording, or a pipe. */
bool file_list_finds_recording(const char *path);

static inline size_t file_list_count(const struct file_list *files) {
    return files->paths.size / sizeof(char *);
}

static inline char *const *file_list_paths(const struct file_list *files) {
    return (char *const *)files->paths.data;
}

/* Reads every file with any_format_read, and adds the warnings to the profile's. It can be called
 * twice, even for a pipe. A file that vanishes from a folder meanwhile, as a stream's oldest chunk
 * does, is skipped. */
bool file_list_read(struct file_list *files, struct profile *profile, struct copy *copy,
                    struct error *err);
