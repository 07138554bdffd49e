/* Turns a linker's name into the one that the programmer wrote. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* Writes the function's name without return type, parameters or the compiler's suffixes
 * (.cold, .isra.0), cut to fit. Returns whether it was a C++ name. It allocates. */
bool demangle(const char *symbol, char *out, size_t size);
