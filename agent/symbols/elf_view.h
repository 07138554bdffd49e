/* The bytes of one library, from its file or from its loaded image. Either can vanish at any time,
 * so read the addresses that these functions return only through safe_fetch.h. For one thread at a
 * time, never a signal handler. */
#pragma once
#include "agent/symbols/elf_symbols.h"
#include <elf.h>

enum { ELF_SEGMENTS_MAX = 16 };

struct elf_view {
    void *mapping; /* The whole file, or NULL for the loaded image. */
    size_t mapping_size;
    struct elf_image image; /* Without its path. */
    Elf64_Ehdr header;
    struct elf_segment {
        uint64_t address, offset, size;
    } segments[ELF_SEGMENTS_MAX], dynamic, unwind_index;
    unsigned segment_count;
};

/* Maps the image's file if that can be had, and otherwise views the loaded image. If the
 * image is gone too, the view has no segments. Needs elf_view_close in every case. */
void elf_view_open(struct elf_view *view, const struct elf_image *image);

/* Whether the view still shows the same library. Ask after reading from it. */
bool elf_view_is_current(const struct elf_view *view);

/* Where to read `size` bytes that the library has at a virtual address; 0 if it has none there. */
uintptr_t elf_view_at(const struct elf_view *view, uint64_t address, uint64_t size);

/* As elf_view_at, but by offset in the file. Always 0 for a view of the loaded image. */
uintptr_t elf_view_at_offset(const struct elf_view *view, uint64_t offset, uint64_t size);

/* Returns false past the last section, and for a view of the image. */
bool elf_view_section(const struct elf_view *view, unsigned index, Elf64_Shdr *section);

/* The value of a tag of the dynamic section, or 0. */
uint64_t elf_view_dynamic(const struct elf_view *view, int64_t tag);

/* As elf_view_dynamic, for a tag that holds an address. The result is without the load bias. */
uint64_t elf_view_dynamic_address(const struct elf_view *view, int64_t tag);

/* The start of the function that holds an address, by the unwind table, or 0. */
uint64_t elf_view_function_start(const struct elf_view *view, uint64_t address);

/* Drops the file's pages from the process's resident set. The view stays usable. */
void elf_view_release_pages(const struct elf_view *view);

void elf_view_close(struct elf_view *view);
