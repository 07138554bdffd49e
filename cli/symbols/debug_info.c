#include "cli/symbols/debug_info.h"

#include "cli/symbols/debug_file.h"
#include "cli/symbols/function_names.h"
#include "common/demangle.h"
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_BYTES = 1024, MAX_LISTED = 5 };

struct library {
    struct debug_file file;
    uint32_t name;
};

struct debug_info {
    const char *folder;
    struct keyed_table libraries; /* By build id. */
    /* From a library and an address to its list of frames in `runs`. */
    struct keyed_table addresses;
    struct intern runs;
};

/* The frames at one address, while they are being added. */
struct source_lookup {
    struct profile *profile;
    const struct symbol *symbol;
    struct frame next;
    uint32_t *frames;
    size_t count;
};

struct debug_info *debug_info_new(const char *folder) {
    struct debug_info *debug = calloc(1, sizeof *debug);
    if (debug)
        debug->folder = folder;
    return debug;
}

void debug_info_free(struct debug_info *debug) {
    if (!debug)
        return;
    struct library *libraries = (struct library *)debug->libraries.rows.data;
    for (size_t i = 0; i < debug->libraries.rows.size / sizeof *libraries; i++)
        debug_file_close(&libraries[i].file);
    keyed_free(&debug->libraries);
    keyed_free(&debug->addresses);
    intern_free(&debug->runs);
    free(debug);
}

/* Falls back on a search of all units, because clang writes no .debug_aranges. */
static bool find_unit(Dwarf *dwarf, Dwarf_Addr address, Dwarf_Die *unit) {
    if (dwarf_addrdie(dwarf, address, unit))
        return true;
    for (Dwarf_CU *next = NULL; dwarf_get_units(dwarf, next, &next, NULL, NULL, unit, NULL) == 0;)
        if (dwarf_haspc(unit, address) == 1)
            return true;
    return false;
}

static void set_source(struct source_lookup *lookup, const char *file, Dwarf_Word line) {
    bool is_known = file && line > 0 && line <= INT32_MAX;
    lookup->next.file = is_known ? profile_add_name(lookup->profile, file) : 0;
    lookup->next.line = is_known ? (uint32_t)line : 0;
}

/* With a NULL `linker_name`, uses the name that the frame has without --lines. */
static void add_function(struct source_lookup *lookup, const char *linker_name,
                         enum frame_type type) {
    struct symbol symbol = *lookup->symbol;
    char name[NAME_BYTES];
    if (linker_name) {
        demangle(linker_name, name, sizeof name);
        symbol.name = name;
    } else if (function_names_find(&symbol, name, sizeof name)) {
        symbol.name = name;
    }
    lookup->next.method = profile_add_method(lookup->profile, &symbol);
    lookup->next.type = type;
    lookup->frames[lookup->count++] = profile_add_frame(lookup->profile, lookup->next);
}

static const char *function_name(Dwarf_Die *function) {
    Dwarf_Attribute found;
    const char *name = dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &found));
    return name ? name : dwarf_diename(function);
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned attribute) {
    Dwarf_Attribute found;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(entry, attribute, &found), &number) == 0 ? number : 0;
}

/* Adds the functions that are inlined at the address. From an inlined function, dwarf_getscopes
 * goes on to where it was defined. We need where it was called, which dwarf_getscopes_die gives. */
static void add_inlined(struct source_lookup *lookup, Dwarf_Die *unit, Dwarf_Addr address) {
    Dwarf_Die *inner = NULL, *scopes = NULL;
    Dwarf_Files *files;
    int count =
        dwarf_getsrcfiles(unit, &files, NULL) == 0 && dwarf_getscopes(unit, address, &inner) > 0
            ? dwarf_getscopes_die(inner, &scopes)
            : 0;
    for (int i = 0; i < count && dwarf_tag(&scopes[i]) != DW_TAG_subprogram; i++) {
        if (dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine)
            continue;
        const char *name = function_name(&scopes[i]);
        if (name && lookup->count < DEBUG_MAX_FRAMES - 1)
            add_function(lookup, name, FRAME_INLINED);
        set_source(lookup, dwarf_filesrc(files, number_of(&scopes[i], DW_AT_call_file), NULL, NULL),
                   number_of(&scopes[i], DW_AT_call_line));
    }
    free(inner);
    free(scopes);
}

