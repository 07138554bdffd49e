/* How long the JVM's threads take to reach a safepoint. Any thread, never a signal handler. */
#pragma once
#include <stdbool.h>

/* Whether a safepoint, with a walk of every stack, is sure to be short. */
bool safepoints_are_quick(void);
