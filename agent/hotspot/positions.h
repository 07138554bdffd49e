/* Which compiled code has positions: records of the method and bytecode that each instruction comes
 * from. Without the flag DebugNonSafepoints, the compilers record them only at safepoints, which
 * include the calls of Java methods. */
#pragma once
#include "agent/hotspot/code.h"

/* Once, when the layout has been read. Turns the flag on, unless the user has set it. */
void positions_turn_on(void);

/* Signal-safe. Whether the position is unknown of the instruction that holds `pc`, because the code
 * was compiled without the flag. For a caller's frame, pass the call instruction's last byte. */
bool positions_is_unknown(const struct blob *blob, uintptr_t pc);
