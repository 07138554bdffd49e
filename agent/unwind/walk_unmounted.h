/* Walks the stack of a virtual thread that has no carrier. All its frames are in the heap. Call
 * fault_guard_install first. */
#pragma once
#include "agent/hotspot/heap.h"
#include "agent/unwind/walk.h"

/* `thread` is a VirtualThread that `heap` has found. Returns false if it is mounted, or was for a
 * part of the walk. The result has the thread's id and name, and counts only if heap_is_valid
 * afterwards. Its root is Continuation.enter, which is all that a thread has before it first runs.
 */
bool walk_unmounted(struct walker *walker, struct heap_reader *heap, uintptr_t thread,
                    struct walk_result *result);
