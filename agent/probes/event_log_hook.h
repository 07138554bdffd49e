/* Hears what HotSpot writes to its logs of recent events (hotspot/event_log.h), through its import
 * of vsnprintf. That tells of VM operations, which go to safepoint_log.h, and of deoptimisations. A
 * deoptimisation's sample has its reason and its action as the text, with a line break between. */
#pragma once
#include <stdbool.h>

/* The writer thread. Returns whether the hook is on, and the JVM writes those logs. */
bool event_log_hook_set(bool is_on);
