/* Finds the descriptor that a virtual thread waits for. The JDK parks such a thread in
 * sun.nio.ch.Poller, which has a map from descriptors to threads. This reads as heap.h does. Call
 * fault_guard_install first. */
#pragma once
#include "agent/hotspot/heap.h"

/* The JDK closes no descriptor while it is registered, so until then its number means one file. */
struct registration {
    int fd;
    /* The map's node, which each wait has its own of; or 0 if the thread is not registered. */
    uintptr_t node;
};

/* `frames` and `size` are the thread's newest frames. `*offset` says where in those to look first,
 * and gets where the descriptor was. That is the same for all threads in one stack. */
struct registration nio_poller_find(const struct heap_reader *heap, uintptr_t thread,
                                    uintptr_t frames, size_t size, uint16_t *offset);
