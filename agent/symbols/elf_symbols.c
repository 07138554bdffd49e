#include "agent/symbols/elf_symbols.h"

#include "agent/arch/emulator.h"
#include "agent/arch/safe_fetch.h"
#include "agent/symbols/elf_view.h"
#include "common/buffer.h"
#include <stdlib.h>
#include <string.h>

enum {
    BATCH = 256,           /* Symbols copied at a time. */
    BATCHES_RESIDENT = 64, /* Batches to read before their pages are released. */
    FINDS_RESIDENT = 32,   /* Lookups before the same: each page fault brings in 64 kB. */
    NAME_MAX_BYTES = 16384,
    ALIASES_MAX = 64, /* The linker can fold thousands of identical functions into one. */
    NESTING_MAX = 8,
    PLT_SECTIONS = 2,
    UNSIZED_MAX_BYTES = 16384,
};

/* One function in the index. Its size and name stay in the ELF table, as they are seldom needed. */
struct entry {
    uint32_t start; /* Relative to `base`. */
    uint32_t symbol;
};

struct table {
    uintptr_t symbols, names;
    uint64_t count, names_size;
};

struct elf_symbols {
    struct elf_view view;
    struct table table, dynamic;
    Elf64_Shdr plt[PLT_SECTIONS];
    uint64_t base;
    struct entry *entries; /* Sorted by start. */
    size_t count;
    unsigned finds;
    struct buffer name;
};

/* The dynamic section does not state the number of symbols, so this derives it from a hash
 * table. */
static uint64_t count_dynamic_symbols(const struct elf_view *view) {
    uint64_t address = elf_view_dynamic_address(view, DT_HASH);
    uintptr_t at = address ? elf_view_at(view, address, 8) : 0;
    if (at)
        return safe_fetch32(at + 4);

    address = elf_view_dynamic_address(view, DT_GNU_HASH);
    at = address ? elf_view_at(view, address, 16) : 0;
    if (!at)
        return 0;
    uint64_t bucket_count = safe_fetch32(at), first = safe_fetch32(at + 4), last = 0;
    address += 16 + (uint64_t)safe_fetch32(at + 8) * 8; /* Past the Bloom filter. */
    uintptr_t buckets = elf_view_at(view, address, bucket_count * 4);
    for (uint64_t i = 0; buckets && i < bucket_count; i++) {
        uint64_t symbol = safe_fetch32(buckets + i * 4);
        last = symbol > last ? symbol : last;
    }
    if (last < first)
        return first;
    for (address += (bucket_count + last - first) * 4;; address += 4, last++) {
        uint32_t link;
        if (!safe_fetch_bytes(&link, elf_view_at(view, address, 4), sizeof link))
            return 0;
        if (link & 1) /* The end of the last chain. */
            return last + 1;
    }
}

static struct table checked(struct table table) {
    return table.symbols && table.names && table.count <= UINT32_MAX ? table : (struct table){0};
}

static struct table dynamic_table(const struct elf_view *view) {
    struct table table = {.count = count_dynamic_symbols(view),
                          .names_size = elf_view_dynamic(view, DT_STRSZ)};
    table.symbols = elf_view_at(view, elf_view_dynamic_address(view, DT_SYMTAB),
                                table.count * sizeof(Elf64_Sym));
    table.names = elf_view_at(view, elf_view_dynamic_address(view, DT_STRTAB), table.names_size);
    return checked(table);
}

static bool is_plt(const struct elf_view *view, const Elf64_Shdr *section) {
    Elf64_Shdr names;
    char name[sizeof ".plt.sec"] = "";
    if (!(section->sh_flags & SHF_EXECINSTR) ||
        !elf_view_section(view, view->header.e_shstrndx, &names))
        return false;
    safe_fetch_bytes(name, elf_view_at_offset(view, names.sh_offset + section->sh_name, 1),
                     sizeof name);
    return memcmp(name, ".plt", sizeof ".plt") == 0 || memcmp(name, ".plt.sec", sizeof name) == 0;
}

