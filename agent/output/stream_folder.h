/* The `stream` folder: a file for each flush, which the JDK's EventStream can follow. */
#pragma once
#include "agent/jfr/flush.h"
#include "common/error.h"
#include <limits.h>

struct folder {
    char path[PATH_MAX]; /* Empty unless it is open. */
    int fd;              /* -1 while the folder is gone. */
    uint64_t written, removed, max_files;
    struct missed missed;
};

/* `folder` is all zeros. Removes the chunks of an earlier recording. */
bool stream_folder_open(struct folder *folder, const char *pattern, int64_t flush_period,
                        struct error *err);

/* Writes the flush, which must be self-contained, as a new file, and removes the oldest if there
 * are too many. */
bool stream_folder_append(struct folder *folder, const struct flush *flush, struct error *err);

/* The last chunks stay, for readers that are behind. */
void stream_folder_close(struct folder *folder);
