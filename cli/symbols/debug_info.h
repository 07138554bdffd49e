/* Uses debug files to give native frames their source files, lines and inlined functions, and to
 * name stripped functions. */
#pragma once
#include "cli/profile/profile.h"

enum { DEBUG_MAX_FRAMES = 32 };

/* `folder` is searched before the system's, and may be NULL. Returns NULL when out of memory. */
struct debug_info *debug_info_new(const char *folder);
void debug_info_free(struct debug_info *debug);

/* Adds the frames for an address in the symbol's library to the profile, and stores their numbers
 * in `frames`, innermost first. Needs profile->debug. Returns how many, or 0 if no file has the
 * library's build id. */
size_t debug_info_frames(struct profile *profile, const struct symbol *symbol, enum frame_type type,
                         uint32_t address, uint32_t frames[DEBUG_MAX_FRAMES]);

/* Prints a line that names the libraries for which no lines were found, if there are any. */
void debug_info_print_missing(FILE *out, const struct profile *profile);
