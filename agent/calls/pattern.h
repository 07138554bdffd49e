/* The globs of the `calls` option. Each is matched against pkg.Class.method, or names a class. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Whether any method of the class, as in java/util/HashMap, could match. */
bool pattern_may_match(const char *globs, const char *holder);

/* A bit for each glob that matches. Those from the 64th on share the last. */
uint64_t pattern_match(const char *globs, const char *holder, const char *method);

/* Calls `take` with each glob whose bit is not set. */
void pattern_list_others(const char *globs, uint64_t bits, void (*take)(const char *glob));
