/* A hash table whose keys are numbered from 0, with an array that has a row for each. All zeros is
 * an empty table. */
#pragma once
#include "cli/base/intern.h"

struct keyed_table {
    struct intern keys;
    struct buffer rows;
};

/* Returns the key's number. A new key gets a copy of `row`. */
uint32_t keyed_add(struct keyed_table *table, const void *key, size_t key_size, const void *row,
                   size_t row_size);

/* Returns the array of rows, which is valid until the next keyed_add. `count` may be NULL. */
const void *keyed_rows(const struct keyed_table *table, size_t *count);

/* Whether memory ran out. If so, the numbers from keyed_add must not be used as indexes. */
bool keyed_failed(const struct keyed_table *table);

void keyed_free(struct keyed_table *table);
