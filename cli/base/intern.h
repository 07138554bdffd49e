/* Stores each distinct byte string once, and numbers them from 0 in order of arrival. All zeros is
 * an empty table. */
#pragma once
#include "common/buffer.h"

/* The most that one table holds. */
#define INTERN_LIMIT_GB 2

struct intern {
    struct buffer bytes, ends;
    struct intern_slot *slots;
    uint32_t count, capacity;
    bool failed; /* Out of memory, or over the limit. Later numbers are meaningless. */
};

uint32_t intern_add(struct intern *table, const void *bytes, size_t size);
bool intern_has(const struct intern *table, const void *bytes, size_t size);

/* The result is unaligned, is followed by a NUL, and is valid until the next intern_add. `size` may
 * be NULL. An unknown number gives "". */
static inline const char *intern_get(const struct intern *table, uint32_t number, size_t *size) {
    const uint32_t *ends = (const uint32_t *)table->ends.data;
    bool known = number < table->count;
    uint32_t start = known && number > 0 ? ends[number - 1] : 0;
    if (size)
        *size = known ? ends[number] - start - 1 : 0;
    return known ? (const char *)table->bytes.data + start : "";
}

void intern_free(struct intern *table);
