/* The newest chunks, kept in memory. They are dropped whole, oldest first, so the ring holds a
 * little more than it was asked to; a dump trims that off. */
#pragma once
#include "agent/jfr/chunk_image.h"
#include "agent/jfr/trim.h"
#include "common/options.h"

/* To initialise, set `limit` and `budget`, and zero the rest. */
struct ring {
    struct extent limit;
    size_t budget;
    struct ring_chunk *oldest, *newest;
    uint64_t added; /* The number of chunks ever added. */
    int64_t samples;
    size_t bytes;
};

/* Whether the `open` chunk should end, so that the ring drops its contents in small steps. */
bool ring_wants_chunk(const struct ring *ring, const struct chunk_image *open);

/* Takes over the image's memory, and leaves the image empty. Returns how many of its samples were
 * lost because an allocation failed. */
int64_t ring_add(struct ring *ring, struct chunk_image *image);

/* Drops the oldest chunks that exceed the limit or the budget, counting the `open` chunk too. */
void ring_evict(struct ring *ring, const struct chunk_image *open);

/* The time and the number of samples that a dump would hold. */
struct extent ring_contents(const struct ring *ring, const struct chunk_image *open);

/* The position of a dump in progress. It holds no pointer, so chunks can be dropped meanwhile. */
struct ring_cursor {
    uint64_t next, end;
    struct trim trim;
};

/* Begins a dump of the chunks added so far. `last` is how far back to go, in nanoseconds, or 0 for
 * all. */
struct ring_cursor ring_begin_dump(const struct ring *ring, int64_t last);

/* Appends the next chunk. Returns false after the last one, or if the ring has dropped it. */
bool ring_dump(const struct ring *ring, struct ring_cursor *cursor, struct buffer *out);

void ring_free(struct ring *ring);
