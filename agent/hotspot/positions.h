/* Which compiled code has positions: records of the method and bytecode that each instruction comes
 * from. Without the flag DebugNonSafepoints, the compilers record them only at safepoints, which
 * include the calls of Java methods. */
#pragma once
#include "agent/hotspot/code.h"
#include <stddef.h>

enum { POSITIONS_MAX_MISSES = 1024 };

/* Once, when the layout has been read. Turns the flag on, unless the user has set it. */
void positions_turn_on(void);

/* Signal-safe. Whether the position is unknown of the instruction that holds `pc`, because the code
 * was compiled without the flag. For a caller's frame, pass the call instruction's last byte. */
bool positions_is_unknown(const struct blob *blob, uintptr_t pc);

/* Signal-safe. Whether C2 keeps a safepoint poll, and so a position, in loops over an int too. */
bool positions_has_polls_in_all_loops(void);

/* Signal-safe. Notes a miss: a sample in that code whose position was unknown. */
void positions_note_miss(const struct blob *blob);

/* Any thread. Whether there are misses to take. */
bool positions_has_misses(void);

/* For one thread. Gives an address in the code of each miss since the last call, and returns their
 * number. These are hints: the oldest may be lost, and the code may be gone. */
size_t positions_take_misses(uintptr_t addresses[POSITIONS_MAX_MISSES]);
