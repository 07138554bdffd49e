/* Reads collapsed stacks: `root;caller;leaf 17`. They do not say what their counts measure, so they
 * go into whichever view is selected, as samples with no weight. */
#pragma once
#include "cli/input/import.h"

/* Judges by the first IMPORT_START_BYTES, or by the whole of a shorter file. */
bool collapsed_reader_accepts(const uint8_t *start, size_t count);

bool collapsed_reader_read(const struct import *import);
