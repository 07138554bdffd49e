/* Creates a descriptor table that is separate from the application's. */
#pragma once

/* Call this on a new thread. Runs run(argument) with a new table, in which only descriptors 0 to 2
 * are open, and cannot be read or written. Before Linux 5.9, `run` gets yet another thread and this
 * returns 0 at once. Returns an errno on failure. */
int descriptor_table_run_private(void *(*run)(void *), void *argument);
