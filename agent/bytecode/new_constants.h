/* The constants that are appended to a class's pool. Each function returns the new index. When the
 * pool is full they go on counting, so a caller asks new_constants_fits once, at the end. */
#pragma once
#include "agent/bytecode/rewrite.h"

struct new_constants {
    struct buffer bytes;
    unsigned count; /* Of the whole pool, as the class file states it: the next index. */
};

unsigned new_constants_integer(struct new_constants *appendix, uint32_t value);

unsigned new_constants_class(struct new_constants *appendix, struct utf8 name);

unsigned new_constants_method(struct new_constants *appendix, const char *class_name,
                              const char *name, const char *descriptor);

static inline bool new_constants_fits(const struct new_constants *appendix) {
    return appendix->count <= UINT16_MAX;
}
