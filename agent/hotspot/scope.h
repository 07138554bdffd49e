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

/* The code around pc that one record describes: from the record before it, or the code's start, up
 * to its own address. The range after the last record has no scope. */
struct scope_range {
    uintptr_t start, end;
};
struct scope_range scope_range(const struct blob *blob, uintptr_t pc);

/* A compiled method's records, in the order of their addresses. A record describes the code up to
 * its pc. Its scope is a value for `next` above, or 0 in the sentinels at both ends. */
struct scope_records {
    uintptr_t first, code;
    unsigned count;
};
struct scope_record {
    uintptr_t pc;
    uint32_t scope;
};
struct scope_records scope_records(const struct blob *blob);
struct scope_record scope_record(const struct scope_records *records, unsigned index);

/* The index of the record for the instruction that holds pc; the count if there is none. */
unsigned scope_record_index(const struct blob *blob, uintptr_t pc);

/* Whether there is debug information for exactly this pc, as for each call and safepoint. The JVM
 * itself can then walk the frame, so the frame is complete. */
bool scope_is_recorded(const struct blob *blob, uintptr_t pc);

/* Whether a compiled method has debug information for more than `count` pcs. */
bool scope_has_more_records(const struct blob *blob, uint32_t count);

/* Gives a Method and its bytecode index, innermost first. Returns false after the last. */
bool scope_next(struct scope *scope, uintptr_t *method, int *bci);

/* How many methods are left to read. */
unsigned scope_depth(struct scope scope);
