/* Reads objects in the Java heap of JDK 21 and later, without the collector's barriers. All but
 * heap_load is signal-safe. What is read counts only if heap_epoch is the same before and after,
 * and not 0. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* A reference that the collector has yet to bring up to date. */
#define HEAP_UNKNOWN ((uintptr_t)8)

/* Once the JVM is initialised. */
void heap_load(void);

/* How many collections have begun, and how many of those were of the whole heap. On any JDK. */
uint32_t heap_collections(void);
uint32_t heap_full_collections(void);

/* 0 while a collection has the world stopped. */
uint64_t heap_epoch(void);

/* The object that a field, or an OopHandle, refers to: 0 for null, or HEAP_UNKNOWN. */
uintptr_t heap_field(uintptr_t object, uintptr_t offset);
uintptr_t heap_handle(uintptr_t handle);

static inline bool heap_is_object(uintptr_t reference) { return reference > HEAP_UNKNOWN; }

/* The address of a byte[]'s first element, and its length. */
uintptr_t heap_bytes(uintptr_t array, uint32_t *length);
