/* Expands physical Java frames into the Java methods that they hold, inlined ones included.
 * Signal-safe.
 *
 * Each walker caches the result for each call site. For a site that is not cached,
 * AsyncGetCallTrace's result is used if it fits the physical frames. Where it fails or does not
 * fit, the frames are decoded from the JVM's debug information. */
#pragma once
#include "agent/arch/arch.h"
#include "agent/hotspot/code.h"
#include "agent/model/sample.h"

/* The most methods in one physical frame. */
enum { MAX_INLINED = 256 };

/* Frames past the capacity are dropped. */
struct frames {
    uint64_t *words;
    unsigned count, capacity;
};

static inline void frames_add(struct frames *frames, uint64_t frame) {
    if (frames->count < frames->capacity)
        frames->words[frames->count++] = frame;
}

struct java_frames;

size_t java_frames_size(unsigned capacity);

/* Starts a walk. `memory` is java_frames_size(capacity) bytes, zeroed before their first use. They
 * hold the cache between walks, and serve one walk at a time. */
struct java_frames *java_frames_begin(void *memory, struct frames *frames);

/* Adds the methods of a compiled frame if its site is in the cache, and otherwise returns false.
 * Here and below, at.pc is an address inside the instruction, not a return address. */
bool java_frames_add_cached(struct java_frames *java, const struct blob *blob, struct position at);

/* These reserve room for the frame's methods, which java_frames_finish fills in. */
void java_frames_add_compiled(struct java_frames *java, const struct blob *blob,
                              struct position at);
void java_frames_add_interpreted(struct java_frames *java, struct position at, uintptr_t method,
                                 int bci);

/* Adds a method whose frame is being built or removed, which AsyncGetCallTrace cannot see. */
void java_frames_add_partial(struct java_frames *java, enum frame_kind kind, uintptr_t method);

/* Adds the methods at a site in compiled code, but for the `skipped` innermost. */
void java_frames_add_outer(struct java_frames *java, const struct blob *blob, uintptr_t pc,
                           unsigned skipped);

/* The number of frames so far, and a way to drop the frames added since. Rewinding is only allowed
 * after java_frames_decode_rest. */
unsigned java_frames_count(const struct java_frames *java);
void java_frames_rewind(struct java_frames *java, unsigned count);

/* Says that AsyncGetCallTrace cannot follow the walk past this point. */
void java_frames_decode_rest(struct java_frames *java);

/* Fills in the reserved frames, and returns the Health counter for the way that this was done.
 * `context` is the signal context of the calling thread, whose JavaThread is `thread`. With a NULL
 * context, AsyncGetCallTrace is not used. */
enum health_field java_frames_finish(struct java_frames *java, uintptr_t thread,
                                     const ucontext_t *context);

/* Whether the walk met a method that can be unloaded, and that the writer may not have seen. The
 * writer should then be woken, to read the method's name in time. */
bool java_frames_has_new_method(const struct java_frames *java);

/* Any thread. Empties every walker's cache, and makes every method count as new again. Call it when
 * the writer has dropped its names. */
void java_frames_forget(void);
