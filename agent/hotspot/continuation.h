/* Virtual threads, and the continuations under them (JDK 21 and later). All but
 * continuation_learn is signal-safe, and finds nothing on older JVMs or for a `thread` of 0. */
#pragma once
#include "agent/arch/emulator.h"
#include "agent/hotspot/code.h"
#include "agent/model/sample.h"
#include <jni.h>

/* Frames in the heap, laid out as on a stack. */
struct chunk {
    uintptr_t object, sp, end;
};

/* For each class that is prepared. Notes the fields and methods of the few that matter here; asking
 * for them by name would initialise them. */
void continuation_learn(jclass type, const struct method_handle *methods, int count);

void continuation_read_mounted(uintptr_t thread, struct virtual_thread *out);

/* The same outside a walk. It calls fault_guard_install, but only on a thread that carries one. */
void continuation_read_own(uintptr_t thread, struct virtual_thread *out);

/* Whether this is the code that thaws frames, to which the oldest thawed frame returns. */
bool continuation_is_stub(const struct blob *blob);

/* Continuation.doYield, and Continuation.enter, the oldest frame of every continuation. */
bool continuation_is_yield(uintptr_t method);
bool continuation_is_root(uintptr_t method);

/* Continuation.enterSpecial, through which a carrier enters a continuation, and whether pc is in
 * it. */
uintptr_t continuation_entry_method(void);
bool continuation_is_entry(uintptr_t pc);

/* The frame through which the carrier entered the continuation. False if there is none, or more
 * than one; *entry then has the newest, or an sp of 0. `scratch` is overwritten. */
bool continuation_entry(uintptr_t thread, struct emulator *scratch, struct position *entry);

/* The newest chunk of the mounted continuation, and the next older. Their `object` is as
 * heap_field gives it. */
struct chunk continuation_first_chunk(uintptr_t thread);
struct chunk continuation_next_chunk(struct chunk chunk);
