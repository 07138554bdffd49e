/* Formats numbers for people. Each function returns its text by value, so that several can be
 * arguments of one printf. */
#pragma once
#include <stdint.h>

struct human_text {
    char text[32];
};

struct human_text humanize_count(uint64_t count);                /* 12,345 */
struct human_text humanize_time(uint64_t nanos);                 /* 1.23 s */
struct human_text humanize_bytes(uint64_t bytes);                /* 1.23 MB */
struct human_text humanize_share(uint64_t part, uint64_t whole); /* 12.3% */
