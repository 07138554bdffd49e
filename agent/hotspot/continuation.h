/* Virtual threads, and the continuations that they run on (JDK 21 and later). `thread` is a
 * JavaThread. All but the first and the last function are signal-safe, and find nothing on older
 * JVMs or if `thread` is 0. */
#pragma once
#include "agent/arch/emulator.h"
#include "agent/hotspot/code.h"
#include "agent/hotspot/heap.h"
#include "agent/hotspot/pause_copies.h"
#include <jni.h>

/* A StackChunk: an object in the heap that holds frames, from `sp` to `end`, as a stack would. */
struct chunk {
    uintptr_t object, sp, end;
};

/* Call this on a Java thread for each class that is prepared. It notes the fields and methods of
 * the few classes that matter here. Looking those up through JNI would initialise the classes. */
void continuation_inspect_class(jclass type, const struct method_handle *methods, int count);

/* Reads the id and name of the virtual thread that the carrier has mounted. out->id must start as
 * 0, and stays 0 if there is none or a collection gets in the way. */
void continuation_read_mounted(uintptr_t thread, struct virtual_thread *out);

/* As continuation_read_mounted, outside a stack walk. It calls fault_guard_install itself, but only
 * if a virtual thread is mounted. */
void continuation_read_current(uintptr_t thread, struct virtual_thread *out);

/* Reads the id and name of a Thread that `heap` has found. */
void continuation_read_identity(struct heap_reader *heap, uintptr_t thread,
                                struct virtual_thread *out);

/* Whether the blob holds the stubs that thaw frames (copy them from the heap to the stack). The
 * oldest thawed frame returns into those. */
bool continuation_is_stub(const struct blob *blob);

/* Whether a Method is Continuation.doYield; or Continuation.enter, which is the oldest frame of
 * every continuation. */
bool continuation_is_yield(uintptr_t method);
bool continuation_is_root(uintptr_t method);
uintptr_t continuation_root_method(void);

/* The Method of Continuation.enterSpecial, through which a carrier enters a continuation; and
 * whether pc is in that method. */
uintptr_t continuation_entry_method(void);
bool continuation_is_entry(uintptr_t pc);

/* Finds the carrier's frame of enterSpecial. Returns false if there is none, with an sp of 0 in
 * *entry; or if continuations are nested, with the newest such frame. `scratch` is overwritten. */
bool continuation_entry(uintptr_t thread, struct emulator *scratch, struct position *entry);

/* One attempt to read a carrier's chunks: in the heap or, during a pause, in their copies. To read
 * those of a continuation that is not mounted, set only `continuation` and `heap`. */
struct continuation_reader {
    uintptr_t thread, continuation;
    struct heap_reader heap;
    const struct pause_copy *copy;
    unsigned version;
};

/* As heap_begin and heap_is_valid. */
bool continuation_begin_reading(struct continuation_reader *reader, uintptr_t thread);
bool continuation_is_reading_valid(struct continuation_reader *reader);

/* The newest chunk of the mounted continuation, and the next older one. `object` is 0 after the
 * last, and HEAP_UNKNOWN if the chunk cannot be read. */
struct chunk continuation_first_chunk(struct continuation_reader *reader);
struct chunk continuation_next_chunk(struct continuation_reader *reader, struct chunk chunk);

/* Prefetches the newest frames of the Continuation objects, and overwrites the array. */
void continuation_prefetch(struct heap_reader *heap, uintptr_t *continuations, unsigned count);

/* Whether an unmounted continuation holds the object's monitor by its lock stack (JDK 24 and
 * later).
 */
bool continuation_has_on_lock_stack(struct heap_reader heap, uintptr_t continuation,
                                    uintptr_t object);

/* Makes the copies of pause_copies.h, under the conditions of pause_copies_begin. */
void continuation_copy_before_pause(void);
