#include "cli/attach/process_fs.h"
#include "cli/base/intern.h"
#include "cli/client/doctor/findings.h"
#include "cli/symbols/debug_file.h"
#include <elfutils/libdwelf.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { MAX_NAMED = 12, MAX_ID_BYTES = 64 };

enum names { NAMES_ALL, NAMES_IN_DEBUG_FILE, NAMES_STRIPPED, NAMES_GONE, NAMES_COUNT };

struct group {
    unsigned count;
    struct buffer names;
};

static bool has_debug_file(Elf *elf, const char *path) {
    const void *id;
    char hex[2 * MAX_ID_BYTES + 1] = "";
    ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
    for (ssize_t i = 0; i < size && i < MAX_ID_BYTES; i++)
        snprintf(hex + 2 * i, 3, "%02x", ((const uint8_t *)id)[i]);
    struct debug_file file = debug_file_find_symbols(hex, path);
    bool is_found = file.session &&
                    debug_file_has_symbol_table(dwfl_module_getelf(file.module, &(GElf_Addr){0}));
    debug_file_close(&file);
    return is_found;
}

static enum names state_of(const struct process *process, const char *path) {
    int fd = process_fs_open(process, path);
    if (fd < 0)
        return NAMES_GONE;
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    enum names state = debug_file_has_symbol_table(elf) ? NAMES_ALL
                       : has_debug_file(elf, path)      ? NAMES_IN_DEBUG_FILE
                                                        : NAMES_STRIPPED;
    elf_end(elf);
    close(fd);
    return state;
}

static void add_name(struct group *group, const char *name) {
    if (++group->count > MAX_NAMED + 1)
        return;
    buffer_append_text(&group->names, group->count > 1 ? ", " : "");
    if (group->count > MAX_NAMED)
        buffer_append_text(&group->names, "and more");
    else /* findings_add would take a ';' for the start of the remedy. */
        buffer_append(&group->names, name, strcspn(name, ";"));
}

/* Sorts the executable mappings into groups. A line of `maps` has an address range, then
 * permissions such as r-xp. */
static void sort_libraries(const struct process *process, char *maps, const char *glob,
                           struct group groups[NAMES_COUNT]) {
    struct intern seen = {0};
    while (maps) {
        char *line = strsep(&maps, "\n"), *path = strchr(line, '/');
        if (!path || strncmp(strchrnul(line, ' '), " r-x", strlen(" r-x")) != 0 ||
            intern_has(&seen, path, strlen(path)))
            continue;
        intern_add(&seen, path, strlen(path));
        char *name = strrchr(path, '/') + 1, *deleted = strstr(name, " (deleted)");
        if (deleted)
            *deleted = '\0';
        if (fnmatch(glob, name, 0) == 0 && !strstr(path, "/.sampler-lib-"))
            add_name(&groups[deleted ? NAMES_GONE : state_of(process, path)], name);
    }
    intern_free(&seen);
}

/* See agent/symbols/library_file.h. */
static bool can_map_deleted_files(void) {
    struct utsname system = {0};
    uname(&system);
    return strverscmp(system.release, "5.13") >= 0;
}

void examine_symbols(struct findings *findings, const struct process *process, const char *glob) {
    static const char *const texts[NAMES_COUNT] = {
        [NAMES_STRIPPED] = "stripped, so only exported functions have names; install their "
                           "debug files (libc6-dbg or openjdk-N-dbg on Debian, say), or name their "
                           "folder with --debug-dir",
        [NAMES_GONE] =
            "deleted or replaced after loading, so on this kernel only exported functions have "
            "names unless the JVM runs as root; keep the files, or use Linux 5.13 or later",
    };
    struct group groups[NAMES_COUNT] = {0};
    struct buffer maps = {0};
    elf_version(EV_CURRENT);
    if (process_read(process, "maps", &maps))
        sort_libraries(process, (char *)maps.data, glob, groups);
    buffer_free(&maps);
    for (int state = 0; state < NAMES_COUNT; state++) {
        struct group *group = &groups[state];
        if (group->count && state == NAMES_ALL)
            findings_add(findings, GRADE_FINE, "symbols", "%.*s: all there", (int)group->names.size,
                         group->names.data);
        else if (group->count && state == NAMES_IN_DEBUG_FILE)
            findings_add(findings, GRADE_FINE, "symbols",
                         "%.*s: stripped, with debug files at hand", (int)group->names.size,
                         group->names.data);
        else if (group->count && state == NAMES_GONE && can_map_deleted_files())
            findings_add(
                findings, GRADE_FINE, "symbols",
                "%.*s: deleted or replaced after loading, but still mapped with any symbols",
                (int)group->names.size, group->names.data);
        else if (group->count)
            findings_add(findings, GRADE_LIMITS, "symbols", "%.*s: %s", (int)group->names.size,
                         group->names.data, texts[state]);
        buffer_free(&group->names);
    }
}
