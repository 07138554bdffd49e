/* Gives captured frames their names, as entries of the pools. The writer thread only. */
#pragma once
#include "agent/jfr/pools.h"
#include "agent/record/symbol_cache.h"

/* The fields of a jdk.types.StackFrame, and two facts that the frame's name tells. */
struct named_frame {
    uint64_t method;
    int32_t line, index;
    enum frame_type type;
    enum vm_tag vm_tag; /* The part of the JVM that it belongs to, or VM_TAG_COUNT. */
    bool is_hidden;     /* The frame is the agent's hook for counting calls or timing a park. */
};

/* Both return the id of the pool entry, which they add if the chunk lacks it. */
uint64_t frame_names_of_class(struct pools *pools, const char *name);
uint64_t frame_names_of_method(struct pools *pools, const char *holder, const char *name,
                               const char *descriptor, unsigned modifiers);

struct named_frame frame_names_of_frame(struct pools *pools, struct symbol_cache *cache,
                                        uint64_t frame);
