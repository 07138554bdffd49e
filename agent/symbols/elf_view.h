/* The bytes of one library, from its file or from where it is loaded. Either can vanish at any
 * time, so the addresses that these functions give are for safe_fetch.h only. */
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

/* Views the file if it has the image's identity, or else the image. If that is gone too, the view
 * has no segments. */
void elf_view_open(struct elf_view *view, const struct elf_image *image);

/* Whether the view still shows the same library. Ask after reading from it. */
bool elf_view_is_current(const struct elf_view *view);

/* Where `size` bytes are, given their address in the file, or 0. */
uintptr_t elf_view_at(const struct elf_view *view, uint64_t address, uint64_t size);

/* The same by offset in the file; 0 for a view of the image. */
uintptr_t elf_view_at_offset(const struct elf_view *view, uint64_t offset, uint64_t size);

/* Returns false past the last section, and for a view of the image. */
bool elf_view_section(const struct elf_view *view, unsigned index, Elf64_Shdr *section);

/* The value of a tag of the dynamic section, or 0. */
uint64_t elf_view_dynamic(const struct elf_view *view, int64_t tag);

/* The same for a tag that holds an address, as an address in the file. */
uint64_t elf_view_dynamic_address(const struct elf_view *view, int64_t tag);

/* The start of the function that holds an address, by the unwind table, or 0. */
uint64_t elf_view_function_start(const struct elf_view *view, uint64_t address);

/* Takes the pages that were read out of the process's resident set. */
void elf_view_rest(const struct elf_view *view);

void elf_view_close(struct elf_view *view);
