/* Tells threads that are started for one task from loops. Their stacks can be the same, but such
 * threads are seen to end. */
#pragma once
#include "cli/analysis/analysis.h"

/* Corrects the purpose of the waits at sites where several short threads have waited. Returns false
 * when out of memory. */
bool short_threads_mark_work(struct analysis *analysis);
