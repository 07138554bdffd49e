/* Copies of what the heap holds of the mounted virtual threads, for use during a GC pause, when the
 * heap cannot be read. A carrier can be sampled then: it runs native code, or is blocked. It can
 * neither mount another thread nor change its stack chunks until the pause is over. */
#pragma once
#include "agent/model/sample.h"

enum { PAUSE_COPIES_CARRIERS = 512 };

/* A copy of a stack chunk's frames. The next older one follows it in memory. */
struct chunk_copy {
    uintptr_t size; /* Of `words`, in bytes; 0 after the last chunk. */
    uintptr_t words[];
};

struct pause_copy {
    struct virtual_thread mounted;
    const struct chunk_copy *chunks; /* NULL if there was no room. */
};

/* Signal-safe. Asks for copies of this carrier, a JavaThread, in the pauses to come. The request
 * lapses unless it is repeated now and then. */
void pause_copies_want(uintptr_t thread);

/* Signal-safe. Returns the carrier's copy, or NULL. The copy may be overwritten at any time, so its
 * chunks must be read through safe_fetch.h. What was read is right if pause_copies_are_valid then
 * holds for *version. */
const struct pause_copy *pause_copies_find(uintptr_t thread, unsigned *version);
bool pause_copies_are_valid(unsigned version);

/* The rest are for the VM thread, with the world stopped. */

/* Before the collector moves anything, while the thread table exists. Calls `fill` for each wanted
 * carrier, with a copy that is all zeros. */
void pause_copies_begin(void (*fill)(uintptr_t thread, struct pause_copy *copy));

/* For `fill`. Appends a copy of `size` bytes, a multiple of a word, right after the previous one.
 * Returns NULL if there is no room. */
const struct chunk_copy *pause_copies_add_chunk(uintptr_t from, size_t size);

/* At the end of each pause. */
void pause_copies_end(void);
