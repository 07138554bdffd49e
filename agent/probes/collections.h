/* Follows the collector's pauses, and queues an event for each collection with its cause and the
 * heap before and after. A concurrent cycle begins with its first pause, and is queued when the JVM
 * is next seen with no collection under way. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* A collection's sample has its number, the sum of its pauses as the weight, its cause as the text,
 * and this as its extra. */
struct collection_extra {
    int64_t used_before, used_after; /* In bytes; -1 if unknown. */
    int64_t longest_pause;
    bool is_full;
};

/* The VM thread, within the pause. */
void collections_begin_pause(void);
void collections_end_pause(int64_t start, int64_t end);

/* The same, in the first pause of a cycle. Shenandoah does not count its cycles, so they are queued
 * only while this is called. */
void collections_count_cycle(void);

/* The VM thread. The number of the latest collection. */
uint32_t collections_number(void);

/* Any thread. Shenandoah has freed memory. The last such moment is the end of its cycle. */
void collections_note_freed(void);

/* Any thread, never a signal handler. Queues the concurrent cycle if it has ended. Never blocks. */
void collections_check_cycle(void);
