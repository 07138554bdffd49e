/* Reads which of G1's regions begin with a humongous object. Nothing is written. Any thread. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { G1_LEAST_REGION_SHIFT = 20 };

/* Call it before the rest, once the JVM is initialised. Returns false under another collector. */
bool g1_load(void);

/* Whether a humongous object begins at that address. */
bool g1_is_humongous(uintptr_t address);

/* Only during a GC pause. Calls `take` with the address of each humongous object. */
void g1_list_humongous(void (*take)(void *context, uintptr_t address), void *context);
