/* Tells the user what a view lacks, and how to record it. */
#pragma once
#include "cli/profile/profile.h"

/* These print one line for each warning: those about one view, and those about the files as a
 * whole. */
void warnings_print_view(FILE *out, const struct profile *profile, const struct view *view);
void warnings_print_files(FILE *out, const struct profile *profile);
