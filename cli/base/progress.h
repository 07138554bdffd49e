/* Shows on a terminal how far a long conversion has come. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* From here to progress_end, it is shown once half a second has passed, if standard error is a
 * terminal. Nothing else may be written there meanwhile. */
void progress_start(void);
void progress_end(void);

/* Begins one of the equal parts of a task. `verb` must be a literal. */
void progress_begin(const char *verb, size_t part, size_t part_count);

/* Cheap enough to call for each event or stack. */
void progress_step(uint64_t done, uint64_t total);
