/* Gives native frames their files, lines and inlined functions, and stripped ones their names. */
#pragma once
#include "cli/profile/profile.h"

enum { DEBUG_MOST_FRAMES = 32 };

/* `folder` is searched before the system's, and may be NULL. Returns NULL when out of memory. */
struct debug *debug_new(const char *folder);
void debug_free(struct debug *debug);

/* Adds the frames at an address in the symbol's library, innermost first, by profile->debug.
 * Returns how many; 0 if no file with the library's build id says anything of it. */
size_t debug_frames(struct profile *profile, const struct symbol *symbol, enum frame_type type,
                    uint32_t address, uint32_t frames[DEBUG_MOST_FRAMES]);

/* Prints a line that names the libraries for which no lines were found, if there are any. */
void debug_print_lacking(FILE *out, const struct profile *profile);
