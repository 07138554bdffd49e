/* The threads that a safepoint waits for. One that runs is caught by its own CPU samples
 * (capture/capture.c). This finds the others from outside: those that lack a CPU inside the JVM, or
 * are in a page fault. The writer thread only. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Whether any Java thread is in a state that a safepoint has to wait for. */
bool late_threads_exist(void);

/* Queues a sample of each thread that has been late since the last call, for its time off the CPU.
 */
void late_threads_poll(int64_t time);
