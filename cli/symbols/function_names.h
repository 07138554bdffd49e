/* Names the functions that a recording knows only by their place in a stripped library. It reads
 * only the symbol tables of debug files, each once in the life of the process, so that `top` and
 * `push` do not pay again for every update. */
#pragma once
#include "cli/profile/profile.h"

/* If the symbol is a stripped function, writes a better name to `out` and returns true: that from a
 * debug file, or else for a wait that of its system call, as in sys_futex. */
bool function_names_find(const struct symbol *symbol, char *out, size_t size);

/* For a comparison, whose sides must name a function alike. If debug files have named the functions
 * of one build of a library, and the profile also has unnamed ones from elsewhere, stops naming
 * that library's and returns true. The profile must then be read again. */
bool function_names_withhold_uneven(const struct profile *profile);
