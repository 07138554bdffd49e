/* The recording's file or, with `rotate`, one file after another. */
#pragma once
#include "agent/output/file.h"
#include "common/options.h"

struct rotation {
    const struct options *options;
    struct file *file; /* NULL unless it is open. */
    unsigned number;
    int64_t start_ticks, samples; /* Of the open file. */
    struct buffer closed_paths;   /* NUL-terminated, oldest first; only if `keep` is on. */
    uint32_t closed_count;
    struct missed missed;
};

/* `rotation` is all zeros. */
bool rotation_open(struct rotation *rotation, const struct options *options, struct error *err);

/* Returns false if the flush was not written. The next one must then start a chunk. */
bool rotation_append(struct rotation *rotation, const struct flush *flush, struct error *err);

/* Call this after each flush. If the file has reached its limit, opens the next one and returns
 * true; the next flush must then start a chunk. */
bool rotation_rotate(struct rotation *rotation, const struct flush *flush);

void rotation_close(struct rotation *rotation);
