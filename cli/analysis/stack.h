/* A stack as an array, with what is known of each frame's method. */
#pragma once
#include "cli/analysis/analysis.h"

struct stack_frame {
    uint32_t method, line;
    enum frame_kind kind;
    struct method_facts facts;
};

/* Starts as all zeros, and can be loaded again and again. */
struct stack {
    const struct stack_frame *frames; /* From root to leaf. */
    ptrdiff_t count;
    ptrdiff_t site; /* The index of the site's frame; -1 if no frame is Java. */
    bool lacks_root;
    struct buffer memory;
};

/* Returns false when out of memory. */
bool stack_load(struct stack *stack, const struct analysis *analysis, uint32_t number);
void stack_free(struct stack *stack);
