/* Zeroed memory from mmap. It stays out of the application's malloc heap, and costs nothing until
 * it is touched. Any thread, never a signal handler. */
#pragma once
#include <stddef.h>

/* Returns NULL when out of memory. The whole size counts towards Health's `memory`. */
void *pages_map(size_t size);

/* As pages_map, but not counted in Health and never to be unmapped. It is for a sparse table, whose
 * owner knows better how much of it is in use. */
void *pages_reserve(size_t size);

/* Frees what pages_map returned. Accepts NULL. */
void pages_unmap(void *pages, size_t size);
