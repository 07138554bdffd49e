/* Tells the user what a view lacks, and how to record it. */
#pragma once
#include "cli/profile/profile.h"

/* Prints any warnings to standard error. */
void gaps_warn(const struct profile *profile);
