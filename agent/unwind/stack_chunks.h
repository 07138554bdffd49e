/* Reads the frames that a virtual thread has in stack chunks, in the heap. After a
 * yield, the JVM copies them back to the stack only as they are returned to. Signal-safe. */
#pragma once
#include "agent/hotspot/continuation.h"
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

/* One attempt at the same, which the caller checks. On failure, the frames so far stay. */
bool stack_chunks_add_all(struct java_frames *java, struct continuation_reader *source,
                          unsigned depth);

enum { FRAME_SIZES = 1024, SIGNATURE_TOP_FRAMES = 32 };

/* A cache, which starts as zeros. The JVM reuses the addresses of code, so zero it now and then. */
struct frame_sizes {
    struct frame_size {
        uintptr_t pc, size;
    } of[FRAME_SIZES];
};

struct stack_signature {
    uint64_t hash;          /* A hash of the places at which the frames resume. */
    uint64_t top;           /* The same for the newest SIGNATURE_TOP_FRAMES. */
    uintptr_t newest, size; /* The frames in the newest chunk that has any. */
};

/* Tells stacks apart by their newest `most_frames` physical frames, many times faster than a walk.
 * Collections do not change the hash. `cache` may be NULL. */
struct stack_signature stack_chunks_signature(struct continuation_reader *source,
                                              struct frame_sizes *cache, uint32_t most_frames);
