/* Finds the file that has a library's debug information. It asks no server. */
#pragma once
#include <elfutils/libdwfl.h>
#include <stdbool.h>

struct debug_file {
    Dwfl *session; /* NULL if none was found. */
    Dwfl_Module *module;
    Dwarf *dwarf; /* NULL if the file has only symbols. */
};

/* Accepts only a file with this build id, which is in hex. `folder` is searched first, and may be
 * NULL. */
struct debug_file debug_file_find(const char *build_id, const char *library, const char *folder);

/* The same for a symbol table alone, which is much quicker. `dwarf` stays NULL. */
struct debug_file debug_file_find_symbols(const char *build_id, const char *library);

bool debug_file_has_symbol_table(Elf *elf);

void debug_file_close(struct debug_file *file);
