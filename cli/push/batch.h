/* Splits a profile into batches, by period, view and size. Each is a pprof file within Pyroscope's
 * limits. */
#pragma once
#include "cli/profile/profile.h"
#include "common/error.h"

struct batch {
    uint8_t *bytes; /* Gzipped, and allocated with malloc. */
    size_t size;
    struct range time;
};

/* Set the first group of fields, and leave the rest zero. */
struct batcher {
    const struct view *only; /* The one view to send; NULL for all that were recorded. */
    uint64_t period;         /* Nanoseconds. Used only if the profile has a timeline. */
    int64_t shift;           /* Nanoseconds to add to every time, for --redate. */
    /* Receives each batch, and owns its bytes whatever it returns. Returning false ends the split,
     * without an error. */
    bool (*take)(void *context, struct batch batch);
    void *context;

    uint64_t untimed; /* Samples left out, since they stand for no known time. */
    uint64_t
        dates[VIEW_COUNT]; /* For each view, the earliest start that its next batch may have. */
};

/* Fails for a view that `push` does not send, with an error that lists those that it does. */
bool batcher_check_view(const struct view *view, struct error *err);

/* Passes the batches to `take`, oldest first. Stacks that are too deep are truncated, and the
 * truncated ones are added to the profile. */
bool batcher_split(struct batcher *batcher, struct profile *profile, struct error *err);
