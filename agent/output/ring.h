/* The newest chunks, kept in memory. They are dropped whole, oldest first, so the ring holds a
 * little more than it was asked to; a dump trims that off. */
#pragma once
#include "agent/jfr/chunk_image.h"
#include "agent/jfr/trim.h"
#include "common/options.h"

/* All zeros but the first two is empty. */
struct ring {
    struct extent limit;
    size_t budget;
    struct ring_chunk *oldest, *newest;
    uint64_t added; /* Chunks, ever. */
    int64_t samples;
    size_t bytes;
};

/* Whether the chunk that is being filled should end, so that the ring turns in small steps. */
bool ring_wants_chunk(const struct ring *ring, const struct image *open);

/* Takes over the image's memory, and leaves it empty. Returns how many of its samples were lost for
 * want of memory. */
int64_t ring_add(struct ring *ring, struct image *image);

/* Drops what is no longer needed, or no longer fits, beside the chunk that is being filled. */
void ring_turn(struct ring *ring, const struct image *open);

/* What a dump would hold. */
struct extent ring_contents(const struct ring *ring, const struct image *open);

/* A dump under way. It holds on to nothing, so the ring can turn meanwhile. */
struct ring_cursor {
    uint64_t next, end;
    struct trim trim;
};

/* For the chunks added so far, as far back as `last` or with 0 all of them. */
struct ring_cursor ring_begin_dump(const struct ring *ring, int64_t last);

/* Appends the next chunk. Returns false after the last one, or if it has been overwritten. */
bool ring_dump(const struct ring *ring, struct ring_cursor *cursor, struct buffer *out);

void ring_free(struct ring *ring);
