/* Scans one chunk: finds its metadata, its pools, the bytes that are intact events, and the start
 * of the next chunk. Nothing in the header is trusted. */
#pragma once
#include "cli/jfr/parse/pools.h"
#include "cli/profile/selection.h"
#include "common/jfr/header.h"

/* The damage in a file or chunk. All zeros means none. */
struct damage {
    uint64_t offset; /* Of the first damaged place. */
    const char *cause;
    uint64_t places;
};

/* A range of offsets in the file. */
struct span {
    uint64_t start, end;
};

/* Must be all zeros before a file's first chunk. Reuse the struct for the later ones, so that a
 * chunk which has lost its metadata can use that of the chunk before. */
struct chunk {
    struct input *in;
    uint64_t start, next; /* `next` is the next chunk's offset, or the file's size. */
    struct range extent;
    uint64_t start_ticks, ticks_per_second;
    bool is_plain; /* It ends where its header says, and has no padding. */
    struct metadata metadata;
    bool has_metadata; /* Metadata was read. It may still declare no types, as in a blank chunk. */
    struct span metadata_fields; /* The bytes of the metadata event, after its type. */
    struct pools pools;
    struct buffer spans;  /* The spans of intact events, in order. */
    struct span *by_type; /* For each type, the span from its first event to the end of its last. */
    struct damage damage;
};

/* Damage is noted in chunk->damage. Returns false only when out of memory. */
bool chunk_scan(struct chunk *chunk, struct input *in, uint64_t start);
void chunk_free(struct chunk *chunk);

/* Much faster than chunk_scan: trusts the header, and sets only the metadata and `next`. Returns
 * false if it cannot, as for a chunk that was never finished. */
bool chunk_peek(struct chunk *chunk, struct input *in, uint64_t start);

/* A blank chunk is what `convert` puts between recordings. */
static inline bool chunk_is_blank(const struct chunk *chunk) {
    return chunk->has_metadata && metadata_is_blank(&chunk->metadata);
}

/* A position among a chunk's intact events. All zeros is the start. */
struct chunk_cursor {
    size_t span;
    uint64_t event, next; /* Offsets of the event just returned, and of the one after it. */
};

/* Returns the next event's type, with the input at its first field; or NULL at the end. */
const struct type *chunk_next_event(struct chunk *chunk, struct chunk_cursor *cursor);

/* Decodes the next event of the type with that name. Returns false at the end. */
bool chunk_next_named(struct chunk *chunk, const char *name, struct chunk_cursor *cursor,
                      struct record *event);

/* Whether the chunk has an event of the type with that name. */
bool chunk_has(const struct chunk *chunk, const char *name);

/* Convert ticks to a duration, and to a time since 1970, both in nanoseconds. */
uint64_t chunk_nanos(const struct chunk *chunk, uint64_t ticks);
uint64_t chunk_time(const struct chunk *chunk, uint64_t ticks);

/* A duration field in nanoseconds, converted from ticks if need be. 0 if `field` is -1. */
uint64_t chunk_field_nanos(const struct chunk *chunk, const struct record *event, int field);

/* A hash that two chunks share only if one is a copy of the other. */
uint64_t chunk_fingerprint(struct chunk *chunk);

/* Appends a span, or extends the last one if the two are adjacent. */
void spans_add(struct buffer *spans, struct span span);

/* Counts a damaged place, and remembers it if it is the earliest. */
void damage_note(struct damage *damage, uint64_t offset, const char *cause);
