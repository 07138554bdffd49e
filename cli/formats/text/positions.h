/* The note on time in code that was compiled without positions. */
#pragma once
#include "cli/profile/profile.h"

/* Says how much of the profile is marked as "[METHOD or inlined]", and how to avoid that. Writes
 * nothing if none is. With `is_row` it is a row of the totals, and otherwise one line. */
void positions_write_note(FILE *out, const struct profile *profile, bool is_row);
