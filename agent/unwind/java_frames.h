/* Turns physical Java frames into the Java methods that they hold. Signal-safe.
 *
 * AsyncGetCallTrace is asked once about each call site. Its answer counts if it fits the physical
 * frames; where it refuses or does not fit, the frames are decoded from the JVM's structures. */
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

/* `memory` is java_frames_size(capacity) bytes of zeros, which serve one walk at a time. */
struct java_frames *java_frames_begin(void *memory, struct frames *frames);

/* Adds the methods of a compiled frame, if that site has been named before. `pc` is inside the
 * instruction, here and below. */
bool java_frames_add_known(struct java_frames *naming, const struct blob *blob, struct position at);

/* These leave room for the methods, which java_frames_finish fills in. */
void java_frames_add_compiled(struct java_frames *naming, const struct blob *blob,
                              struct position at);
void java_frames_add_interpreted(struct java_frames *naming, struct position at, uintptr_t method,
                                 int bci);

/* A method whose frame is being built or removed, which AsyncGetCallTrace cannot see. */
void java_frames_add_partial(struct java_frames *naming, enum frame_kind kind, uintptr_t method);

/* How many frames there are, and after java_frames_lose_track a way back to an earlier count. */
unsigned java_frames_count(const struct java_frames *naming);
void java_frames_rewind(struct java_frames *naming, unsigned count);

/* AsyncGetCallTrace cannot follow the walk past this point. */
void java_frames_lose_track(struct java_frames *naming);

/* Returns the Health counter of the way that the frames were named. `context` is NULL, or that of
 * the calling thread, whose JavaThread is `thread`. */
enum health_field java_frames_finish(struct java_frames *naming, uintptr_t thread,
                                     const ucontext_t *context);

/* Whether a method turned up that the writer may not have seen, and that can be unloaded. It
 * should look soon. */
bool java_frames_has_news(const struct java_frames *naming);

/* Any thread. Makes every method news again, because the writer has dropped its names. */
void java_frames_forget(void);
