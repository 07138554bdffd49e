/* A change of a class discards compiled code: all that depends on it, and the first time all there
 * is. These are the cases in which HotSpot would not compile it as before. On a Java thread. */
#pragma once
#include "agent/model/frame.h"
#include <stdbool.h>

/* Before each change, one thread at a time. HotSpot gives up optimising a method whose code it has
 * discarded 400 times, so this raises that limit. */
void recompilation_raise_limit(void);

/* Whether a frame of the method would stay in the interpreter once its code is discarded. JDK 8
 * does that where its optimising compiler has failed on a loop. */
bool recompilation_is_denied(struct method_handle method);

/* Whether the calls of the helper may vanish from running loops. They can be the only way out of
 * one, and JDK 8's optimising compiler fails on a loop without any. */
bool recompilation_survives_empty_loops(void);
