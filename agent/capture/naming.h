/* Turns physical Java frames into the Java methods that they hold. Signal-safe.
 *
 * AsyncGetCallTrace is asked once about each call site. Its answer counts if it fits the physical
 * frames; where it refuses or does not fit, the frames are decoded from the JVM's structures. */
#pragma once
#include "agent/capture/arch/arch.h"
#include "agent/capture/sample.h"
#include "agent/hotspot/code.h"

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

struct naming;

size_t naming_size(unsigned capacity);

/* `memory` is naming_size(capacity) bytes of zeros, which serve one walk at a time. */
struct naming *naming_begin(void *memory, struct frames *frames);

/* Adds the methods of a compiled frame, if that site has been named before. `pc` is inside the
 * instruction, here and below. */
bool naming_add_known(struct naming *naming, const struct blob *blob, struct position at);

/* These leave room for the methods, which naming_finish fills in. */
void naming_add_compiled(struct naming *naming, const struct blob *blob, struct position at);
void naming_add_interpreted(struct naming *naming, struct position at, uintptr_t method, int bci);

/* A method whose frame is being built or removed, which AsyncGetCallTrace cannot see. */
void naming_add_partial(struct naming *naming, enum frame_kind kind, uintptr_t method);

/* How many frames there are, and after naming_lose_track a way back to an earlier count. */
unsigned naming_count(const struct naming *naming);
void naming_rewind(struct naming *naming, unsigned count);

/* AsyncGetCallTrace cannot follow the walk past this point. */
void naming_lose_track(struct naming *naming);

/* Returns the Health counter of the way that the frames were named. `context` is NULL, or that of
 * the calling thread, whose JavaThread is `thread`. */
enum health_field naming_finish(struct naming *naming, uintptr_t thread, const ucontext_t *context);

/* Whether a method turned up that the writer may not have seen, and that can be unloaded. It
 * should look soon. */
bool naming_has_news(const struct naming *naming);

/* Any thread. Makes every method news again, because the writer has dropped its names. */
void naming_forget(void);
