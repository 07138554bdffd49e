/* The frames that a mounted virtual thread still has in the heap. After it has yielded, the JVM
 * brings them back to the stack only as they are returned to. Signal-safe. */
#pragma once
#include "agent/unwind/java_frames.h"

/* A yield under way, which copies the thread's stack to the heap. */
struct yield {
    uintptr_t pc;   /* Where it returns to, or 0 if there is none. */
    unsigned count; /* The frames up to its own. */
};

/* Adds them all, or at least until there are more than `depth`; or adds none and returns false.
 * If the yield has made its copy, that replaces the frames that were read from the stack. */
bool stack_chunks_add(struct java_frames *naming, uintptr_t thread, struct yield yield,
                      unsigned depth);
