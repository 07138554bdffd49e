/* Where a path that we are to write to leads. It is followed once, a name at a time, and through no
 * link of another user, who could aim that at any of our files. */
#pragma once
#include "common/error.h"
#include <limits.h>
#include <sys/stat.h>

struct output_path {
    int folder; /* An O_PATH descriptor, which the caller closes; -1 after a failure. */
    char name[NAME_MAX + 2];
    bool exists;
    bool is_descriptor; /* The name is a link in /proc, as /dev/fd/3 is. Otherwise it is no link. */
    struct stat status; /* Of the file, if it exists. */
};

bool output_path_resolve(struct output_path *target, const char *path, struct error *err);

/* The error for errno, if the path cannot be written. Returns false. */
bool output_path_error(const char *path, struct error *err);
