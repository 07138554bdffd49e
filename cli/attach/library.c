#include "cli/attach/library.h"

#include "cli/attach/process.h"
#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool library_find_agent(char path[PATH_MAX], struct error *err) {
    char tool[PATH_MAX] = "";
    if (readlink("/proc/self/exe", tool, sizeof tool - 1) < 0)
        return error_set(err, "/proc/self/exe: %s; mount /proc", strerror(errno));
    const char *home = dirname(dirname(tool));
    snprintf(path, PATH_MAX, "%s/lib/" LIBRARY_NAME, strcmp(home, "/") == 0 ? "" : home);
    return access(path, R_OK) == 0 ||
           error_set(err, "%s: %s; keep sampler's bin and lib folders side by side", path,
                     strerror(errno));
}

static bool find_beside(const char *agent, struct library_file *file) {
    snprintf(file->path, sizeof file->path, "%.*s%s", (int)(strlen(agent) - strlen(LIBRARY_NAME)),
             agent, file->name);
    return access(file->path, R_OK) == 0;
}

/* Asks the dynamic loader, since only it knows its whole search path. */
static bool find_in_system(struct library_file *file) {
    struct link_map *map;
    void *handle = dlopen(file->name, RTLD_LAZY | RTLD_LOCAL);
    if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, &map) != 0)
        return false;
    snprintf(file->path, sizeof file->path, "%s", map->l_name);
    return true;
}

bool library_find_all(struct library *library, struct error *err) {
    static const char *const others[LIBRARY_FILES_MAX - 1] = {"liblzma.so.5", "libunwind.so.8",
                                                              "libunwind-" PROCESSOR ".so.8"};
    library->files[0].name = LIBRARY_NAME;
    library->count = 1;
    if (!library_find_agent(library->files[0].path, err))
        return false;
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        struct library_file *file = &library->files[library->count];
        file->name = others[i];
        library->count += find_beside(library->files[0].path, file) || find_in_system(file);
    }
    return true;
}

int library_glibc_version(int fd) {
    static const char start[] = "\0GLIBC_2.";
    struct buffer bytes = {0};
    long newest = 0;
    if (process_read_fd(fd, &bytes)) {
        const uint8_t *at = bytes.data, *end = at + bytes.size;
        while ((at = memmem(at, (size_t)(end - at), start, sizeof start - 1))) {
            at += sizeof start - 1;
            long version = strtol((const char *)at, NULL, 10);
            newest = version > newest && version < 1000 ? version : newest;
        }
    }
    buffer_free(&bytes);
    return (int)newest;
}
