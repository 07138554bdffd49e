/* Writes the agent's lines to the application's standard error, from a thread that may be left
 * waiting there. Any thread, never a signal handler. */
#pragma once
#include <stdbool.h>

/* When the library is loaded. Notes which file that is. */
void standard_error_note(void);

/* While it is muted, lines are dropped. */
void standard_error_mute(bool is_muted);

/* Returns once the line is written, or the writing has been held up for a second. */
void standard_error_print(const char *line);
