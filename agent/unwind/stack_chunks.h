/* Reads the frames that a mounted virtual thread still has in stack chunks, in the heap. After a
 * yield, the JVM copies them back to the stack only as they are returned to. Signal-safe. */
#pragma once
#include "agent/unwind/java_frames.h"

/* A yield under way, which copies the thread's stack to the heap. */
struct yield {
    uintptr_t pc;   /* The yield's return address, or 0 if there is no yield. */
    unsigned count; /* The number of frames up to and including the yield's. */
};

/* Adds the frames of all chunks, or stops once there are more than `depth`. On failure, adds none
 * and returns false. If the yield has copied the stack already, the chunks also replace the frames
 * that the walk has read beneath the yield. */
bool stack_chunks_add(struct java_frames *java, uintptr_t thread, struct yield yield,
                      unsigned depth);
