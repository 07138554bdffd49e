#include "agent/symbols/modules.h"

#include "agent/arch/safe_fetch.h"
#include "agent/base/log.h"
#include "agent/base/pages.h"

#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A module's id is its slot's index and, above that, a count of the slot's uses. A frame has 28
 * bits for the id. */
enum { SLOT_BITS = 12, SLOTS = 1 << SLOT_BITS, USES = 1 << 16, IDENTITY_MAX = 2048 };

enum { MODULE_WORDS = sizeof(struct module) / sizeof(uintptr_t) };

struct slot {
    /* A copy of `module` under a seqlock, for signal handlers, which may read during reuse. */
    _Atomic uint32_t id; /* 0 while the words change. */
    _Atomic uintptr_t words[MODULE_WORDS];

    struct module module;
    unsigned long long seen_in; /* The number of the last refresh that found it. */
    uint8_t build_id[BUILD_ID_MAX];
};

/* The loaded modules, sorted by address. There are two indexes, used in turn. A handler that reads
 * one while it is rebuilt finds nothing, or a slot that it then validates. */
struct index {
    _Atomic unsigned count;
    _Atomic uint16_t slots[SLOTS];
};

static struct table {
    struct slot slots[SLOTS];
    struct index indexes[2];
    _Atomic unsigned current;
    unsigned used, oldest;
    unsigned long long refreshes, changes;
    uintptr_t inside_jvm;
} * table;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void find_build_id(const ElfW(Phdr) * segment, struct module *module) {
    size_t mask = segment->p_align == 8 ? 7 : 3;
    uintptr_t at = module->image.bias + segment->p_vaddr, end = at + segment->p_memsz;
    ElfW(Nhdr) note;
    while (at + sizeof note <= end && safe_fetch_bytes(&note, at, sizeof note)) {
        uintptr_t content = (at + sizeof note + note.n_namesz + mask) & ~mask;
        uint32_t owner = safe_fetch32(at + sizeof note);
        if (note.n_type == NT_GNU_BUILD_ID && memcmp(&owner, "GNU", sizeof owner) == 0 &&
            note.n_descsz > 0 && note.n_descsz <= BUILD_ID_MAX) {
            module->has_build_id = true;
            module->image.identity_at = content;
            module->image.identity_size = note.n_descsz;
        }
        at = (content + note.n_descsz + mask) & ~mask;
    }
}

static enum module_role role_of(const struct module *module, const char *path) {
    static const char *const startup_libraries[] = {"libc.so", "libc-", "libpthread", "ld-musl-",
                                                    "libjli.so"};
    uintptr_t size = module->high - module->low;
    if (table->inside_jvm - module->low < size)
        return MODULE_JVM;
    if ((uintptr_t)&table - module->low < size)
        return MODULE_AGENT;
    for (size_t i = 0; i < sizeof startup_libraries / sizeof *startup_libraries; i++)
        if (strncmp(basename(path), startup_libraries[i], strlen(startup_libraries[i])) == 0)
            return MODULE_STARTUP;
    return MODULE_OTHER;
}

static bool read_module(const struct dl_phdr_info *info, struct module *module) {
    *module = (struct module){.image.bias = info->dlpi_addr};
    const ElfW(Phdr) *end = info->dlpi_phdr + info->dlpi_phnum;
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < end; segment++) {
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && !module->low) {
            module->low = module->image.header = module->image.identity_at = start;
            module->image.identity_size =
                segment->p_filesz < IDENTITY_MAX ? segment->p_filesz : IDENTITY_MAX;
        }
        if (segment->p_type == PT_LOAD)
            module->high = start + segment->p_memsz;
        if (segment->p_type == PT_GNU_EH_FRAME)
            module->unwind_index = start;
    }
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < end; segment++)
        if (segment->p_type == PT_NOTE)
            find_build_id(segment, module);
    module->role = role_of(module, info->dlpi_name);
    module->image.identity =
        safe_fetch_hash(module->image.identity_at, module->image.identity_size);
    return module->low != 0;
}

static struct slot *known_slot(const struct module *module, const char *path) {
    for (struct slot *slot = table->slots; slot < table->slots + table->used; slot++)
        if (slot->module.low == module->low &&
            slot->module.image.identity == module->image.identity &&
            strcmp(slot->module.image.path, path) == 0)
            return slot;
    return NULL;
}

/* An unloaded module's slot is reused as late as possible, since queued samples may refer to it. */
static struct slot *free_slot(void) {
    if (table->used < SLOTS)
        return &table->slots[table->used++];
    for (unsigned tries = 0; tries < SLOTS; tries++) {
        struct slot *slot = &table->slots[table->oldest++ % SLOTS];
        if (slot->seen_in + 1 < table->refreshes)
            return slot;
    }
    LOG_WARNING_ONCE("more than %d libraries are loaded; further ones show as [unknown code]",
                     SLOTS);
    return NULL;
}

