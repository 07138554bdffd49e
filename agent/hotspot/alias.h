/* A hash table of substitutes for the jmethodIDs that the JVM has not made. An alias is the address
 * of an entry, which holds one Method and its fingerprint until alias_stop. Other code uses aliases
 * through method_handle.h. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Neither may run while the functions below can. alias_start returns false when out of memory. */
bool alias_start(size_t bytes);
void alias_stop(void);

/* The rest are signal-safe. Finds or makes an alias. Returns 0 if there is no room. */
uintptr_t alias_of(uintptr_t method, uint64_t fingerprint);

/* The Method that an alias was made for, or 0 for any other address. */
uintptr_t alias_method(uintptr_t address);

/* Whether the alias was made for this Method with this fingerprint. */
bool alias_fits(uintptr_t alias, uintptr_t method, uint64_t fingerprint);
