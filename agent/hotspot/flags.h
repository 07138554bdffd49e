/* The JVM's -XX flags, by name. Any thread, once layout_load has read the rows for flags. Each call
 * searches all flags, so none belongs in a signal handler or on a fast path. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* Whether the flags are where the layout says. If not, the rest would crash. This causes no fault,
 * so it works before the JVM has its signal handlers. */
bool flags_are_readable(void);

/* The address of the flag's value, or NULL if this JVM has no such flag. */
void *flags_address(const char *name);

/* Whether the flag exists, and neither the user nor the JVM's ergonomics has set it. */
bool flags_is_default(const char *name);

/* For a flag that this JVM lacks, these return false, SIZE_MAX and "". */
bool flags_is_on(const char *name);
size_t flags_size(const char *name);
const char *flags_text(const char *name); /* Also "" if the flag is not set. */
