/* The timed calls that are waiting for their methods' monitors, by Java thread id, since a virtual
 * thread can resume on another carrier. Any thread, never a signal handler. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/* Sets how many bytes the table may take. With 0, it forgets all waits and takes no more. */
void waiting_calls_allow(size_t bytes);

/* The calling thread begins to wait for the monitor of the method with that number. */
void waiting_calls_begin(int64_t thread, uint32_t number);

/* The calling thread has got a monitor. If its wait is in the table, that goes into the call which
 * it is about to enter. */
void waiting_calls_end(int64_t thread);

size_t waiting_calls_memory(void);
