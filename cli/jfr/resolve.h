/* Converts what a chunk's events refer to (stacks, threads, classes, contexts) to the profile's
 * numbers. Each is decoded once for each chunk, and only if a sample needs it. Every call moves the
 * input's cursor. */
#pragma once
#include "cli/jfr/frame_reader.h"

/* The tag and span that a thread was working on. */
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
    uint32_t unmounted; /* The result of resolve_unmounted, plus one; or 0. */
    struct frame_reader frame_reader;
    struct trace_context no_context;
    struct map stacks, threads, mounted, contexts, classes; /* Each maps a pool id to its result. */
    struct map leaves; /* From a stack and a leaf to the stack that has both, plus one. */
    struct map uneven; /* From a stack to the one with [uneven samples] at its root, plus one. */
    struct buffer frames, mounted_list, context_list;
    bool out_of_memory;
};

void resolve_begin(struct resolver *resolver, struct profile *profile, struct pools *pools,
                   uint32_t jvm);

/* Returns false if memory ran out. */
bool resolve_end(struct resolver *resolver);

/* A stack that the chunk lacks is replaced by a marker frame, so that no sample is lost. Sets
 * *missing if the event refers to such a stack. */
uint32_t resolve_stack(struct resolver *resolver, const struct record *event, int field,
                       bool *missing);

/* Sets *selected to whether --thread includes the thread. */
uint32_t resolve_thread(struct resolver *resolver, const struct record *event, int field,
                        bool *selected);

/* The same for the thread that stands for all virtual threads without a carrier. */
uint32_t resolve_unmounted(struct resolver *resolver, bool *selected);

/* Returns a frame for the class, plus one; or 0 if the event names no class. */
uint32_t resolve_class(struct resolver *resolver, const struct record *event, int field);

/* The stack with one more frame at its leaf end. */
uint32_t resolve_leaf(struct resolver *resolver, uint32_t stack, uint32_t frame);

/* The stack with [uneven samples] added at its root. */
uint32_t resolve_uneven(struct resolver *resolver, uint32_t stack);

/* The virtual thread that a carrier had mounted. `thread` and `group` are numbers plus one, and 0
 * if there is none. */
struct mounted {
    uint32_t thread; /* Always 0 without profile->keeps_mounted or lists_virtual. */
    uint32_t group;
    uint64_t id;
    bool is_selected; /* By --thread. */
};

struct mounted resolve_mounted(struct resolver *resolver, const struct record *event, int field);

/* The name number of the thread in that field, or 0 if it is null. A virtual thread without a name
 * goes by its id. */
uint32_t resolve_thread_name(struct resolver *resolver, const struct record *event,
                             const char *field);

/* The thread's key in the slow index. */
uint64_t resolve_owner_key(const struct resolver *resolver, uint32_t thread,
                           struct mounted mounted);

struct trace_context resolve_context(struct resolver *resolver, const struct record *event,
                                     int field);

/* The name number of a context's "TRACE-SPAN", even without profile->keeps_ids. */
uint32_t resolve_ids(struct resolver *resolver, const struct record *event, int field);
