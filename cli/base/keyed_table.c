#include "cli/base/keyed_table.h"

bool keyed_failed(const struct keyed_table *table) {
    return table->keys.failed || table->rows.failed;
}

uint32_t keyed_add(struct keyed_table *table, const void *key, size_t key_size, const void *row,
                   size_t row_size) {
    uint32_t before = table->keys.count, number = intern_add(&table->keys, key, key_size);
    if (table->keys.count > before)
        buffer_append(&table->rows, row, row_size);
    return number;
}

const void *keyed_rows(const struct keyed_table *table, size_t *count) {
    if (count)
        *count = table->keys.count;
    static const max_align_t no_rows; /* Adding even 0 to a null pointer is undefined. */
    return table->rows.data ? (const void *)table->rows.data : &no_rows;
}

void keyed_free(struct keyed_table *table) {
    intern_free(&table->keys);
    buffer_free(&table->rows);
}
