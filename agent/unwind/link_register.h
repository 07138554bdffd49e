/* Of a blocked thread, the kernel shows only pc and sp. On a processor with a link register, that
 * leaves a leaf function without its return address. Signal-safe. */
#pragma once
#include "agent/symbols/modules.h"

/* The return address of the leaf function that starts at `leaf`, whose caller has this sp; or 0.
 * If the caller has several calls of the leaf, it is that of the first. `stack_top` is as for
 * unwind_rule_for. */
uintptr_t link_register_recover(uintptr_t leaf, uintptr_t caller_sp, void *stack_top);
