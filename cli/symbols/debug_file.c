#include "cli/symbols/debug_file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SYSTEM_FOLDER "/usr/lib/debug"

struct search {
    const char *build_id;
    bool wants_dwarf, is_over;
    struct debug_file best;
};

/* Replaces libdw's own search, which would contact the servers in DEBUGINFOD_URLS. */
static int find_no_more(Dwfl_Module *module, void **user, const char *name, Dwarf_Addr base,
                        const char *file, const char *link, GElf_Word sum, char **found) {
    (void)module, (void)user, (void)name, (void)base, (void)file, (void)link, (void)sum,
        (void)found;
    return -1;
}

static bool has_build_id(Dwfl_Module *module, const char *hex) {
    const unsigned char *bytes;
    GElf_Addr place;
    dwfl_module_getelf(module, &place);
    int size = dwfl_module_build_id(module, &bytes, &place);
    if (size <= 0 || strlen(hex) != 2 * (size_t)size)
        return false;
    for (int i = 0; i < size; i++, hex += 2) {
        char pair[3];
        snprintf(pair, sizeof pair, "%02x", bytes[i]);
        if (memcmp(pair, hex, 2) != 0)
            return false;
    }
    return true;
}

bool debug_file_has_symbol_table(Elf *elf) {
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
            return true;
    return false;
}

/* A path comes from a recording, so it could name a FIFO or a device. */
static struct debug_file open_file(const char *path, const char *build_id) {
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_no_more};
    struct debug_file file = {0};
    struct stat status;
    int fd = stat(path, &status) == 0 && S_ISREG(status.st_mode)
                 ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                 : -1;
    if (fd < 0)
        return file;
    file.session = dwfl_begin(&callbacks);
    file.module = file.session ? dwfl_report_elf(file.session, "", path, fd, 0, true) : NULL;
    if (!file.module)
        close(fd);
    if (!file.module || dwfl_report_end(file.session, NULL, NULL) != 0 ||
        !has_build_id(file.module, build_id))
        debug_file_close(&file);
    return file;
}

/* The first file with what is wanted wins, or else the first with the build id. Opening DWARF can
 * mean decompressing all of it. */
__attribute__((format(printf, 2, 3))) static void try_path(struct search *search,
                                                           const char *format, ...) {
    if (search->is_over)
        return;
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    struct debug_file file = open_file(path, search->build_id);
    Dwarf_Addr bias;
    if (!file.session)
        return;
    file.dwarf = search->wants_dwarf ? dwfl_module_getdwarf(file.module, &bias) : NULL;
    search->is_over = search->wants_dwarf
                          ? file.dwarf != NULL
                          : debug_file_has_symbol_table(dwfl_module_getelf(file.module, &bias));
    if (search->is_over || !search->best.session) {
        debug_file_close(&search->best);
        search->best = file;
    } else {
        debug_file_close(&file);
    }
}

static void try_beside(struct search *search, const char *folder, int size, const char *name) {
    const char *dot = strrchr(name, '.');
    try_path(search, "%.*s/%s.debug", size, folder, name);
    try_path(search, "%.*s/.debug/%s.debug", size, folder, name);
    try_path(search, "%.*s/%.*s.debuginfo", size, folder, dot ? (int)(dot - name) : INT_MAX, name);
    try_path(search, "%.*s/%s", size, folder, name);
}

static struct debug_file find(const char *build_id, const char *library, const char *folder,
                              bool wants_dwarf) {
    struct search search = {.build_id = build_id, .wants_dwarf = wants_dwarf};
    if (strlen(build_id) < 4 || build_id[strspn(build_id, "0123456789abcdef")])
        return search.best;
    const char *name = basename(library), *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (folder) {
        try_path(&search, "%s/.build-id/%.2s/%s.debug", folder, build_id, build_id + 2);
        try_beside(&search, folder, INT_MAX, name);
    }
    try_path(&search, SYSTEM_FOLDER "/.build-id/%.2s/%s.debug", build_id, build_id + 2);
    try_path(&search, SYSTEM_FOLDER "%s.debug", library);
    if (cache && *cache)
        try_path(&search, "%s/debuginfod_client/%s/debuginfo", cache, build_id);
    else if (home)
        try_path(&search, "%s/.cache/debuginfod_client/%s/debuginfo", home, build_id);
    try_beside(&search, library, (int)(name - library), name);
    return search.best;
}

struct debug_file debug_file_find(const char *build_id, const char *library, const char *folder) {
    return find(build_id, library, folder, true);
}

struct debug_file debug_file_find_symbols(const char *build_id, const char *library) {
    return find(build_id, library, NULL, false);
}

void debug_file_close(struct debug_file *file) {
    dwfl_end(file->session);
    *file = (struct debug_file){0};
}
