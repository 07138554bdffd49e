/* Turns what a chunk's events refer to (stacks, threads, classes) into a profile's numbers.
 * Each is decoded once a chunk, and only if a sample needs it. Every call moves the cursor. */
#pragma once
#include "cli/jfr/frame_reader.h"

/* What a thread was working on. */
struct trace_context {
    uint32_t tag, ids;  /* As in a row's key. */
    uint64_t trace_key; /* As in a slow_scope. */
    bool is_any;
    bool is_selected; /* By --tag and --trace. */
};

struct resolver {
    struct profile *profile;
    struct pools *pools;
    uint32_t jvm;
    struct frame_reader frame_reader;
    struct trace_context no_context;
    struct map stacks, threads, mounted, contexts,
        classes;       /* From a pool id to what was made of it. */
    struct map leaves; /* From a stack and a leaf to the stack that has both, plus one. */
    struct buffer frames, mounted_list, context_list;
    bool out_of_memory;
};

void resolve_begin(struct resolver *resolver, struct profile *profile, struct pools *pools,
                   uint32_t jvm);

/* Returns false if memory ran out. */
bool resolve_end(struct resolver *resolver);

/* What the chunk lacks gets a stand-in, so that no sample is lost. Sets *missing if the event
 * names a stack that is not there. */
uint32_t resolve_stack(struct resolver *resolver, const struct record *event, int field,
                       bool *missing);

/* Sets *selected if the selection's --thread takes it. */
uint32_t resolve_thread(struct resolver *resolver, const struct record *event, int field,
                        bool *selected);

/* A frame plus one, or 0 if the event names no class. */
uint32_t resolve_class(struct resolver *resolver, const struct record *event, int field);

/* The stack with one more frame at its leaf end. */
uint32_t resolve_leaf(struct resolver *resolver, uint32_t stack, uint32_t frame);

/* A virtual thread. Each number is plus one, or 0 if there is none. */
struct mounted {
    uint32_t thread; /* 0 unless the profile keeps them. */
    uint32_t group;
    uint64_t id;
    bool is_selected; /* By --thread. */
};

struct mounted resolve_mounted(struct resolver *resolver, const struct record *event, int field);

/* What a slow_index knows the thread by. */
uint64_t resolve_owner_key(const struct resolver *resolver, uint32_t thread,
                           struct mounted mounted);

struct trace_context resolve_context(struct resolver *resolver, const struct record *event,
                                     int field);

/* The name for a task's trace and span, whether the profile keeps them in rows or not. */
uint32_t resolve_ids(struct resolver *resolver, const struct record *event, int field);
