/* Turns a chunk of format 1 into format 2 while it is copied, so that Mission Control reads it.
 * Contexts and counters' descriptions move from their pools into the events, classes get their
 * packages, and functions without a symbol get their class. All else stays as it was recorded.
 * These functions move the input's cursor. */
#pragma once
#include "cli/jfr/parse/chunk.h"

enum { UPGRADE_SYMBOLS, UPGRADE_PACKAGES, UPGRADE_CLASSES, UPGRADE_POOL_COUNT };

struct upgrade {
    struct chunk *chunk;
    const struct type *context, *series, *method;
    struct added_pool {
        const struct type *type;
        struct map ids;
        struct buffer entries;
    } added[UPGRADE_POOL_COUNT];
    struct buffer event;
    bool failed;
};

/* Returns whether the chunk has format 1. If so, upgrade_end must follow, which returns false if
 * memory ran out. */
bool upgrade_begin(struct upgrade *upgrade, struct chunk *chunk);
bool upgrade_end(struct upgrade *upgrade);

/* Appends the fields of the metadata event. */
void upgrade_put_metadata(struct upgrade *upgrade, struct buffer *out);

/* Returns the new form of the intact event at *offset, valid until the next call, and moves *offset
 * past it. Adds the symbols that it needs. */
const struct buffer *upgrade_event(struct upgrade *upgrade, uint64_t *offset);

/* Returns the id of an added entry that a field of the pool entry at `offset` should refer to, or 0
 * if that field stays. */
uint64_t upgrade_reference(struct upgrade *upgrade, const struct type *type, uint64_t offset,
                           size_t field);

/* Whether the events hold the values of this type themselves, so that its pool is left out. */
bool upgrade_inlines(const struct upgrade *upgrade, const struct type *type);

/* These count and append the added entries that belong in the pool of a type. */
size_t upgrade_count(const struct upgrade *upgrade, const struct type *type);
void upgrade_put_entries(const struct upgrade *upgrade, const struct type *type,
                         struct buffer *out);
