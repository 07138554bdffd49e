/* From JDK 17 on, C2 can give a default position to each instruction that has none of its own, and
 * many that had one lose it to the default. That happens once it has inlined a call late, as it
 * does for boxing: the default is that call's position, and is never cleared again
 * (CallGenerator::do_late_inline_helper). Signal-safe. */
#pragma once
#include "agent/hotspot/code.h"

/* Whether the position of the instruction that holds pc seems to be such a default. */
bool default_position_is_at(const struct blob *blob, uintptr_t pc);
