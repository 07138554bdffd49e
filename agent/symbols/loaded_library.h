/* Finds libraries that are loaded already, in ways that dlopen with RTLD_NOLOAD lacks on musl:
 * there it ignores SONAMEs, and needs the library's file to be still in place. Never in a signal
 * handler. */
#pragma once
#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* The dlopen handle of the first library with that SONAME, or NULL. It need not be closed. */
void *loaded_library_named(const char *soname);

/* Likewise, of the library that holds the address. */
void *loaded_library_at(const void *address);

/* Whether the process runs on glibc, and not on musl. */
bool loaded_library_is_glibc(void);

/* The value of an entry of the library's dynamic section, or 0 if there is none. */
uintptr_t loaded_library_value(const struct link_map *library, ElfW(Sxword) tag);

/* Likewise, for an entry that points into the library. */
void *loaded_library_table(const struct link_map *library, ElfW(Sxword) tag);
