/* Cuts a profile into pprof files that Pyroscope accepts: by period, by type and by size. */
#pragma once
#include "cli/profile/profile.h"
#include "common/error.h"

struct batch {
    uint8_t *bytes; /* Gzipped. From malloc. */
    size_t size;
    struct range time;
};

/* Set the first group of fields, and leave the rest zero. */
struct batcher {
    const struct view *only; /* NULL for each that was recorded. */
    uint64_t period;         /* Used if the profile has a timeline. */
    int64_t shift;           /* Added to each time. */
    /* Owns the bytes whatever it returns. False ends the cutting, with no error set. */
    bool (*take)(void *context, struct batch batch);
    void *context;

    uint64_t untimed; /* Samples left out, since they stand for no known time. */
    uint64_t
        dates[VIEW_COUNT]; /* For each view, the earliest start that its next batch may have. */
};

/* Fails for a view that `push` does not send, with an error that lists those that it does. */
bool batcher_check_view(const struct view *view, struct error *err);

/* Hands over the pieces, oldest first. The profile gains the stacks that are trimmed. */
bool batcher_split(struct batcher *batcher, struct profile *profile, struct error *err);
