/* Distinct keys, and an array with a row for each. All zeros is an empty table. */
#pragma once
#include "cli/base/intern.h"

struct keyed_table {
    struct intern keys;
    struct buffer rows;
};

/* Returns the key's number. A new key gets a copy of `row`. */
uint32_t keyed_add(struct keyed_table *table, const void *key, size_t key_size, const void *row,
                   size_t row_size);

/* The result lasts until the next keyed_add. `count` may be NULL. */
const void *keyed_rows(const struct keyed_table *table, size_t *count);

/* Whether memory ran out. From then on, numbers mean nothing. */
bool keyed_failed(const struct keyed_table *table);

void keyed_free(struct keyed_table *table);
