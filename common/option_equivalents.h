/* What to use instead of the flags, actions and options of async-profiler and of jcmd's JFR
 * commands. Look a word up only once it has turned out to be none of ours. */
#pragma once
#include "common/error.h"

/* If one of those tools has that name, sets *err to a line with our equivalent and returns true.
 * `value` is what followed a '=', or NULL. */
bool option_equivalents_explain(const char *name, const char *value, struct error *err);
