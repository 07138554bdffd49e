/* The function names of one loaded library. For one thread at a time, never a signal handler. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BUILD_ID_MAX = 32 };

/* A library as it was found in memory. It may have been unloaded since. */
struct elf_image {
    const char *path;      /* Where it was loaded from. Not a file for the vDSO. */
    uintptr_t bias;        /* Added to an address in the file to give the address in memory. */
    uintptr_t header;      /* Where its ELF header is mapped. */
    uint64_t identity;     /* The safe_fetch_hash of the identity_size bytes at identity_at. */
    uintptr_t identity_at; /* The build id or, if there is none, the first segment's start. */
    size_t identity_size;
};

struct elf_function {
    uint64_t start;   /* As an address in the file. */
    const char *name; /* Not demangled; NULL if stripped. Valid until the next call. */
};

struct elf_symbols;

/* Indexes .symtab, or else .dynsym, of the image's file. If that cannot be had (see
 * library_file.h), indexes the dynamic symbols of the image in memory. Keeps no descriptor, and
 * never faults, whatever happens to the file or the image later. Returns NULL only when out of
 * memory. */
struct elf_symbols *elf_symbols_load(const struct elf_image *image);

/* The function that holds an address of the file. Where no symbol covers it, `start` comes from
 * the unwind table, or failing that is the address itself. */
struct elf_function elf_symbols_find(struct elf_symbols *symbols, uint64_t address);

/* The bytes of memory that the index holds. */
size_t elf_symbols_size(const struct elf_symbols *symbols);

/* Accepts NULL. */
void elf_symbols_free(struct elf_symbols *symbols);
