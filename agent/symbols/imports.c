#include "agent/symbols/imports.h"

#include "agent/symbols/loaded_library.h"
#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void **find_slot(const struct link_map *library, ElfW(Sxword) table_tag,
                        ElfW(Sxword) size_tag, const char *name) {
    const ElfW(Rela) *table = loaded_library_table(library, table_tag);
    const ElfW(Sym) *symbols = loaded_library_table(library, DT_SYMTAB);
    const char *names = loaded_library_table(library, DT_STRTAB);
    size_t count =
        table && symbols && names ? loaded_library_value(library, size_tag) / sizeof *table : 0;
    for (size_t i = 0; i < count; i++)
        if (strcmp(names + symbols[ELF64_R_SYM(table[i].r_info)].st_name, name) == 0)
            return (void **)(library->l_addr + table[i].r_offset);
    return NULL;
}

/* The loader protects only the whole pages of PT_GNU_RELRO. */
static int is_in_protected_page(struct dl_phdr_info *info, size_t size, void *slot) {
    (void)size;
    uintptr_t mask = ~((uintptr_t)getpagesize() - 1);
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
         segment++) {
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_GNU_RELRO && (uintptr_t)slot >= start &&
            (uintptr_t)slot < ((start + segment->p_memsz) & mask))
            return 1;
    }
    return 0;
}

void *imports_exchange(void *handle, const char *name, void *function) {
    struct link_map *library;
    if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, &library) != 0)
        return NULL;
    void **slot = find_slot(library, DT_JMPREL, DT_PLTRELSZ, name);
    if (!slot && !(slot = find_slot(library, DT_RELA, DT_RELASZ, name)))
        return NULL;
    size_t page_size = (size_t)getpagesize();
    void *page = (void *)((uintptr_t)slot & ~(page_size - 1)), *before = *slot;
    bool is_protected = dl_iterate_phdr(is_in_protected_page, slot);
    if (is_protected && mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0)
        return NULL;
    /* Other threads call through the slot at once, and must find what the function needs. */
    atomic_store_explicit((void *_Atomic *)slot, function, memory_order_release);
    if (is_protected)
        mprotect(page, page_size, PROT_READ);
    return before;
}
