/* The constants that are appended to a class's pool. Each function returns the new index. When the
 * pool is full they go on counting, so a caller asks appendix_fits once, at the end. */
#pragma once
#include "agent/bytecode/rewrite.h"

struct appendix {
    struct buffer bytes;
    unsigned count; /* Of the whole pool, as the class file states it: the next index. */
};

unsigned appendix_integer(struct appendix *appendix, uint32_t value);

unsigned appendix_class(struct appendix *appendix, struct utf8 name);

unsigned appendix_method(struct appendix *appendix, const char *class_name, const char *name,
                         const char *descriptor);

static inline bool appendix_fits(const struct appendix *appendix) {
    return appendix->count <= UINT16_MAX;
}
