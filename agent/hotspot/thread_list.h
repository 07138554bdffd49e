/* HotSpot's own list of its JavaThreads. Unlike JVMTI's, it has the hidden threads too, and reading
 * it waits for no safepoint. */
#pragma once
#include "common/buffer.h"

/* Whether this JVM says where the list is. */
bool thread_list_is_known(void);

/* Any thread, never a signal handler. Fills *copy with the address of each JavaThread, as a
 * uintptr_t. Any of those may be freed at any moment. Returns false if the list changed meanwhile,
 * or when out of memory. */
bool thread_list_copy(struct buffer *copy);
