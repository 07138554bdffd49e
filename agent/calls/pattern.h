/* Matches the globs of the `calls` option, which are joined by '+'. Each is matched against
 * pkg.Class.method, or is the name of a class. Any thread. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Whether any method of the class, as in java/util/HashMap, could match. */
bool pattern_may_match(const char *globs, const char *holder);

/* Returns a bit for each glob that matches. The globs from the 64th on share the last bit. */
uint64_t pattern_match(const char *globs, const char *holder, const char *method);

/* Calls `take` with each glob whose bit is not set. */
void pattern_list_unmatched(const char *globs, uint64_t bits, void (*take)(const char *glob));
