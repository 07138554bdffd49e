/* Shows on a terminal how far a long conversion has come. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* From here to progress_end, progress is shown on standard error if that is a terminal, after the
 * first half second. Nothing else may be written there meanwhile. */
void progress_start(void);
void progress_end(void);

/* Begins part number `part` of a task with `part_count` equal parts. `verb` must be a literal. */
void progress_begin(const char *verb, size_t part, size_t part_count);

/* Cheap enough to call for each event or stack. */
void progress_step(uint64_t done, uint64_t total);
