#include "agent/symbols/library_file.h"

#include "agent/arch/safe_fetch.h"
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* MREMAP_DONTUNMAP and MADV_COLD, which older headers lack. */
enum { REMAP_AND_KEEP = 4, ADVICE_COLD = 20 };

/* Bits of an entry of /proc/PID/pagemap. */
static const uint64_t PAGE_IS_PRESENT = (uint64_t)1 << 63, PAGE_IS_OF_FILE = (uint64_t)1 << 61;

static const uint64_t LARGEST_FILE = (uint64_t)4 << 30;

void *library_file_map_path(const char *path, size_t *size) {
    struct stat status;
    int fd = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1;
    if (fd < 0)
        return NULL;
    void *mapping = MAP_FAILED;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        mapping = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    if (mapping == MAP_FAILED)
        return NULL;
    *size = (size_t)status.st_size;
    return mapping;
}

/* Whether the page is the file's own, and not a copy that a relocation or a debugger has changed.
 */
static bool is_unchanged(uintptr_t page, size_t page_size) {
    uint64_t entry = 0;
    int fd = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    safe_fetch8(page); /* Makes it present. */
    bool is_read =
        pread(fd, &entry, sizeof entry, (off_t)(page / page_size * sizeof entry)) == sizeof entry;
    close(fd);
    return is_read && entry & PAGE_IS_PRESENT && entry & PAGE_IS_OF_FILE;
}

/* Returns a second mapping of a library's first page, or NULL. The kernel moves the page there and
 * leaves the old mapping in place, which then takes the page from the file again. That would undo a
 * change to the page, and a lock on it. MADV_COLD is a mere hint, which fails on a locked page. */
static void *map_again(uintptr_t page, size_t page_size) {
    if (madvise((void *)page, page_size, ADVICE_COLD) != 0 || !is_unchanged(page, page_size))
        return NULL;
    void *copy = mremap((void *)page, page_size, page_size, MREMAP_MAYMOVE | REMAP_AND_KEEP, NULL);
    return copy == MAP_FAILED ? NULL : copy;
}

struct mapping {
    void *start;
    size_t size;
};

/* Makes the mapping reach `end`, if it can. A mapping of a file grows over more of that file. */
static void extend(struct mapping *mapping, uint64_t end) {
    if (end <= mapping->size || end > LARGEST_FILE)
        return;
    void *larger = mremap(mapping->start, mapping->size, end, MREMAP_MAYMOVE);
    if (larger != MAP_FAILED)
        *mapping = (struct mapping){larger, end};
}

/* The file's size is not known, but its headers tell where its sections end. */
static void extend_over_sections(struct mapping *mapping) {
    Elf64_Ehdr header;
    Elf64_Shdr section;
    if (!safe_fetch_bytes(&header, (uintptr_t)mapping->start, sizeof header) ||
        header.e_shoff > LARGEST_FILE)
        return;
    uint64_t end = header.e_shoff + header.e_shnum * sizeof section;
    extend(mapping, end);
    for (uint64_t at = header.e_shoff; at < end && end <= mapping->size; at += sizeof section)
        if (safe_fetch_bytes(&section, (uintptr_t)mapping->start + at, sizeof section) &&
            section.sh_type != SHT_NOBITS)
            extend(mapping, section.sh_offset + section.sh_size);
}

struct search {
    const struct elf_image *image;
    struct mapping found;
    uintptr_t first_segment_end; /* 0 if the library is not loaded. */
    uint64_t loaded_bytes;       /* The end of its last segment in the file. */
};

/* The loader unloads no library while this runs, so the page is still that library's. */
static int map_if_loaded(struct dl_phdr_info *info, size_t info_size, void *argument) {
    (void)info_size;
    struct search *search = argument;
    const struct elf_image *image = search->image;
    size_t page_size = (size_t)getpagesize();
    if (info->dlpi_addr != image->bias ||
        safe_fetch_hash(image->identity_at, image->identity_size) != image->identity)
        return 0;
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
         segment++) {
        if (segment->p_type != PT_LOAD)
            continue;
        search->loaded_bytes = segment->p_offset + segment->p_filesz;
        if (segment->p_offset == 0 && info->dlpi_addr + segment->p_vaddr == image->header &&
            !(segment->p_flags & PF_W))
            search->first_segment_end =
                (image->header + segment->p_memsz + page_size - 1) & ~(page_size - 1);
    }
    if (search->first_segment_end)
        search->found = (struct mapping){map_again(image->header, page_size), page_size};
    return 1;
}

void *library_file_map_loaded(const struct elf_image *image, size_t *size) {
    struct search search = {.image = image};
    if (image->header != getauxval(AT_SYSINFO_EHDR)) /* The vDSO has no file. */
        dl_iterate_phdr(map_if_loaded, &search);
    if (search.found.start) {
        mprotect(search.found.start, search.found.size, PROT_READ);
        extend(&search.found, search.loaded_bytes);
        extend_over_sections(&search.found);
        *size = search.found.size;
        return search.found.start;
    }
    char link[64];
    snprintf(link, sizeof link, "/proc/self/map_files/%" PRIxPTR "-%" PRIxPTR, image->header,
             search.first_segment_end);
    return search.first_segment_end ? library_file_map_path(link, size) : NULL;
}
