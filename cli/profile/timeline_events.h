/* What happened beside the samples: slow scopes, collector pauses and counters. */
#pragma once
#include "cli/profile/profile.h"

/* Of each kind, in a profile. */
#define TIMELINE_EVENT_LIMIT 2000000

struct slow_scope {
    struct range time;
    uint64_t count; /* Of like scopes that it stands for, with itself. */
    uint32_t thread;
    uint32_t tag, ids; /* Names. The second is the trace id and the span id, or empty. */
    uint64_t owner_key, trace_key; /* For a slow_index. The second is 0 without a trace. */
};

/* A counter of one JVM, with its latest value. */
struct series {
    uint32_t jvm, name, kind, unit;
    uint32_t text; /* A name plus one; or 0 for a number. */
    int64_t value;
    uint64_t time;
};

struct point {
    uint32_t series;
    int64_t value;
    uint64_t time;
};

/* Each keeps only what the profile asks for, and returns whether its selection takes it. */
bool timeline_add_scope(struct profile *profile, struct slow_scope scope);
bool timeline_add_pause(struct profile *profile, struct range time);
bool timeline_add_counter(struct profile *profile, struct series latest);

static inline size_t timeline_scope_count(const struct profile *profile) {
    return profile->scopes.size / sizeof(struct slow_scope);
}

/* Tells which threads and traces were in a slow scope when. */
uint64_t slow_owner_key(uint64_t pid, uint64_t thread_id, bool is_virtual);

/* Fills an empty buffer from the profile's scopes. */
void slow_index_build(struct buffer *index, const struct profile *profile);
bool slow_index_has(const struct buffer *index, uint64_t key, uint64_t time);
