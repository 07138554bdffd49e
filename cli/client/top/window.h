/* A sliding window over the newest chunks of a stream. */
#pragma once
#include "cli/client/chunk_stream.h"
#include "cli/profile/profile.h"

/* Set `length`, and leave the rest zero. */
struct window {
    uint64_t length, span; /* In nanoseconds: the time to keep, and the time now held. */
    struct buffer bytes, entries;
};

/* Adds the stream's current chunk, and drops the oldest chunks that `length` does not need. */
void window_add(struct window *window, const struct chunk_stream *stream);

/* Adds the chunks to a profile. */
bool window_read(const struct window *window, struct profile *profile, struct error *err);

void window_clear(struct window *window);
void window_free(struct window *window);
