/* Tells the user what a view lacks, and how to record it. */
#pragma once
#include "cli/profile/profile.h"

/* Each prints a line for each warning: those about one view, and all the others. */
void warnings_print_view(FILE *out, const struct profile *profile, const struct view *view);
void warnings_print_files(FILE *out, const struct profile *profile);
