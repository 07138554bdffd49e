/* The newest chunks of a feed, and the profile that they make. */
#pragma once
#include "cli/client/chunk_stream.h"
#include "cli/profile/profile.h"

/* Set `length`, and leave the rest zero. */
struct window {
    uint64_t length, span; /* In nanoseconds: what is to be kept, and what is. */
    struct buffer bytes, entries;
};

/* Adds the feed's chunk, and drops the oldest that the length does not need. */
void window_add(struct window *window, const struct chunk_stream *stream);

/* Adds the chunks to a profile. */
bool window_read(const struct window *window, struct profile *profile, struct error *err);

void window_clear(struct window *window);
void window_free(struct window *window);
