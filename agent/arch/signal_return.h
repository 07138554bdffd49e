/* Recognises the code that a signal handler returns to. Signal-safe. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Whether pc is in that code, or just before it. Always false where arch_read_signal_frame finds
 * such frames. */
bool arch_is_signal_return(uintptr_t pc);
