/* Durations and sizes as people write them: `10ms`, `0.5 S`, `64mb`. Independent of the locale. */
#pragma once
#include <stdint.h>

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define KILOBYTE INT64_C(1024)
#define MEGABYTE (1024 * KILOBYTE)
#define GIGABYTE (1024 * MEGABYTE)

/* Each returns NULL on success. Otherwise it returns the cause, as a constant phrase for an error
 * line, and leaves the result alone. Only 0 may go without a unit. */
const char *units_parse_duration(const char *text, int64_t *nanos);
const char *units_parse_size(const char *text, int64_t *bytes);

struct units_text {
    char text[24];
};

/* Formats the value in the largest unit that divides it, so that parsing gives the same value
 * back. */
struct units_text units_format_duration(int64_t nanos);
struct units_text units_format_size(int64_t bytes);
