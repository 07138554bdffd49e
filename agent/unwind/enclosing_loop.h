/* Finds the inlined method whose loop an instruction is in, in C2's code without positions. Such
 * code still has the exact position of each loop's safepoint poll. Signal-safe. */
#pragma once
#include "agent/unwind/attribution.h"

/* For a thread that a timer interrupted at `pc`. Returns an address for scope_at: the instruction
 * is of that scope's innermost method, or of one inlined in it. Returns 0 if no loop is found. */
uintptr_t enclosing_loop_find(struct attribution_cache *cache, const struct blob *blob,
                              uintptr_t pc);
