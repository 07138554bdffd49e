/* Writes the agent's lines to the application's standard error. A separate thread does the writing,
 * since it can block for ever. Any thread, never a signal handler. */
#pragma once
#include <stdbool.h>

/* Call when the library is loaded. Remembers which file standard error is. */
void standard_error_note(void);

/* While muted, lines are dropped. */
void standard_error_mute(bool is_muted);

/* Returns once the line is written, or the writing has been blocked for a second. */
void standard_error_print(const char *line);
