/* The files of cli/formats/viewer, which the build puts into the program. */
#pragma once
#include <stddef.h>

struct embedded {
    const char *name;
    const unsigned char *bytes; /* A NUL follows them. */
    size_t size;
};

/* Ends with a row of zeros. */
extern const struct embedded embedded_files[];
