#include "cli/attach/vm_flag.h"

#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Bounds every search, since the memory may hold anything. */
enum { MAX_ENTRIES = 20000, NAME_SIZE = 64 };

/* libjvm.so as it is mapped in the process. Its file may have been replaced, and so is not used. */
struct chunk_image {
    int memory;
    uintptr_t base, symbols, strings;
};

/* One of the VMStructs tables that HotSpot exports for debuggers. */
struct table {
    uintptr_t first, stride, type_name;
};

static bool read_memory(const struct chunk_image *image, uintptr_t address, void *out,
                        size_t size) {
    return pread(image->memory, out, size, (off_t)address) == (ssize_t)size;
}

/* Returns 0 if the address cannot be read. */
static uintptr_t word_at(const struct chunk_image *image, uintptr_t address) {
    uintptr_t word;
    return read_memory(image, address, &word, sizeof word) ? word : 0;
}

static bool is_text(const struct chunk_image *image, uintptr_t address, const char *text) {
    char found[NAME_SIZE];
    size_t size = strlen(text) + 1;
    return size <= sizeof found && read_memory(image, address, found, size) &&
           memcmp(found, text, size) == 0;
}

static bool find_symbols(struct chunk_image *image) {
    ElfW(Ehdr) header;
    ElfW(Phdr) segment = {0};
    ElfW(Dyn) entry;
    if (!read_memory(image, image->base, &header, sizeof header))
        return false;
    for (size_t i = 0; segment.p_type != PT_DYNAMIC; i++)
        if (i == header.e_phnum ||
            !read_memory(image, image->base + header.e_phoff + i * sizeof segment, &segment,
                         sizeof segment))
            return false;
    for (size_t i = 0; i < MAX_ENTRIES && !(image->symbols && image->strings); i++) {
        if (!read_memory(image, image->base + segment.p_vaddr + i * sizeof entry, &entry,
                         sizeof entry))
            return false;
        /* glibc's loader makes these addresses absolute, and musl's does not. */
        uintptr_t address = entry.d_un.d_ptr + (entry.d_un.d_ptr < image->base ? image->base : 0);
        if (entry.d_tag == DT_SYMTAB)
            image->symbols = address;
        else if (entry.d_tag == DT_STRTAB)
            image->strings = address;
    }
    return image->symbols && image->strings;
}

/* The value of the variable gHotSpotVM + kind + rest, or 0. */
static uintptr_t exported(const struct chunk_image *image, const char *kind, const char *rest) {
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "gHotSpotVM%s%s", kind, rest);
    ElfW(Sym) batch[64];
    for (size_t done = 0; done < MAX_ENTRIES; done += sizeof batch / sizeof *batch) {
        if (!read_memory(image, image->symbols + done * sizeof *batch, batch, sizeof batch))
            break;
        for (size_t i = 0; i < sizeof batch / sizeof *batch; i++)
            if (batch[i].st_size == sizeof(uintptr_t) &&
                is_text(image, image->strings + batch[i].st_name, name))
                return word_at(image, image->base + batch[i].st_value);
    }
    return 0;
}

static struct table table_of(const struct chunk_image *image, const char *kind) {
    return (struct table){exported(image, kind, "s"), exported(image, kind, "EntryArrayStride"),
                          exported(image, kind, "EntryTypeNameOffset")};
}

/* Advances to the table's next entry for the type JVMFlag, which was called Flag before Java 11. */
static bool next_about_flags(const struct chunk_image *image, struct table *table,
                             uintptr_t *entry) {
    for (size_t i = 0; i < MAX_ENTRIES; i++) {
        *entry = table->first;
        table->first += table->stride;
        uintptr_t type = word_at(image, *entry + table->type_name);
        if (!type)
            break;
        if (is_text(image, type, "JVMFlag") || is_text(image, type, "Flag"))
            return true;
    }
    return false;
}

struct flag_layout {
    uintptr_t first, count, size, name, address;
};

static bool find_flags(const struct chunk_image *image, struct flag_layout *flags) {
    const struct {
        const char *field;
        uintptr_t *value;
        bool is_static;
    } wanted[] = {{"flags", &flags->first, true},
                  {"numFlags", &flags->count, true},
                  {"_name", &flags->name, false},
                  {"_addr", &flags->address, false}};
    const size_t count = sizeof wanted / sizeof *wanted;
    struct table fields = table_of(image, "Struct"), types = table_of(image, "Type");
    uintptr_t name = exported(image, "Struct", "EntryFieldNameOffset"),
              offset = exported(image, "Struct", "EntryOffsetOffset"),
              address = exported(image, "Struct", "EntryAddressOffset"), entry;
    size_t found = 0;
    for (int tries = 0; found < count && tries < 100 && next_about_flags(image, &fields, &entry);
         tries++) {
        for (size_t i = 0; i < count; i++) {
            if (!is_text(image, word_at(image, entry + name), wanted[i].field))
                continue;
            *wanted[i].value = word_at(image, wanted[i].is_static ? word_at(image, entry + address)
                                                                  : entry + offset);
            found++;
        }
    }
    if (found != count || !next_about_flags(image, &types, &entry))
        return false;
    flags->size = word_at(image, entry + exported(image, "Type", "EntrySizeOffset"));
    return true;
}

static enum vm_flag look_up(struct chunk_image *image, const char *name) {
    struct flag_layout flags = {0};
    if (!find_symbols(image) || !find_flags(image, &flags))
        return VM_FLAG_UNKNOWN;
    for (size_t i = 0; i < flags.count && i < MAX_ENTRIES; i++) {
        uintptr_t flag = flags.first + i * flags.size;
        uint8_t value;
        if (is_text(image, word_at(image, flag + flags.name), name) &&
            read_memory(image, word_at(image, flag + flags.address), &value, sizeof value))
            return value ? VM_FLAG_ON : VM_FLAG_OFF;
    }
    return VM_FLAG_UNKNOWN;
}

enum vm_flag vm_flag_read(const struct process *process, const struct mappings *mappings,
                          const char *name) {
    struct chunk_image image = {.memory = process_entry(process, "mem", O_RDONLY),
                                .base = mappings->jvm};
    if (image.memory < 0)
        return VM_FLAG_UNKNOWN;
    enum vm_flag value = look_up(&image, name);
    close(image.memory);
    return value;
}
