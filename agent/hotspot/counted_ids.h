/* From JDK 26 a jmethodID is a number, and only the JVM can reach its table from numbers to
 * Methods. This is the agent's own such table. It has the ids that counted_ids_note was given.
 * Other code uses it through method_handle.h. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Call it once, before the rest. Returns false when out of memory. */
bool counted_ids_start(void);

/* The rest are signal-safe, and safe for any address or id. */

/* The jmethodID, of either form, that a class keeps for its method of that number; or 0. */
uintptr_t counted_ids_in_class(uintptr_t class, uintptr_t number);

/* Enters the id of a class's method. Returns false if counted_ids_resolve will not know it. */
bool counted_ids_note(uintptr_t id, uintptr_t class, uint16_t number);

/* The present version of the method, or 0 once its class has been unloaded. */
uintptr_t counted_ids_resolve(uintptr_t id);