static void find_tables(struct elf_symbols *symbols) {
    const struct elf_view *view = &symbols->view;
    Elf64_Shdr section, names;
    for (unsigned i = 0, plts = 0; elf_view_section(view, i, &section); i++) {
        if (section.sh_type == SHT_SYMTAB && elf_view_section(view, section.sh_link, &names))
            symbols->table = checked((struct table){
                .symbols = elf_view_at_offset(view, section.sh_offset, section.sh_size),
                .names = elf_view_at_offset(view, names.sh_offset, names.sh_size),
                .count = section.sh_size / sizeof(Elf64_Sym),
                .names_size = names.sh_size});
        else if (plts < PLT_SECTIONS && is_plt(view, &section))
            symbols->plt[plts++] = section;
    }
    symbols->dynamic = dynamic_table(view);
    if (symbols->table.count == 0)
        symbols->table = symbols->dynamic;
}

static bool is_function(const Elf64_Sym *symbol) {
    /* Assembly often leaves the type out; a local symbol without one is just a label. */
    unsigned type = ELF64_ST_TYPE(symbol->st_info);
    bool is_code = type == STT_FUNC || type == STT_GNU_IFUNC ||
                   (type == STT_NOTYPE && ELF64_ST_BIND(symbol->st_info) != STB_LOCAL);
    return is_code && symbol->st_name && symbol->st_shndx != SHN_UNDEF &&
           symbol->st_shndx != SHN_ABS;
}

static void collect(struct elf_symbols *symbols) {
    const struct table *table = &symbols->table;
    Elf64_Sym batch[BATCH];
    for (uint64_t first = 0; first < table->count; first += BATCH) {
        size_t count = table->count - first < BATCH ? table->count - first : BATCH;
        if (!safe_fetch_bytes(batch, table->symbols + first * sizeof *batch, count * sizeof *batch))
            return;
        for (size_t i = 0; i < count; i++) {
            uint64_t start = batch[i].st_value - symbols->base;
            if (is_function(&batch[i]) && start <= UINT32_MAX)
                symbols->entries[symbols->count++] =
                    (struct entry){(uint32_t)start, (uint32_t)(first + i)};
        }
        if ((first / BATCH + 1) % BATCHES_RESIDENT == 0)
            elf_view_release_pages(&symbols->view);
    }
}

/* A radix sort, by one byte of `start` at a time: several times faster than qsort. */
static void sort_by_byte(const struct entry *from, struct entry *to, size_t count, int shift) {
    uint32_t places[257] = {0};
    for (size_t i = 0; i < count; i++)
        places[(from[i].start >> shift & 0xff) + 1]++;
    for (int i = 1; i < 256; i++)
        places[i] += places[i - 1];
    for (size_t i = 0; i < count; i++)
        to[places[from[i].start >> shift & 0xff]++] = from[i];
}

static bool build_index(struct elf_symbols *symbols) {
    symbols->entries = calloc(symbols->table.count + 1, sizeof *symbols->entries);
    if (!symbols->entries)
        return false;
    collect(symbols);
    elf_view_release_pages(&symbols->view);
    struct entry *fitted = realloc(symbols->entries, (symbols->count + 1) * sizeof *fitted);
    symbols->entries = fitted ? fitted : symbols->entries;
    struct entry *spare = calloc(symbols->count + 1, sizeof *spare);
    if (!spare)
        return false;
    for (int shift = 0; shift < 32; shift += 16) {
        sort_by_byte(symbols->entries, spare, symbols->count, shift);
        sort_by_byte(spare, symbols->entries, symbols->count, shift + 8);
    }
    free(spare);
    return true;
}

struct elf_symbols *elf_symbols_load(const struct elf_image *image) {
    struct elf_symbols *symbols = calloc(1, sizeof *symbols);
    if (!symbols)
        return NULL;
    elf_view_open(&symbols->view, image);
    symbols->base = symbols->view.segments[0].address;
    find_tables(symbols);
    if (build_index(symbols))
        return symbols;
    elf_symbols_free(symbols);
    return NULL;
}

static bool read_symbol(const struct table *table, uint64_t index, Elf64_Sym *symbol) {
    return index < table->count &&
           safe_fetch_bytes(symbol, table->symbols + index * sizeof *symbol, sizeof *symbol) &&
           symbol->st_name < table->names_size;
}

