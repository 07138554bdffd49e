/* What the agent cannot see, where that bears on the selected view. */
#pragma once
#include "cli/profile/profile.h"

/* Writes a row of the totals for each such limit; nothing for other profilers' files. */
void omissions_write(FILE *out, const struct profile *profile, bool is_row);
