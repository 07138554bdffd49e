/* One line for the user that names a value, what is wrong with it, and the remedy. */
#pragma once
#include <stdbool.h>

struct error {
    char text[768];
};

/* Formats the line, made printable by text_clean. Always returns false, so that a caller can
 * `return error_set(...)`. An argument may be err->text itself. */
__attribute__((format(printf, 2, 3))) bool error_set(struct error *err, const char *format, ...);
