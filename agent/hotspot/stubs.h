/* Names of the JVM's generated routines. Any thread; never a signal handler, unless a function says
 * so. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For JVMTI's DynamicCodeGenerated, which alone tells apart the routines that share a blob. */
void stubs_add(const char *name, uintptr_t start, size_t size);

/* Writes the name of the routine or blob that holds pc, or "". */
void stubs_name(uintptr_t pc, char *out, size_t size);

/* Signal-safe. Whether this is the routine that a compiled method calls before its first bytecode.
 */
bool stubs_is_entry_barrier(uintptr_t start);

void stubs_forget_all(void);
