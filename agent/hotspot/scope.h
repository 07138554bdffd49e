/* A compiled method's debug information: which Java methods, inlined one in another, an
 * instruction belongs to. Signal-safe. */
#pragma once
#include "agent/hotspot/code.h"

struct scope {
    uintptr_t data, metadata;
    uint32_t next; /* 0 once the outermost method has been read. */
};

/* The innermost scope of the instruction that holds `pc`. For a caller's frame, pass an address
 * inside its call instruction. Without debug information, the scope has no methods. */
struct scope scope_at(const struct blob *blob, uintptr_t pc);

/* Whether there is debug information for exactly this pc, as for each call and safepoint. The JVM
 * itself can then walk the frame, so the frame is complete. */
bool scope_is_recorded(const struct blob *blob, uintptr_t pc);

/* Whether a compiled method has debug information for more than `count` pcs. */
bool scope_has_more_records(const struct blob *blob, uint32_t count);

/* Gives a Method and its bytecode index, innermost first. Returns false after the last. */
bool scope_next(struct scope *scope, uintptr_t *method, int *bci);
