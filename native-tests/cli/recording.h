/* Builds recordings in memory, laid out as the agent writes them. */
#pragma once
#include "common/jfr/header.h"

#define MS UINT64_C(1000000)

/* The three symbols of a context or a series, which an event holds inline. */
struct draft_struct {
    uint64_t ids[3];
};

/* A recording under construction. Starts as all zeros. */
struct draft {
    struct buffer file;
    struct buffer pools, events; /* What the next draft_flush writes. */
    unsigned pool_count;
    uint64_t last_id;
    uint64_t wait_interval;      /* Of the next chunk. */
    const char *thread_filter;   /* Of the next chunk. */
    uint64_t mounted;            /* The virtual thread of the next samples, or 0. */
    uint64_t jvm_start, jvm_id;  /* Of the next chunk. */
    uint64_t slow;               /* Of the next chunk. */
    struct draft_struct context; /* Of the next samples. */
    struct draft_struct io;      /* Likewise, for those of blocked threads. */
    const char *latency;         /* Of the next chunk. */
    uint64_t method;             /* Of the next slow scopes, or 0. */
    bool is_uneven;              /* Likewise. */
    uint64_t waits;              /* Likewise. */
    uint64_t ticks;           /* The start of the next events, relative to their chunk's start. */
    size_t chunk, checkpoint; /* The offsets of the newest chunk and the newest checkpoint. */
};

/* Starts a chunk that has only a header. It lasts 2 s from 2023-11-14T22:13:20Z. */
void draft_header(struct draft *draft);

/* Starts a chunk of the JVM "Main", with the agent's metadata and settings. Pool ids start anew. */
void draft_chunk(struct draft *draft, uint64_t pid, uint64_t java_interval,
                 uint64_t native_interval);

/* These return pool ids. Frames go from root to leaf, joined by '|'. Each is `a/Class.method`
 * for Java, `libx.so:function` for C, or `[marker]`. A descriptor, then @ and a line, may follow.
 */
uint64_t draft_stack(struct draft *draft, const char *frames, bool truncated);
uint64_t draft_method(struct draft *draft, const char *name);
uint64_t draft_class(struct draft *draft, const char *name);
uint64_t draft_thread(struct draft *draft, const char *name, uint64_t tid);
uint64_t draft_virtual_thread(struct draft *draft, const char *name, uint64_t java_id);

/* The ids are hexadecimal, or NULL. */
struct draft_struct draft_context(struct draft *draft, const char *tag, const char *trace,
                                  const char *span);
struct draft_struct draft_series(struct draft *draft, const char *name, const char *unit,
                                 const char *kind);

/* Each may be NULL. */
struct draft_struct draft_io(struct draft *draft, const char *call, const char *descriptor,
                             const char *target);

/* One second's sampler.CpuLoad. Times are in ms, and the quota's period is 100 ms. */
struct draft_load {
    uint64_t cpus, process, idle, steal, quota, throttled_periods, throttled;
};

/* Each event starts at draft->ticks. */
void draft_sample(struct draft *draft, uint64_t thread, uint64_t stack, uint64_t weight,
                  enum vm_tag tag);
void draft_blocked(struct draft *draft, uint64_t thread, uint64_t stack, uint64_t weight,
                   enum thread_state state);
void draft_wait(struct draft *draft, uint64_t thread, uint64_t stack, uint64_t weight,
                uint64_t span, enum thread_state state);
void draft_load(struct draft *draft, struct draft_load load);
void draft_scope(struct draft *draft, uint64_t thread, uint64_t nanos);

/* Calls that each took `nanos`. */
struct draft_calls {
    uint64_t calls, nanos, unfinished;
    const char *skipped;
    bool is_unbinned;
};

void draft_latency(struct draft *draft, const char *method, struct draft_calls calls);
void draft_pause(struct draft *draft, uint64_t nanos);
void draft_counter(struct draft *draft, struct draft_struct series, int64_t value,
                   const char *text);
void draft_health(struct draft *draft, const uint64_t values[HEALTH_FIELD_COUNT]);

/* Appends a checkpoint and the events, and updates the header. Returns the events' offset. */
size_t draft_flush(struct draft *draft);

#define SHOP_TRACE "0af7651916cd43dd8448eb211c80319c"

/* A whole chunk of 10 s with slow=500ms, and every `step`th of its samples of 10 ms.
 *
 * thread  seconds  method       tag       trace       slow scope
 * main    0 to 4   Shop.pay     checkout  SHOP_TRACE  all of it
 * main    4 to 7   Shop.search  search                from 4 to 4.6
 * main    7 to 10  Shop.tidy
 * db      3 to 5   Db.query     query     SHOP_TRACE
 *
 * The collector pauses for 30 ms at 2 s and for 120 ms at 8 s. In each of the first five seconds
 * shop.orders grows by 100. shop.queue is 7 and from 6 s on -2; shop.mode is text. */
void draft_tagged_shop(struct draft *draft, uint64_t step);

/* Appends the start of a padding event of this size. */
void draft_padding(struct draft *draft, size_t size);
void draft_zeros(struct draft *draft, size_t count);
void draft_set_header(struct draft *draft, size_t field, uint64_t value);

/* Frees the draft, and resets it to all zeros. */
void draft_free(struct draft *draft);

/* Appends a metadata event. Each type is "ID NAME FIELD...", and each field "name:TYPE_ID" with
 * '*' after it if it is pooled, or '[' if it is an array. Ids from 100 up are events. */
void draft_metadata(struct draft *draft, const char *const *types, size_t count);
