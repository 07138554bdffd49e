/* Makes a descriptor table that is apart from the application's. */
#pragma once

/* On a new thread. Calls `run` with a new table, in which only the standard streams' numbers are
 * taken, and by nothing that can be read or written. It may do so on yet another thread, and then
 * returns 0 at once. Returns an errno if it cannot be done. */
int descriptors_run_apart(void *(*run)(void *), void *argument);
