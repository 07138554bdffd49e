/* Reads a Method's bytecode as HotSpot holds it in memory. Signal-safe, and safe for any address.
 */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether the instructions are read with the sizes, and the calls, that they have in `code`. That
 * is the method's bytecode as JVMTI gives it. */
bool method_code_agrees(uintptr_t method, const uint8_t *code, size_t size);

/* Whether the method has an instruction that calls another. If it has none, nothing can be inlined
 * in it. In doubt, as with a debugger's breakpoint in the code, the answer is true. */
bool method_code_has_call(uintptr_t method);

/* Whether the instruction at the bytecode index is a call, or one of the `if` family. */
bool method_code_is_call(uintptr_t method, int bci);
bool method_code_is_conditional(uintptr_t method, int bci);

/* Whether the instruction at the bytecode index lies in a loop. In doubt, the answer is true. */
bool method_code_is_in_loop(uintptr_t method, int bci);

/* Whether the instruction at the bytecode index lies in a synchronized block, or enters one. */
bool method_code_is_in_synchronized(uintptr_t method, int bci);

/* The number in the mark of a synchronized method that is timed (bytecode/timing.h), or -1. */
int32_t method_code_timed_number(uintptr_t method);

/* Whether neither instruction can lead to the other without going round a loop that holds both, as
 * in the two arms of an `if`. In doubt, the answer is false. */
bool method_code_are_exclusive(uintptr_t method, int first, int second);

/* Whether `branch` is an `if` that can skip the later instruction at `bci`, which is in no loop. In
 * doubt, the answer is false. */
bool method_code_can_skip(uintptr_t method, int branch, int bci);
