/* Turns a linker symbol into the function name that the programmer wrote. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* Writes the function's name to `out`, without return type, parameters, Rust's hashes or the
 * compiler's suffixes (.cold, .isra.0), truncated to fit. Returns whether the symbol was demangled
 * as C++. One that is neither C++ nor Rust loses only the suffixes. Any thread, but never a signal
 * handler: it allocates. */
bool demangle(const char *symbol, char *out, size_t size);
