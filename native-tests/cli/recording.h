/* Builds recordings in memory, laid out as the agent writes them. */
#pragma once
#include "common/jfr/encode.h"

#define MS UINT64_C(1000000)

/* Offsets in a chunk's header. */
enum {
    AT_SIZE = 8,
    AT_LAST_CHECKPOINT = 16,
    AT_METADATA = 24,
    AT_START_NANOS = 32,
    AT_DURATION = 40,
    AT_STATE = 64,
    HEADER_BYTES = 68,
};

/* Starts as all zeros. */
struct draft {
    struct buffer file;
    struct buffer pools, events; /* Of the next flush. */
    unsigned pool_count;
    uint64_t last_id;
    uint64_t wait_interval;    /* Of the next chunk. */
    const char *thread_filter; /* Of the next chunk. */
    uint64_t mounted;          /* The virtual thread of the next samples, or 0. */
    uint64_t slow;             /* Of the next chunk. */
    uint64_t context;          /* Of the next samples, or 0. */
    uint64_t ticks;            /* When the next samples start, after their chunk does. */
    size_t chunk, checkpoint;  /* Offsets of the newest of each. */
};

/* Starts a chunk with its header alone. It lasts 2 s from 2023-11-14T22:13:20Z. */
void draft_header(struct draft *draft);

/* Starts a chunk of the JVM "Main", with the agent's metadata and settings. Pool ids start anew. */
void draft_chunk(struct draft *draft, uint64_t pid, uint64_t java_interval,
                 uint64_t native_interval);

/* These return pool ids. Frames go from root to leaf, joined by '|'. Each is `a/Class.method`
 * for Java, `libx.so:function` for C, or `[marker]`. A descriptor, then @ and a line, may follow.
 */
uint64_t draft_stack(struct draft *draft, const char *frames, bool truncated);
uint64_t draft_thread(struct draft *draft, const char *name, uint64_t tid);
uint64_t draft_virtual_thread(struct draft *draft, const char *name, uint64_t java_id);

void draft_sample(struct draft *draft, uint64_t thread, uint64_t stack, uint64_t weight,
                  enum vm_tag tag);
void draft_blocked(struct draft *draft, uint64_t thread, uint64_t stack, uint64_t weight,
                   enum thread_state state);
void draft_health(struct draft *draft, const uint64_t values[HEALTH_FIELD_COUNT]);

/* Appends a checkpoint and the events, and updates the header. Returns the events' offset. */
size_t draft_flush(struct draft *draft);

/* Appends the start of a padding event of this size. */
void draft_padding(struct draft *draft, size_t size);
void draft_zeros(struct draft *draft, size_t count);
void draft_set_header(struct draft *draft, size_t field, uint64_t value);

/* Leaves all zeros. */
void draft_free(struct draft *draft);

/* Appends a metadata event. Each type is "ID NAME FIELD...", and each field "name:TYPE_ID" with
 * '*' after it if it is pooled, or '[' if it is an array. Ids from 100 up are events. */
void draft_metadata(struct draft *draft, const char *const *types, size_t count);
