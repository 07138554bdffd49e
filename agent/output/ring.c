#include "agent/output/ring.h"

#include "agent/base/clock.h"
#include "agent/base/log.h"
#include "agent/jfr/chunk.h"
#include <stdlib.h>

enum { MIN_CHUNKS = 8 };

struct ring_chunk {
    struct ring_chunk *newer;
    uint64_t number;
    struct chunk_image image;
};

bool ring_wants_chunk(const struct ring *ring, const struct chunk_image *open) {
    return chunk_image_memory(open) > ring->budget / MIN_CHUNKS ||
           (ring->limit.amount
                ? open->samples > ring->limit.amount / MIN_CHUNKS
                : open->end_ticks - open->start_ticks > ring->limit.nanos / MIN_CHUNKS);
}

int64_t ring_add(struct ring *ring, struct chunk_image *image) {
    struct ring_chunk *chunk = image->events.size ? malloc(sizeof *chunk) : NULL;
    if (!chunk) {
        int64_t lost = image->events.size ? image->samples : 0;
        chunk_image_free(image);
        return lost;
    }
    chunk_image_seal(image);
    *chunk = (struct ring_chunk){.number = ring->added++, .image = *image};
    *(ring->oldest ? &ring->newest->newer : &ring->oldest) = chunk;
    ring->newest = chunk;
    ring->samples += image->samples;
    ring->bytes += chunk_image_memory(image) + sizeof *chunk;
    *image = (struct chunk_image){0};
    return 0;
}

static void drop_oldest(struct ring *ring) {
    struct ring_chunk *chunk = ring->oldest;
    ring->oldest = chunk->newer;
    ring->samples -= chunk->image.samples;
    ring->bytes -= chunk_image_memory(&chunk->image) + sizeof *chunk;
    chunk_image_free(&chunk->image);
    free(chunk);
}

static bool is_expired(const struct ring *ring, const struct chunk_image *oldest,
                       const struct chunk_image *open) {
    return ring->limit.amount
               ? ring->samples + open->samples - oldest->samples >= ring->limit.amount
               : open->end_ticks - oldest->end_ticks >= ring->limit.nanos;
}

void ring_evict(struct ring *ring, const struct chunk_image *open) {
    while (ring->oldest && is_expired(ring, &ring->oldest->image, open))
        drop_oldest(ring);
    while (ring->oldest && ring->bytes + chunk_image_memory(open) > ring->budget) {
        drop_oldest(ring);
        struct extent held = ring_contents(ring, open);
        LOG_WARNING_ONCE(
            "the ring has room for only about %lld samples, or %.0f s; raise the memory "
            "option, or lengthen the intervals",
            (long long)held.amount, (double)held.nanos / SECOND);
    }
}

struct extent ring_contents(const struct ring *ring, const struct chunk_image *open) {
    const struct chunk_image *first = ring->oldest ? &ring->oldest->image : open;
    int64_t end = max_i64(open->end_ticks, ring->oldest ? ring->newest->image.end_ticks : 0);
    return (struct extent){shorter_interval(end - first->start_ticks, ring->limit.nanos),
                           ring->limit.amount
                               ? min_i64(ring->samples + open->samples, ring->limit.amount)
                               : ring->samples + open->samples};
}

struct ring_cursor ring_begin_dump(const struct ring *ring, int64_t last) {
    struct ring_cursor cursor = {ring->added, ring->added, {0}};
    if (!ring->oldest)
        return cursor;
    last = shorter_interval(last, ring->limit.nanos);
    cursor.trim.from = last ? ring->newest->image.end_ticks - last : 0;
    cursor.trim.excess = ring->limit.amount ? ring->samples - ring->limit.amount : 0;
    const struct ring_chunk *first = ring->oldest;
    for (; first->newer &&
           (first->image.end_ticks < cursor.trim.from || first->image.samples < cursor.trim.excess);
         first = first->newer)
        cursor.trim.excess -= first->image.samples;
    cursor.next = first->number;
    return cursor;
}

bool ring_dump(const struct ring *ring, struct ring_cursor *cursor, struct buffer *out) {
    const struct ring_chunk *chunk = ring->oldest;
    while (chunk && chunk->number != cursor->next)
        chunk = chunk->newer;
    if (!chunk || cursor->next == cursor->end)
        return false;
    const struct chunk_image *image = &chunk->image;
    struct buffer events = {0};
    int64_t skipped =
        max_i64(trim_events(&cursor->trim, &image->events, &events) - image->start_ticks, 0);
    chunk_put_whole(out, &(struct flush){.events = &events,
                                         .pools = &image->pools,
                                         .recording_id = image->recording_id,
                                         .pool_count = image->pool_count,
                                         .is_last = ++cursor->next == cursor->end,
                                         .start_ticks = image->start_ticks + skipped,
                                         .start_nanos = image->start_nanos + skipped,
                                         .end_ticks = image->end_ticks});
    buffer_free(&events);
    return true;
}

void ring_free(struct ring *ring) {
    while (ring->oldest)
        drop_oldest(ring);
}
