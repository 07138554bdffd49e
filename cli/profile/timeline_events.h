/* Slow scopes, GC pauses and counter readings: the events that a profile keeps besides samples. */
#pragma once
#include "cli/profile/profile.h"

/* The most events of each kind that a profile keeps. */
#define TIMELINE_EVENT_LIMIT 2000000

struct slow_scope {
    struct range time;
    uint64_t count;           /* How many similar scopes this one stands for, including itself. */
    uint32_t thread, mounted; /* As in a row's key. */
    uint32_t virtual_name;    /* A name number; 0 on a platform thread. */
    uint32_t tag, ids;        /* Name numbers. `ids` is "TRACE-SPAN" in hex, or empty. */
    uint32_t method; /* For a call that `latency` has timed, its method plus one; otherwise 0. */
    uint64_t owner_key, trace_key; /* Keys in the slow index. trace_key is 0 without a trace. */
};

/* A GC pause, or a time in which a JVM's counters were recorded. */
struct jvm_range {
    uint32_t jvm;
    struct range time;
};

/* A counter of one JVM, with its latest value. */
struct series {
    uint32_t jvm, name, kind, unit;
    uint32_t text; /* For a text value, its name number plus one; otherwise 0. */
    int64_t value;
    uint64_t time;
};

struct point {
    uint32_t series;
    int64_t value;
    uint64_t time;
};

/* Whether an event with that time touches the selected range. */
bool timeline_is_in_range(const struct profile *profile, struct range time);

/* Appends the event to one of the profile's lists, unless that is at its limit. */
void timeline_keep(struct profile *profile, struct buffer *list, const void *item, size_t size);

/* Each returns whether the profile's selection includes the event, and stores it if the profile
 * keeps that kind. A scope that only wraps the one before it, as when a request enters a tag and
 * then a span, is merged into that. `chunk` is the time of the chunk that holds the reading. */
bool timeline_add_scope(struct profile *profile, struct slow_scope scope);
bool timeline_add_pause(struct profile *profile, struct jvm_range pause);
bool timeline_add_counter(struct profile *profile, struct series latest, struct range chunk);

static inline size_t timeline_scope_count(const struct profile *profile) {
    return profile->scopes.size / sizeof(struct slow_scope);
}

/* The slow index serves --slower-than: it tells whether a thread or a trace was inside a slow scope
 * at a given time. This returns the key for a thread. */
uint64_t slow_owner_key(uint64_t jvm_key, uint64_t thread_id, bool is_virtual);

/* A thread's slow calls have a key of their own, since its samples show no tag or span for them. */
uint64_t slow_calls_key(uint64_t owner_key);

/* Builds the index from the profile's scopes. *index must be empty. */
void slow_index_build(struct buffer *index, const struct profile *profile);
bool slow_index_has(const struct buffer *index, uint64_t key, uint64_t time);

/* The steps of slow_index_build, for an index with other keys. */
void slow_index_add(struct buffer *index, uint64_t key, struct range time);
void slow_index_sort(struct buffer *index);

/* How much of a sample's `amount` lies within the key's scopes. One wait is in them or not. If the
 * sample's time holds several waits, of `wait_length` on average, it may have a part in them. */
uint64_t slow_index_part(const struct buffer *index, uint64_t key, struct range time,
                         uint64_t wait_length, uint64_t amount);
