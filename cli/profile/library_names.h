/* Gives a library the same name in every run. A jar often unpacks its JNI library under a random
 * name, and a function without a symbol is named after its library. */
#pragma once
#include "cli/base/keyed_table.h"

/* All zeros is empty. */
struct library_names {
    struct intern names;
    struct keyed_table by_build_id; /* The number of each library's name. */
};

/* Appends the name of the library whose file name is the first `size` bytes of `file`. A random
 * part becomes '*', and all files with one build id get the name of the first. `build_id` may be
 * NULL. */
void library_names_append(struct library_names *known, struct buffer *out, const char *file,
                          size_t size, const char *build_id);

void library_names_free(struct library_names *known);
