/* Reads a Method's bytecode as HotSpot holds it in memory. Signal-safe, and safe for any address.
 */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Whether the method has an instruction that calls another. If it has none, nothing can be inlined
 * in it. In doubt, as with a debugger's breakpoint in the code, the answer is true. */
bool method_calls_any(uintptr_t method);
