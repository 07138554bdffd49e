/* Turns what a chunk's events refer to (stacks, threads, enum values) into a profile's numbers.
 * Each is decoded once a chunk, and only if a sample needs it. Every call moves the cursor. */
#pragma once
#include "cli/profile/profile.h"
#include "cli/read/pools.h"

enum { RECENT_METHODS = 4096 };

struct resolver {
    struct profile *profile;
    struct pools *pools;
    uint32_t jvm;
    bool native_means_c; /* For the JDK, the frame type "Native" is a Java native method. */
    struct map stacks, methods, threads, mounted;    /* From a pool id to a number plus one. */
    struct map_entry recent_methods[RECENT_METHODS]; /* Spares most frames a search of `methods`. */
    struct map cpu_waits; /* From a stack to that with the leaf for it, plus one. */
    struct buffer frames;
    bool out_of_memory;
};

void resolve_begin(struct resolver *resolver, struct profile *profile, struct pools *pools,
                   uint32_t jvm);
void resolve_end(struct resolver *resolver);

/* What the chunk lacks gets a stand-in, so that no sample is lost. Sets *missing if the event
 * names a stack that is not there. */
uint32_t resolve_stack(struct resolver *resolver, const struct record *event, int field,
                       bool *missing);
uint32_t resolve_thread(struct resolver *resolver, const struct record *event, int field);

/* Adds the leaf that keeps a wait for a CPU from passing for time spent in the stack's methods. */
uint32_t resolve_cpu_wait(struct resolver *resolver, uint32_t stack);

/* A virtual thread. Each number is plus one, or 0 if there is none. */
struct mounted {
    uint32_t family, thread; /* `thread` is 0 unless the profile keeps them. */
};

struct mounted resolve_mounted(struct resolver *resolver, const struct record *event, int field);
