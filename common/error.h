/* One line for the user that names a value, what is wrong with it, and the remedy. */
#pragma once
#include <stdbool.h>

struct error {
    char text[768];
    const char *option; /* The agent's option whose value is at fault, or NULL. */
};

/* Formats the line, made printable by text_clean. Always returns false, so that a caller can
 * `return error_set(...)`. An argument may be err->text itself. */
__attribute__((format(printf, 2, 3))) bool error_set(struct error *err, const char *format, ...);

/* Records which option is at fault. Call it after error_set, which clears that. Returns false. */
bool error_name_option(struct error *err, const char *option);

/* Like error_name_option, for an option that names a path. Blames the option only if the errno
 * `cause` means that the path is bad, and not that the system lacks a resource or forbids the call.
 */
bool error_name_path_option(struct error *err, const char *option, int cause);
