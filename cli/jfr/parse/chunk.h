/* Surveys one chunk: its metadata, its pools, which of its bytes are intact events, and where
 * the next chunk starts. Nothing in the header is taken on trust. */
#pragma once
#include "cli/jfr/parse/pools.h"
#include "cli/profile/selection.h"
#include "common/jfr/header.h"

/* Where a file stops making sense. All zeros is no damage. */
struct damage {
    uint64_t offset; /* Of the first place. */
    const char *cause;
    uint64_t places;
};

/* Some bytes of the file. */
struct span {
    uint64_t start, end;
};

/* All zeros before a file's first chunk. The same struct then serves each later one, so that a
 * chunk which has lost its metadata can use that of the one before. */
struct chunk {
    struct input *in;
    uint64_t start, next; /* `next` is the next chunk's offset, or the file's size. */
    struct range extent;
    uint64_t start_ticks, ticks_per_second;
    bool is_plain; /* It ends where its header says, and has no padding. */
    struct metadata metadata;
    bool has_metadata; /* If not, it has no types. Nor has it in the agent's spare room. */
    struct span metadata_fields; /* Of the event that it came from. */
    struct pools pools;
    struct buffer spans;  /* Of intact events, in order. */
    struct span *by_type; /* For each of the types, from its first event to the end of its last. */
    struct damage damage;
};

/* Damage is noted in chunk->damage. Returns false only when out of memory. */
bool chunk_scan(struct chunk *chunk, struct input *in, uint64_t start);
void chunk_free(struct chunk *chunk);

/* A place among a chunk's intact events. All zeros is the first. */
struct chunk_cursor {
    size_t span;
    uint64_t event, next; /* Offsets of the event just returned, and of the one after it. */
};

/* Returns the next event's type, with the input at its first field; or NULL at the end. */
const struct type *chunk_next_event(struct chunk *chunk, struct chunk_cursor *cursor);

/* The same for the events of one type, which it decodes. Returns false at the end. */
bool chunk_next_named(struct chunk *chunk, const char *name, struct chunk_cursor *cursor,
                      struct record *event);

/* Whether it has an event of the type with that name. */
bool chunk_has(const struct chunk *chunk, const char *name);

/* Ticks as a length of time, and as a time since 1970. */
uint64_t chunk_nanos(const struct chunk *chunk, uint64_t ticks);
uint64_t chunk_time(const struct chunk *chunk, uint64_t ticks);

/* A length of time, in ticks or nanoseconds as the field says. 0 for a field of -1. */
uint64_t chunk_field_nanos(const struct chunk *chunk, const struct record *event, int field);

/* A hash that two chunks share only if one is a copy of the other. */
uint64_t chunk_fingerprint(struct chunk *chunk);

/* Appends a span, or lengthens the last one if they touch. */
void spans_add(struct buffer *spans, struct span span);

/* Counts a damaged place, and remembers it if it is the earliest. */
void damage_note(struct damage *damage, uint64_t offset, const char *cause);
