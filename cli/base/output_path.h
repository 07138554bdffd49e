/* Resolves a path that we will write to. It is resolved once, one name at a time, and never through
 * another user's symbolic link, which could point at any of our files. */
#pragma once
#include "common/error.h"
#include <limits.h>
#include <sys/stat.h>

struct output_path {
    int folder; /* An O_PATH descriptor, which the caller closes; -1 after a failure. */
    char name[NAME_MAX + 2];
    bool exists;
    bool is_descriptor; /* The name is a link in /proc, as /dev/fd/3 is. No other link is left. */
    struct stat status; /* Of the file, if it exists. */
};

bool output_path_resolve(struct output_path *target, const char *path, struct error *err);

/* Sets the error, from errno, for a path that cannot be written. Returns false. */
bool output_path_error(const char *path, struct error *err);
