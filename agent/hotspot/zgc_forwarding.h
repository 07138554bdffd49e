/* ZGC's forwarding tables, which say where the objects of a relocated page have gone. They have
 * this form from JDK 17 on, with or without generations. An object is identified by its offset in
 * the heap. Signal-safe; nothing is written. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum { ZGC_GRANULE_SHIFT = 21 };

#define ZGC_UNKNOWN UINTPTR_MAX

/* A ZGranuleMap: an array with a pointer for each granule of the heap. */
struct zgc_granule_map {
    uintptr_t size, array;
};

/* Offsets in a ZForwarding. Its hash table follows it, at `size`. */
struct zgc_forwarding_layout {
    uintptr_t size, start, shift, length, references;
};

struct zgc_location {
    uintptr_t offset; /* Or ZGC_UNKNOWN, while the object's page is compacted in place. */
    /* The object has yet to be copied. Its page can be used again as soon as that is done, without
     * a pause. So what is read at `offset` is valid only if a later look-up gives the same. */
    bool is_pending;
};

struct zgc_granule_map zgc_forwarding_read_map(uintptr_t map);

/* The map's pointer for that offset, or 0. */
uintptr_t zgc_forwarding_look_up(struct zgc_granule_map map, uintptr_t offset);

/* The slot, before masking, at which the search for an object's index in its page begins. */
uint32_t zgc_forwarding_first_probe(uint32_t index);

/* Where the object is that was at `offset` when the relocation started. `forwarding` is its page's
 * ZForwarding, or 0 if the page is not relocated. */
struct zgc_location zgc_forwarding_find(const struct zgc_forwarding_layout *layout,
                                        uintptr_t forwarding, uintptr_t offset);
