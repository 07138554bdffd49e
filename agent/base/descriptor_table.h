/* Creates a descriptor table that is separate from the application's. */
#pragma once

/* For each of the agent's threads. musl's default, 128 kB, is too small. */
enum { AGENT_STACK_SIZE = 1024 * 1024 };

/* Call this on a new thread. Runs run(argument) with a new table, in which only descriptors 0 to 2
 * are open, and cannot be read or written. Without close_range, `run` gets yet another thread and
 * this returns 0 at once. Returns an errno on failure. */
int descriptor_table_run_private(void *(*run)(void *), void *argument);
