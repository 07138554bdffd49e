/* Times the waits of Java threads inside the JVM: allocation stalls, and waits for a class that
 * another thread initialises. It hooks libjvm's imports of the functions in which they block. A
 * long wait is recorded in parts, since it may never end.
 *
 * A sample's number is its enum vm_wait, with STALL_GOES_ON in all parts but the first. For a
 * class, its text is the class's name, a line break, and the initialising thread's name.
 *
 * The writer thread only. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

enum { STALL_GOES_ON = 0x100 };

/* Returns whether the hooks are on. */
bool stalls_set(bool is_on);

/* Queues parts of the waits that began before the hooks were set, whose ends nothing announces. */
void stalls_poll(void);

/* Queues what has passed of all long waits. */
void stalls_catch_up(void);

size_t stalls_memory(void);
