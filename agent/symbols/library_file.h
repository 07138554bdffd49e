/* Maps a library's file. The loader maps no symbol table, so only the file has the names of the
 * functions that are not exported. Never in a signal handler.
 *
 * Both functions return a read-only mapping and set *size, or return NULL. The caller unmaps it,
 * and reads it only through safe_fetch.h, as it may reach past the file's end. */
#pragma once
#include "agent/symbols/elf_symbols.h"

void *library_file_map_path(const char *path, size_t *size);

/* The file that is loaded as this image, even if it has been deleted or replaced. Many jars unpack
 * their JNI library, load it and delete it. Takes Linux 5.13, or else CAP_SYS_ADMIN or
 * CAP_CHECKPOINT_RESTORE. */
void *library_file_map_loaded(const struct elf_image *image, size_t *size);
