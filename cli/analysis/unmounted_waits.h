/* Tells virtual threads that wait for work from those that serve one request. Each is a task of its
 * scheduler, so their stacks can be alike. */
#pragma once
#include "cli/analysis/analysis.h"

/* Corrects the purpose of the waits of unmounted threads. Returns false when out of memory. */
bool unmounted_waits_decide_purpose(struct analysis *analysis);
