/* Reads objects in the Java heap of JDK 21 and later, without the collector's barriers. All but
 * heap_load are signal-safe. What is read is valid only if heap_epoch is the same before and after,
 * and not 0. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Stands for a reference that the collector has not yet updated. */
#define HEAP_UNKNOWN ((uintptr_t)8)

/* Call it before the rest, once the JVM is initialised. */
void heap_load(void);

/* How many collections have begun, and how many of those were of the whole heap. On any JDK. */
uint32_t heap_collections(void);
uint32_t heap_full_collections(void);

/* A number that changes whenever objects may have moved. It is 0 during a GC pause. */
uint64_t heap_epoch(void);

/* The object that a field, or an OopHandle, refers to: 0 for null, or HEAP_UNKNOWN. */
uintptr_t heap_field(uintptr_t object, uintptr_t offset);
uintptr_t heap_handle(uintptr_t handle);

static inline bool heap_is_object(uintptr_t reference) { return reference > HEAP_UNKNOWN; }

/* The address of a byte[]'s first element, and its length. */
uintptr_t heap_bytes(uintptr_t array, uint32_t *length);
