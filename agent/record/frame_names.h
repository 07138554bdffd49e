/* Gives captured frames their names, as entries of the pools. The writer thread only. */
#pragma once
#include "agent/jfr/pools.h"

struct frame_names {
    struct pools *pools;
    struct map libraries; /* From module id to struct elf_symbols. */
    size_t library_bytes;
};

/* A jdk.types.StackFrame, and the part of the JVM that its name betrays, or VM_TAG_COUNT. */
struct named_frame {
    uint64_t method;
    int32_t line, index;
    enum frame_type type;
    enum vm_tag role;
    bool is_hidden; /* It is only there to count calls or time a park. */
};

/* Each returns a pool id. */
uint64_t frame_names_of_class(struct pools *pools, const char *name);
uint64_t frame_names_of_method(struct pools *pools, const char *holder, const char *name,
                               const char *descriptor, unsigned modifiers);

struct named_frame frame_names_of_frame(struct frame_names *names, uint64_t frame);

/* Frees the symbol tables of unloaded libraries, or all of them. */
void frame_names_trim(struct frame_names *names, bool all);
