#include "agent/symbols/elf_view.h"

#include "agent/arch/safe_fetch.h"
#include "agent/symbols/library_file.h"
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

static bool fits(uint64_t offset, uint64_t size, uint64_t total) {
    return offset <= total && size <= total - offset;
}

uintptr_t elf_view_at_offset(const struct elf_view *view, uint64_t offset, uint64_t size) {
    return view->mapping && fits(offset, size, view->mapping_size)
               ? (uintptr_t)view->mapping + offset
               : 0;
}

uintptr_t elf_view_at(const struct elf_view *view, uint64_t address, uint64_t size) {
    for (unsigned i = 0; i < view->segment_count; i++) {
        const struct elf_segment *segment = &view->segments[i];
        if (!fits(address - segment->address, size, segment->size))
            continue;
        if (!view->mapping)
            return view->image.bias + address;
        return elf_view_at_offset(view, segment->offset + (address - segment->address), size);
    }
    return 0;
}

bool elf_view_is_current(const struct elf_view *view) {
    const struct elf_image *image = &view->image;
    size_t size = image->identity_size;
    uintptr_t at = elf_view_at(view, image->identity_at - image->bias, size);
    /* Finishes the caller's reads before they are validated. Pairs with the kernel's barriers when
     * another thread maps a library in this one's place. */
    atomic_thread_fence(memory_order_acquire);
    return at && safe_fetch_hash(at, size) == image->identity;
}

static bool read_headers(struct elf_view *view, uintptr_t start) {
    Elf64_Ehdr *header = &view->header;
    if (!safe_fetch_bytes(header, start, sizeof *header) ||
        memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_ident[EI_CLASS] != ELFCLASS64)
        return false;
    for (unsigned i = 0; i < header->e_phnum; i++) {
        Elf64_Phdr entry;
        if (!safe_fetch_bytes(&entry, start + header->e_phoff + i * sizeof entry, sizeof entry))
            return false;
        struct elf_segment segment = {entry.p_vaddr, entry.p_offset, entry.p_filesz};
        if (entry.p_type == PT_LOAD && view->segment_count < ELF_SEGMENTS_MAX)
            view->segments[view->segment_count++] = segment;
        else if (entry.p_type == PT_DYNAMIC)
            view->dynamic = segment;
        else if (entry.p_type == PT_GNU_EH_FRAME)
            view->unwind_index = segment;
    }
    return elf_view_is_current(view);
}

/* Closes the view unless its mapping is the image's file. */
static bool accept_mapping(struct elf_view *view) {
    if (view->mapping && read_headers(view, (uintptr_t)view->mapping))
        return true;
    elf_view_close(view);
    return false;
}

void elf_view_open(struct elf_view *view, const struct elf_image *image) {
    *view = (struct elf_view){.image = *image};
    view->image.path = NULL;
    view->mapping = library_file_map_path(image->path, &view->mapping_size);
    if (accept_mapping(view))
        return;
    view->mapping = library_file_map_loaded(image, &view->mapping_size);
    if (!accept_mapping(view) && !read_headers(view, image->header))
        elf_view_close(view);
}

bool elf_view_section(const struct elf_view *view, unsigned index, Elf64_Shdr *section) {
    uintptr_t at =
        elf_view_at_offset(view, view->header.e_shoff + index * sizeof *section, sizeof *section);
    return index < view->header.e_shnum && at && safe_fetch_bytes(section, at, sizeof *section);
}

uint64_t elf_view_dynamic(const struct elf_view *view, int64_t tag) {
    uintptr_t at = elf_view_at(view, view->dynamic.address, view->dynamic.size);
    for (uint64_t i = 0; at && i < view->dynamic.size / sizeof(Elf64_Dyn); i++) {
        Elf64_Dyn entry;
        if (!safe_fetch_bytes(&entry, at + i * sizeof entry, sizeof entry) ||
            entry.d_tag == DT_NULL)
            break;
        if (entry.d_tag == tag)
            return entry.d_un.d_val;
    }
    return 0;
}

uint64_t elf_view_dynamic_address(const struct elf_view *view, int64_t tag) {
    /* The loader adds the bias in place, except where the section is read-only, as in the vDSO. */
    uint64_t value = elf_view_dynamic(view, tag);
    return !view->mapping && value >= view->image.bias ? value - view->image.bias : value;
}

static uint64_t plus_offset_at(uint64_t base, uintptr_t at) {
    return base + (uint64_t)(int64_t)(int32_t)safe_fetch32(at);
}

uint64_t elf_view_function_start(const struct elf_view *view, uint64_t address) {
    /* .eh_frame_hdr as linkers write it: version 1, a 4-byte pointer, a 4-byte count, and sorted
     * pairs of 4-byte offsets to a function and to its entry in .eh_frame. */
    enum { USUAL_ENCODINGS = 0x3b031b01, COUNT_AT = 8, TABLE_AT = 12, PAIR = 8 };
    uint64_t base = view->unwind_index.address, size = view->unwind_index.size;
    uintptr_t index = size >= TABLE_AT ? elf_view_at(view, base, size) : 0;
    if (!index || safe_fetch32(index) != USUAL_ENCODINGS)
        return 0;
    uint64_t low = 0, high = safe_fetch32(index + COUNT_AT);
    if (high > (size - TABLE_AT) / PAIR)
        return 0;
    while (low < high) {
        uint64_t middle = (low + high) / 2;
        if (plus_offset_at(base, index + TABLE_AT + middle * PAIR) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return 0;

    /* The .eh_frame entry has its length, a pointer to its CIE, and then the function's start and
     * size. The last two take 4 bytes each if the start, read that way, agrees with the index. */
    uintptr_t pair = index + TABLE_AT + (low - 1) * PAIR;
    uint64_t start = plus_offset_at(base, pair), entry = plus_offset_at(base, pair + 4);
    uintptr_t fields = elf_view_at(view, entry + 8, 8);
    if (!fields || plus_offset_at(entry + 8, fields) != start)
        return 0;
    return address - start < safe_fetch32(fields + 4) ? start : 0;
}

void elf_view_release_pages(const struct elf_view *view) {
    if (view->mapping)
        madvise(view->mapping, view->mapping_size, MADV_DONTNEED);
}

void elf_view_close(struct elf_view *view) {
    if (view->mapping)
        munmap(view->mapping, view->mapping_size);
    *view = (struct elf_view){.image = view->image};
}
