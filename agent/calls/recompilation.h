/* Changing a class discards compiled code: all that depends on the class and, the first time, all
 * code. This deals with the cases in which HotSpot would not compile that code again. On a Java
 * thread. */
#pragma once
#include "agent/model/frame.h"
#include <stdbool.h>

/* Call it before each change, from at most two threads at a time. HotSpot stops optimising a method
 * whose code it has discarded 400 times, so this raises that limit to make up for the change. */
void recompilation_raise_limit(void);

/* Whether a frame of the method would stay in the interpreter once its code is discarded. JDK 8
 * does that where its optimising compiler has failed on a loop. */
bool recompilation_is_denied(struct method_handle method);

/* Whether it is safe to empty the helper's methods under running loops. The helper's call can be a
 * loop's only exit, by an exception, and JDK 8's optimising compiler fails on a loop with no
 * exit. */
bool recompilation_survives_empty_loops(void);
