/* Reads what generational ZGC knows of an object: whether it is marked, and where it has moved to.
 * Nothing is written. An object is named by its offset in the heap. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum zgc_generation { ZGC_YOUNG, ZGC_OLD, ZGC_GENERATIONS };

#define ZGC_UNKNOWN UINTPTR_MAX

/* Changes only in pauses. Each old cycle begins in the same pause as a young one. */
struct zgc_cycle {
    uint32_t number;
    bool is_marking; /* From its first pause until the one in which relocation starts. */
};

struct zgc_page {
    enum zgc_generation generation;
    bool is_new; /* Its generation's latest cycle neither marks nor moves what it holds. */
};

/* Once the JVM is initialised. */
bool zgc_is_in_use(void);

/* Before the rest. Returns false if the collector's structures are not as we know them. */
bool zgc_load(void);

struct zgc_cycle zgc_cycle(enum zgc_generation generation);

/* Of an address as it stands in a local reference. */
uintptr_t zgc_offset(uintptr_t address);

/* Returns false if no page is there, or none that we can read. */
bool zgc_read_page(uintptr_t offset, struct zgc_page *page);

/* In a pause, while that generation is marking. The marks are complete in the pause that ends the
 * marking, and can be gone in any later one. */
bool zgc_is_marked(enum zgc_generation generation, uintptr_t offset);

/* In the pause that begins a cycle. Where the generation's previous one has left an object that was
 * alive at `offset` when its relocation started, or ZGC_UNKNOWN. */
uintptr_t zgc_forward(enum zgc_generation generation, uintptr_t offset);
