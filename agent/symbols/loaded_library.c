#include "agent/symbols/loaded_library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

uintptr_t loaded_library_value(const struct link_map *library, ElfW(Sxword) tag) {
    const ElfW(Dyn) *entry = library->l_ld;
    while (entry && entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry && entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* glibc makes these addresses absolute, except in the vDSO. musl leaves them relative. */
void *loaded_library_table(const struct link_map *library, ElfW(Sxword) tag) {
    uintptr_t address = loaded_library_value(library, tag);
    return (void *)(address && address < library->l_addr ? library->l_addr + address : address);
}

struct search {
    const char *soname;
    uintptr_t address;
    struct link_map *program, *found;
    char path[PATH_MAX];
};

static bool has_soname(const struct link_map *library, const char *soname) {
    const char *names = loaded_library_table(library, DT_STRTAB);
    uintptr_t offset = loaded_library_value(library, DT_SONAME);
    return names && offset && strcmp(names + offset, soname) == 0;
}

/* Runs inside dl_iterate_phdr, so no library is unloaded meanwhile. */
static int examine(struct dl_phdr_info *info, size_t size, void *argument) {
    (void)size;
    struct search *search = argument;
    struct link_map library = {.l_addr = info->dlpi_addr};
    bool holds_address = false;
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
         segment++) {
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_DYNAMIC)
            library.l_ld = (ElfW(Dyn) *)start;
        holds_address |= segment->p_type == PT_LOAD && search->address - start < segment->p_memsz;
    }
    if (search->soname ? !has_soname(&library, search->soname) : !holds_address)
        return 0;
    search->found = search->program;
    while (search->found && search->found->l_ld != library.l_ld)
        search->found = search->found->l_next;
    snprintf(search->path, sizeof search->path, "%s", info->dlpi_name);
    return 1;
}

/* In both C libraries a handle is the link map. glibc completes that for dlsym only in dlopen. */
static void *find(struct search *search) {
    void *program = dlopen(NULL, RTLD_LAZY);
    if (!program || dlinfo(program, RTLD_DI_LINKMAP, (void *)&search->program) != 0 ||
        !dl_iterate_phdr(examine, search))
        return NULL;
    void *handle = dlopen(search->path, RTLD_LAZY | RTLD_NOLOAD);
    return handle ? handle : search->found;
}

void *loaded_library_named(const char *soname) { return find(&(struct search){.soname = soname}); }

void *loaded_library_at(const void *address) {
    return find(&(struct search){.address = (uintptr_t)address});
}

/* A symbol of glibc's loader, which libraries that imitate glibc on musl do not define. */
bool loaded_library_is_glibc(void) { return dlsym(RTLD_DEFAULT, "_rtld_global") != NULL; }
