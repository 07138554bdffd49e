/* What emulation needs to know of a C library without unwind tables, such as musl: which of its
 * frames and functions never return. Signal-safe. */
#pragma once
#include "agent/unwind/unwind_rule.h"

/* RULE_ROOT, RULE_SIGNAL or RULE_NONE, for the instruction that holds pc. */
enum rule_kind bare_frames_classify(uintptr_t pc);

/* Whether a function is known never to return. A call of it may be followed by another function. */
bool bare_frames_never_returns(uintptr_t function);