static void publish(struct slot *slot) {
    uintptr_t words[MODULE_WORDS];
    memcpy(words, &slot->module, sizeof words);
    atomic_store(&slot->id, 0);
    for (size_t i = 0; i < MODULE_WORDS; i++) /* Pairs with the loads in modules_find. */
        atomic_store_explicit(&slot->words[i], words[i], memory_order_release);
    atomic_store(&slot->id, slot->module.id);
}

static struct slot *add_slot(struct module *module, const char *path) {
    char *copy = strdup(path);
    if (!copy)
        table->changes = 0; /* The next refresh tries again. */
    struct slot *slot = copy ? free_slot() : NULL;
    if (!slot) {
        free(copy);
        return NULL;
    }
    uint32_t use = (slot->module.id >> SLOT_BITS) % (USES - 1) + 1;
    module->id = use << SLOT_BITS | (uint32_t)(slot - table->slots);
    module->image.path = copy;
    free((char *)slot->module.image.path);
    slot->module = *module;
    if (module->has_build_id)
        safe_fetch_bytes(slot->build_id, module->image.identity_at, module->image.identity_size);
    publish(slot);
    return slot;
}

/* gcc 12 loads an atomic subscript as a plain one, unless the load is spelled out. */
static const struct slot *slot_at(const struct index *index, unsigned place) {
    return &table->slots[atomic_load(&index->slots[place])];
}

static void insert(struct index *index, const struct slot *slot) {
    unsigned at = index->count;
    for (; at > 0 && slot_at(index, at - 1)->module.low > slot->module.low; at--)
        index->slots[at] = index->slots[at - 1];
    index->slots[at] = (uint16_t)(slot - table->slots);
    index->count++;
}

static int list_module(struct dl_phdr_info *info, size_t size, void *index) {
    (void)size;
    char program[PATH_MAX] = "";
    const char *path = info->dlpi_name;
    if (!*path && readlink("/proc/self/exe", program, sizeof program - 1) > 0)
        path = program;
    struct module module;
    if (read_module(info, &module)) {
        struct slot *slot = known_slot(&module, path);
        slot = slot ? slot : add_slot(&module, path);
        if (slot && slot->seen_in != table->refreshes) {
            slot->seen_in = table->refreshes;
            insert(index, slot);
        }
    }
    return 0;
}

static int count_changes(struct dl_phdr_info *info, size_t size, void *changes) {
    (void)size;
    *(unsigned long long *)changes = info->dlpi_adds + info->dlpi_subs;
    return 1;
}

void modules_refresh(void) {
    unsigned long long changes = 0;
    dl_iterate_phdr(count_changes, &changes);
    pthread_mutex_lock(&lock);
    if (changes != table->changes) {
        table->changes = changes;
        table->refreshes++;
        unsigned next = !table->current;
        table->indexes[next].count = 0;
        dl_iterate_phdr(list_module, &table->indexes[next]);
        table->current = next;
    }
    pthread_mutex_unlock(&lock);
}

bool modules_start(const void *inside_jvm) {
    table = pages_map(sizeof *table);
    if (table) {
        table->inside_jvm = (uintptr_t)inside_jvm;
        modules_refresh();
    }
    return table != NULL;
}

bool modules_find(uintptr_t pc, struct module *out) {
    const struct index *index = &table->indexes[atomic_load(&table->current)];
    unsigned low = 0, high = index->count;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (slot_at(index, middle)->words[offsetof(struct module, low) / sizeof(uintptr_t)] <= pc)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return false;
    const struct slot *slot = slot_at(index, low - 1);
    uint32_t id = atomic_load(&slot->id);
    for (size_t i = 0; i < MODULE_WORDS; i++) {
        uintptr_t word = atomic_load_explicit(&slot->words[i], memory_order_acquire);
        memcpy((char *)out + i * sizeof word, &word, sizeof word);
    }
    if (!id || atomic_load(&slot->id) != id || pc < out->low || pc >= out->high)
        return false;
    return out->role != MODULE_OTHER ||
           safe_fetch_hash(out->image.identity_at, out->image.identity_size) == out->image.identity;
}

bool modules_describe(uint32_t id, struct module_description *out) {
    pthread_mutex_lock(&lock);
    const struct slot *slot = &table->slots[id % SLOTS];
    bool known = slot->module.id == id;
    if (known) {
        out->module = slot->module;
        out->loaded = slot->seen_in == table->refreshes;
        snprintf(out->path, sizeof out->path, "%s", slot->module.image.path);
        out->module.image.path = out->path;
        out->build_id[0] = '\0';
        for (size_t i = 0; slot->module.has_build_id && i < slot->module.image.identity_size; i++)
            snprintf(out->build_id + 2 * i, 3, "%02x", slot->build_id[i]);
    }
    pthread_mutex_unlock(&lock);
    return known;
}

void modules_stop(void) {
    for (unsigned i = 0; table && i < table->used; i++)
        free((char *)table->slots[i].module.image.path);
    pages_unmap(table, sizeof *table);
    table = NULL;
}
