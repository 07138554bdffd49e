/* Reads which of G1's regions begin with a humongous object. Nothing is written. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { G1_LEAST_REGION_SHIFT = 20 };

/* Once the JVM is initialised, and before the rest. Returns false under another collector. */
bool g1_load(void);

/* Whether a humongous object begins at that address. */
bool g1_is_humongous(uintptr_t address);

/* In a pause. Calls `take` with the address of each. */
void g1_list_humongous(void (*take)(void *context, uintptr_t address), void *context);
