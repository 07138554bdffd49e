/* The frames that a mounted virtual thread still has in the heap. After it has yielded, the JVM
 * brings them back to the stack only as they are returned to. Signal-safe. */
#pragma once
#include "agent/capture/naming.h"

/* Adds them all, or at least until there are more than `depth`; or adds none and returns false.
 * If the thread is yielding, which copies its stack to the heap, `yield_pc` is where the yield
 * returns to; else 0. */
bool frozen_add(struct naming *naming, uintptr_t thread, uintptr_t yield_pc, unsigned depth);
