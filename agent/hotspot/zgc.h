/* Reads what generational ZGC knows of an object: whether it is marked, and where it has moved to.
 * Nothing is written. An object is identified by its offset in the heap. Any thread. */
#pragma once
#include "agent/hotspot/zgc_forwarding.h"

enum zgc_generation { ZGC_YOUNG, ZGC_OLD, ZGC_GENERATIONS };

/* A generation's latest GC cycle. It changes only in pauses. Each old cycle begins in the same
 * pause as a young one. */
struct zgc_cycle {
    uint32_t number;
    bool is_marking; /* From the cycle's first pause until the one in which relocation starts. */
};

struct zgc_page {
    enum zgc_generation generation;
    bool is_new; /* Allocated during the latest cycle, which neither marks nor moves its objects. */
};

/* Whether the collector is generational ZGC. The JVM must be initialised. */
bool zgc_is_in_use(void);

/* For heap_load, which must come before the rest. */
void zgc_load(void);

/* Whether the collector's structures are as expected. If not, only the next two may be called. */
bool zgc_is_known(void);

/* Signal-safe. The colour of references that are up to date. It changes when a relocation starts.
 */
uintptr_t zgc_colour(void);

/* Signal-safe. The present address of the object that a stored reference leads to: 0 for null, or
 * ZGC_UNKNOWN. It is right only if zgc_colour is still `colour` afterwards. *is_pending starts as
 * false, and is set as in struct zgc_location. */
uintptr_t zgc_resolve(uintptr_t reference, uintptr_t colour, bool *is_pending);

struct zgc_cycle zgc_cycle(enum zgc_generation generation);

/* The heap offset of an address that was read from a JNI local reference. */
uintptr_t zgc_offset(uintptr_t address);

/* Returns false if no page is there, or none that we can read. */
bool zgc_read_page(uintptr_t offset, struct zgc_page *page);

/* Only in a pause, while the generation is marking. The marks are complete in the pause that ends
 * the marking, and can be gone in any later one. */
bool zgc_is_marked(enum zgc_generation generation, uintptr_t offset);

/* Only in the pause that begins a cycle. Takes the offset that a live object had when the
 * generation's previous relocation started, and returns its offset now, or ZGC_UNKNOWN. */
uintptr_t zgc_forward(enum zgc_generation generation, uintptr_t offset);
