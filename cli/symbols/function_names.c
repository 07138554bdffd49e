#include "cli/symbols/function_names.h"

#include "cli/symbols/debug_file.h"
#include "common/demangle.h"
#include "common/jfr/class_names.h"
#include <stdlib.h>
#include <string.h>

/* No real process has more, and a damaged file must not make us search without end. */
enum { MAX_LIBRARIES = 4096 };

struct function {
    uint64_t start, size;
    size_t name; /* An offset into the library's `names`. */
    bool is_local;
};

struct library {
    char *file;
    struct buffer functions, names; /* The functions are sorted. Both are empty without a file. */
    bool is_used, is_withheld;
};

static struct keyed_table libraries; /* By build id. */

/* Of several names for one address, the best comes last: an exported one, and then the shortest. */
static int compare_functions(const void *a, const void *b, void *names) {
    const struct function *first = a, *second = b;
    if (first->start != second->start)
        return first->start < second->start ? -1 : 1;
    if (first->is_local != second->is_local)
        return first->is_local ? -1 : 1;
    const char *one = (const char *)names + first->name,
               *other = (const char *)names + second->name;
    return strlen(one) != strlen(other) ? (strlen(one) > strlen(other) ? -1 : 1)
                                        : strcmp(other, one);
}

static void read_functions(struct library *library, Dwfl_Module *module) {
    for (int i = 0, count = dwfl_module_getsymtab(module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &start, NULL, NULL, NULL);
        if (!name || !*name || !symbol.st_size || GELF_ST_TYPE(symbol.st_info) != STT_FUNC)
            continue;
        struct function function = {start, symbol.st_size, library->names.size,
                                    GELF_ST_BIND(symbol.st_info) == STB_LOCAL};
        buffer_append(&library->functions, &function, sizeof function);
        buffer_append(&library->names, name, strcspn(name, "@")); /* Without its version. */
        buffer_append(&library->names, "", 1);
    }
    if (library->functions.failed || library->names.failed)
        buffer_free(&library->functions);
    if (library->functions.size)
        qsort_r(library->functions.data, library->functions.size / sizeof(struct function),
                sizeof(struct function), compare_functions, library->names.data);
}

static struct library *library_of(const struct symbol *symbol) {
    uint32_t before = libraries.keys.count;
    size_t size = symbol->build_id ? strlen(symbol->build_id) : 0;
    if (!size || (before == MAX_LIBRARIES && !intern_has(&libraries.keys, symbol->build_id, size)))
        return NULL;
    uint32_t number = keyed_add(&libraries, symbol->build_id, size, &(struct library){.file = NULL},
                                sizeof(struct library));
    if (keyed_failed(&libraries))
        return NULL;
    struct library *library = (struct library *)libraries.rows.data + number;
    if (number == before) {
        struct debug_file file = debug_file_find_symbols(symbol->build_id, symbol->library);
        library->file = strdup(symbol->holder);
        if (file.session)
            read_functions(library, file.module);
        debug_file_close(&file);
    }
    return library;
}

static const char *name_at(const struct library *library, uint64_t address) {
    const struct function *functions = (const struct function *)library->functions.data;
    size_t low = 0, high = library->functions.size / sizeof *functions;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (functions[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address - functions[low - 1].start < functions[low - 1].size
               ? (const char *)library->names.data + functions[low - 1].name
               : NULL;
}

bool function_names_find(const struct symbol *symbol, char *out, size_t size) {
    if (!jfr_is_stripped(symbol->holder, symbol->name))
        return false;
    char *rest;
    uint64_t address = strtoull(symbol->name + strlen(symbol->holder) + 1, &rest, 16);
    struct library *library = library_of(symbol);
    const char *name = library && !library->is_withheld ? name_at(library, address) : NULL;
    if (name) {
        library->is_used = true;
        demangle(name, out, size);
        return true;
    }
    if (strncmp(rest, SYSTEM_CALL_MARK, strlen(SYSTEM_CALL_MARK)) != 0)
        return false;
    snprintf(out, size, "%s", rest + 1);
    return true;
}

/* Withholds the names of each build of the file other than `build_id`, unless that has named
 * functions too. */
static bool withhold_other_builds(const char *file, size_t length, const char *build_id) {
    size_t count;
    struct library *all = (struct library *)keyed_rows(&libraries, &count);
    for (uint32_t i = 0; i < count; i++)
        if (all[i].is_used && strcmp(intern_get(&libraries.keys, i, NULL), build_id) == 0)
            return false;
    bool has_changed = false;
    for (struct library *each = all; count > 0; each++, count--) {
        if (each->is_used && !each->is_withheld && each->file && strlen(each->file) == length &&
            memcmp(each->file, file, length) == 0)
            has_changed = each->is_withheld = true;
    }
    return has_changed;
}

bool function_names_withhold_uneven(const struct profile *profile) {
    size_t count;
    const struct method *methods = profile_methods(profile, &count);
    bool has_changed = false;
    for (size_t i = 0; i < count; i++) {
        const char *name = profile_name(profile, methods[i].name), *offset = strstr(name, "+0x");
        if (offset)
            has_changed |= withhold_other_builds(name, (size_t)(offset - name),
                                                 profile_name(profile, methods[i].build_id));
    }
    return has_changed;
}
