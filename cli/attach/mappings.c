#include "cli/attach/mappings.h"

#include "cli/attach/library.h"
#include "cli/attach/process_fs.h"
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* A path may end in " (deleted)". */
static void note(struct mappings *mappings, uintptr_t address, bool is_writable, const char *path) {
    const char *name = strrchr(path, '/') + 1, *perfdata = strstr(path, "/hsperfdata_");
    if (starts_with(name, "libjvm.so") && !mappings->jvm) {
        mappings->jvm = address;
        snprintf(mappings->jvm_path, sizeof mappings->jvm_path, "%s", path);
        /* Java 8 has lib/amd64/server. Since Java 9 the path is lib/server. */
        mappings->is_java8 = fnmatch("*/lib/amd64/*/libjvm.so*", path, 0) == 0 ||
                             fnmatch("*/lib/aarch64/*/libjvm.so*", path, 0) == 0;
    }
    mappings->is_openj9 |= starts_with(name, "libj9vm");
    /* Except on Alpine, musl's loader is a link to libc.so. */
    mappings->is_musl |= starts_with(name, "ld-musl-") || strcmp(name, "libc.so") == 0;
    mappings->has_agent |= starts_with(name, LIBRARY_NAME);
    if (starts_with(name, "libc.so.") || fnmatch("libc-2.*.so", name, 0) == 0)
        snprintf(mappings->libc, sizeof mappings->libc, "%s", path);
    /* A monitor such as jstat or VisualVM also maps the files of other JVMs, but only to read. */
    if (perfdata && is_writable)
        snprintf(mappings->perfdata, sizeof mappings->perfdata, JVM_FOLDER "%s", perfdata);
}

bool mappings_read(const struct process *process, struct mappings *mappings) {
    *mappings = (struct mappings){0};
    struct buffer text = {0};
    bool readable = process_read(process, "maps", &text);
    for (char *rest = readable ? (char *)text.data : NULL; rest;) {
        const char *line = strsep(&rest, "\n"), *path = strchr(line, '/');
        if (path)
            note(mappings, (uintptr_t)strtoull(line, NULL, 16),
                 strncmp(strchrnul(line, ' '), " rw", 3) == 0, path);
    }
    buffer_free(&text);
    return readable;
}
