/* Adds a synchronized method's wait for its own monitor to the time of its call. The JVM takes the
 * monitor before the method's first instruction, so no added code can see that wait. JVMTI's events
 * for contended monitors can, and a call that does not wait pays nothing for them. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* On a Java thread, one at a time. monitor_waits_prepare comes first, and returns false if the JVM
 * has no such events. */
bool monitor_waits_prepare(void);

/* Follows the waits from now on, in at most `allowance` bytes; or with 0, forgets them all. */
void monitor_waits_switch(size_t allowance);
