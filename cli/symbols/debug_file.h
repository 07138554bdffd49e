/* Finds the file that has a library's debug information. It asks no server. */
#pragma once
#include <elfutils/libdwfl.h>

struct debug_file {
    Dwfl *session; /* NULL if none was found. */
    Dwfl_Module *module;
    Dwarf *dwarf; /* NULL if the file has only symbols. */
};

/* Accepts only a file with this build id, which is in hex. `folder` is searched first, and may be
 * NULL. */
struct debug_file debug_file_find(const char *build_id, const char *library, const char *folder);

void debug_file_close(struct debug_file *file);