/* The length of the symbol's name, without any @VERSION. */
static size_t name_length(const struct table *table, const Elf64_Sym *symbol) {
    size_t length = 0;
    for (; length < NAME_MAX_BYTES && symbol->st_name + length < table->names_size; length++) {
        uint8_t c = safe_fetch8(table->names + symbol->st_name + length);
        if (c == '\0' || c == '@')
            break;
    }
    return length;
}

static const char *copy_name(struct buffer *out, const struct table *table, const Elf64_Sym *symbol,
                             const char *suffix) {
    size_t length = name_length(table, symbol), suffix_size = strlen(suffix) + 1;
    char *name = (char *)buffer_reserve(out, length + suffix_size);
    if (!name || length == 0 || !safe_fetch_bytes(name, table->names + symbol->st_name, length))
        return NULL;
    memcpy(name + length, suffix, suffix_size);
    return name;
}

/* Ranks symbols that have the same address. The lowest is the one that a programmer would know:
 * with a size, with few leading underscores, global, and short. */
static uint64_t alias_rank(const struct table *table, const Elf64_Sym *symbol) {
    uint64_t underscores = 0;
    while (underscores < 3 && safe_fetch8(table->names + symbol->st_name + underscores) == '_')
        underscores++;
    uint64_t unsized = symbol->st_size == 0, local = ELF64_ST_BIND(symbol->st_info) == STB_LOCAL;
    return unsized << 40 | underscores << 36 | local << 32 | name_length(table, symbol);
}

