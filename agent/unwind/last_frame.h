/* The innermost Java frame of a thread that has called into the JVM. It takes no walker, and costs
 * the same however deep the stack is. Signal-safe. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* `thread` is the caller's JavaThread, in a JVMTI callback. Gives the Method, which may be inlined,
 * and its bytecode index. While a synchronized method takes its monitor, that index is 0 in the
 * interpreter and -1 in compiled code. Returns false for a native method, or if there is none. */
bool last_frame_read(uintptr_t thread, uintptr_t *method, int *bci);
