/* Numbers as people read them. Each function returns its text by value, so that several can be
 * arguments of one printf. */
#pragma once
#include <stdint.h>

struct figure {
    char text[32];
};

struct figure figure_count(uint64_t count);                /* 12,345 */
struct figure figure_time(uint64_t nanos);                 /* 1.23 s */
struct figure figure_bytes(uint64_t bytes);                /* 1.23 MB */
struct figure figure_share(uint64_t part, uint64_t whole); /* 12.3% */
