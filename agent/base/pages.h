/* Zeroed memory that stays out of the application's heap and costs nothing until it is touched.
 * Never in a signal handler. */
#pragma once
#include <stddef.h>

/* Returns NULL when out of memory. The whole size counts towards Health's `memory`. */
void *pages_map(size_t size);

/* The same for good, for a sparse table whose owner knows better how much it takes. */
void *pages_reserve(size_t size);

/* Accepts NULL. */
void pages_unmap(void *pages, size_t size);