/* How many entries start at or before the address. */
static size_t entries_up_to(const struct elf_symbols *symbols, uint64_t address) {
    size_t low = 0, high = symbols->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (symbols->base + symbols->entries[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Whether the code from `start` goes on as far as the address. It ends at the first return or jump
 * that no branch leads past. */
static bool code_reaches(const struct elf_view *view, uint64_t start, uint64_t address) {
    uint64_t distance = address - start;
    uintptr_t at = distance < UNSIZED_MAX_BYTES ? elf_view_at(view, start, distance + 1) : 0;
    for (uintptr_t wanted = at + distance, furthest = at; at;) {
        struct flow flow = emulator_flow(at);
        if (flow.next > wanted)
            return true;
        if (flow.step == STEP_BRANCH && flow.target > furthest)
            furthest = flow.target;
        bool goes_on =
            flow.step == STEP_PLAIN || flow.step == STEP_CALL || flow.step == STEP_BRANCH;
        at = goes_on || flow.next <= furthest ? flow.next : 0;
    }
    return false;
}

/* Whether the address is in the symbol's function. For a symbol without a size, the unwind table
 * decides. Failing that, the function ends with its section; or, in a stripped library, where
 * nameless functions may follow, with its code. */
static bool covers(const struct elf_symbols *symbols, const Elf64_Sym *symbol, uint64_t address) {
    const struct elf_view *view = &symbols->view;
    if (symbol->st_size > 0 || address == symbol->st_value)
        return address == symbol->st_value || address - symbol->st_value < symbol->st_size;
    uint64_t start = elf_view_function_start(view, address);
    Elf64_Shdr section;
    if (start)
        return start == symbol->st_value;
    if (symbols->table.symbols == symbols->dynamic.symbols)
        return code_reaches(view, symbol->st_value, address);
    return elf_view_section(view, symbol->st_shndx, &section) &&
           address - section.sh_addr < section.sh_size;
}

/* The best of the aliases entries[first] to entries[end - 1] that covers the address. */
static bool choose_alias(const struct elf_symbols *symbols, size_t first, size_t end,
                         uint64_t address, bool allow_unsized, Elf64_Sym *best) {
    const struct table *table = &symbols->table;
    uint64_t lowest = UINT64_MAX;
    for (size_t i = first; i < end && i < first + ALIASES_MAX; i++) {
        Elf64_Sym symbol;
        if (!read_symbol(table, symbols->entries[i].symbol, &symbol))
            continue;
        /* An alias with a size knows the function's end better. */
        allow_unsized &= symbol.st_size == 0;
        if ((symbol.st_size == 0 && !allow_unsized) || !covers(symbols, &symbol, address))
            continue;
        uint64_t rank = end - first > 1 ? alias_rank(table, &symbol) : 0;
        if (rank < lowest) {
            lowest = rank;
            *best = symbol;
        }
    }
    return lowest != UINT64_MAX && (best->st_size > 0 || allow_unsized);
}

static bool find_symbol(const struct elf_symbols *symbols, uint64_t address, Elf64_Sym *symbol) {
    /* The nearest symbol may be a short one inside the function that holds the address. */
    size_t end = entries_up_to(symbols, address);
    for (int step = 0; step < NESTING_MAX && end > 0; step++) {
        size_t first = end - 1;
        while (first > 0 && symbols->entries[first - 1].start == symbols->entries[first].start)
            first--;
        if (choose_alias(symbols, first, end, address, step == 0, symbol))
            return true;
        end = first;
    }
    return false;
}

/* Returns the slot of the entry that holds the address, and sets *start; or else returns 0. */
static uint64_t find_plt_slot(const struct elf_view *view, uint64_t address, uint64_t *start) {
    uint8_t code[ARCH_PLT_ENTRY_SIZE];
    for (uint64_t at = *start; address - at < ARCH_PLT_LONGEST_ENTRY; at -= ARCH_PLT_ALIGNMENT) {
        bool is_read = safe_fetch_bytes(code, elf_view_at(view, at, sizeof code), sizeof code);
        uint64_t slot = is_read ? arch_plt_slot(code, at) : 0;
        if (slot && address - at < arch_plt_entry_size(code)) {
            *start = at;
            return slot;
        }
    }
    return 0;
}

/* An entry of the procedure linkage table jumps through a slot, whose relocation has the name. */
static struct elf_function find_plt_entry(struct elf_symbols *symbols, uint64_t address) {
    const struct elf_view *view = &symbols->view;
    struct elf_function entry = {address & ~(uint64_t)(ARCH_PLT_ALIGNMENT - 1), NULL};
    uint64_t slot = find_plt_slot(view, address, &entry.start),
             size = elf_view_dynamic(view, DT_PLTRELSZ);
    uintptr_t relocations = elf_view_at(view, elf_view_dynamic_address(view, DT_JMPREL), size);
    for (uint64_t i = 0; slot && relocations && i < size / sizeof(Elf64_Rela); i++) {
        uintptr_t at = relocations + i * sizeof(Elf64_Rela);
        Elf64_Sym symbol;
        if (safe_fetch(at + offsetof(Elf64_Rela, r_offset)) != slot)
            continue;
        uint64_t index = ELF64_R_SYM(safe_fetch(at + offsetof(Elf64_Rela, r_info)));
        if (read_symbol(&symbols->dynamic, index, &symbol))
            entry.name = copy_name(&symbols->name, &symbols->dynamic, &symbol, "@plt");
        break;
    }
    return entry;
}

static struct elf_function find(struct elf_symbols *symbols, uint64_t address) {
    Elf64_Sym symbol = {0};
    for (int i = 0; i < PLT_SECTIONS; i++)
        if (address - symbols->plt[i].sh_addr < symbols->plt[i].sh_size)
            return find_plt_entry(symbols, address);
    if (find_symbol(symbols, address, &symbol))
        return (struct elf_function){symbol.st_value,
                                     copy_name(&symbols->name, &symbols->table, &symbol, "")};
    uint64_t start = elf_view_function_start(&symbols->view, address);
    return (struct elf_function){start ? start : address, NULL};
}

struct elf_function elf_symbols_find(struct elf_symbols *symbols, uint64_t address) {
    struct elf_function function = find(symbols, address);
    /* The file may have been overwritten in place, or another library loaded where this one was. */
    if (!elf_view_is_current(&symbols->view))
        function = (struct elf_function){address, NULL};
    if (++symbols->finds % FINDS_RESIDENT == 0)
        elf_view_release_pages(&symbols->view);
    return function;
}

size_t elf_symbols_size(const struct elf_symbols *symbols) {
    return sizeof *symbols + symbols->count * sizeof *symbols->entries + symbols->name.capacity;
}

void elf_symbols_free(struct elf_symbols *symbols) {
    if (!symbols)
        return;
    elf_view_close(&symbols->view);
    buffer_free(&symbols->name);
    free(symbols->entries);
    free(symbols);
}