/* The agent names a function that has no symbol like libz.so.1+0x3a10. */
static bool is_stripped(const struct symbol *symbol) {
    size_t size = strlen(symbol->holder);
    return strncmp(symbol->name, symbol->holder, size) == 0 && symbol->name[size] == '+';
}

static const char *symbol_at(Dwfl_Module *module, Dwarf_Addr address) {
    GElf_Off offset;
    GElf_Sym symbol;
    const char *name = dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);
    return name && offset < symbol.st_size ? name : NULL;
}

static void locate(struct source_lookup *lookup, const struct debug_file *file,
                   enum frame_type type, Dwarf_Addr address) {
    Dwarf_Die unit;
    if (file->dwarf && find_unit(file->dwarf, address, &unit)) {
        Dwarf_Line *source = dwarf_getsrc_die(&unit, address);
        int line = 0;
        dwarf_lineno(source, &line);
        set_source(lookup, dwarf_linesrc(source, NULL, NULL), (Dwarf_Word)line);
        add_inlined(lookup, &unit, address);
    }
    add_function(lookup, is_stripped(lookup->symbol) ? symbol_at(file->module, address) : NULL,
                 type);
}

size_t debug_info_frames(struct profile *profile, const struct symbol *symbol, enum frame_type type,
                         uint32_t address, uint32_t frames[DEBUG_MAX_FRAMES]) {
    struct debug_info *debug = profile->debug;
    if (!symbol->build_id || !*symbol->build_id)
        return 0;
    uint32_t before = debug->libraries.keys.count;
    uint32_t key[] = {0, address};
    key[0] = keyed_add(&debug->libraries, symbol->build_id, strlen(symbol->build_id),
                       &(struct library){.name = 0}, sizeof(struct library));
    if (keyed_failed(&debug->libraries))
        return 0;
    struct library *library = (struct library *)debug->libraries.rows.data + key[0];
    if (key[0] == before)
        *library =
            (struct library){debug_file_find(symbol->build_id, symbol->library, debug->folder),
                             profile_add_name(profile, symbol->holder)};
    if (!library->file.session)
        return 0;

    before = debug->addresses.keys.count;
    uint32_t number = keyed_add(&debug->addresses, key, sizeof key, &(uint32_t){0}, sizeof number);
    if (keyed_failed(&debug->addresses) || debug->runs.failed)
        return 0;
    uint32_t *run = (uint32_t *)debug->addresses.rows.data + number;
    if (number == before) {
        struct source_lookup lookup = {.profile = profile, .symbol = symbol, .frames = frames};
        locate(&lookup, &library->file, type, address);
        *run = intern_add(&debug->runs, frames, lookup.count * sizeof *frames);
        return lookup.count;
    }
    size_t size;
    const char *known = intern_get(&debug->runs, *run, &size);
    memcpy(frames, known, size);
    return size / sizeof *frames;
}

void debug_info_print_missing(FILE *out, const struct profile *profile) {
    const struct buffer *rows = &profile->debug->libraries.rows;
    const struct library *libraries = (const struct library *)rows->data;
    size_t lacking = 0;
    for (size_t i = 0; i < rows->size / sizeof *libraries; i++)
        if (!libraries[i].file.dwarf && lacking++ < MAX_LISTED)
            fprintf(out, "%s%s", lacking > 1 ? ", " : "--lines: no debug file has the build id of ",
                    profile_name(profile, libraries[i].name));
    if (lacking > MAX_LISTED)
        fprintf(out, " and %zu more", lacking - MAX_LISTED);
    if (lacking)
        fputs("; install the debug packages, or name a folder with --debug-dir\n", out);
}
