/* Gives native frames their files, lines and inlined functions, and stripped ones their names. */
#pragma once
#include "cli/profile/profile.h"

enum { DEBUG_MAX_FRAMES = 32 };

/* `folder` is searched before the system's, and may be NULL. Returns NULL when out of memory. */
struct debug_info *debug_info_new(const char *folder);
void debug_info_free(struct debug_info *debug);

/* Adds the frames at an address in the symbol's library, innermost first, by profile->debug.
 * Returns how many; 0 if no file with the library's build id says anything of it. */
size_t debug_info_frames(struct profile *profile, const struct symbol *symbol, enum frame_type type,
                         uint32_t address, uint32_t frames[DEBUG_MAX_FRAMES]);

/* Prints a line that names the libraries for which no lines were found, if there are any. */
void debug_info_print_missing(FILE *out, const struct profile *profile);
