/* The constants that are appended to a class's pool. Each function returns the new index. They do
 * not fail when the pool is full, so a caller checks new_constants_fits once, at the end. */
#pragma once
#include "agent/bytecode/rewrite.h"

struct new_constants {
    struct buffer bytes;
    unsigned count; /* The whole pool's count, as the class file states it: the next index. */
};

unsigned new_constants_integer(struct new_constants *constants, uint32_t value);

unsigned new_constants_text(struct new_constants *constants, const char *text);

unsigned new_constants_class(struct new_constants *constants, struct utf8 name);

unsigned new_constants_method(struct new_constants *constants, const char *class_name,
                              const char *name, const char *descriptor);

static inline bool new_constants_fits(const struct new_constants *constants) {
    return constants->count <= UINT16_MAX;
}
