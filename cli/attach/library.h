/* Locates the agent's libraries in the tool's own file system. */
#pragma once
#include "common/error.h"
#include <limits.h>
#include <stddef.h>

#define LIBRARY_NAME "libsampler.so"

enum { LIBRARY_FILES_MAX = 4 };

struct library {
    size_t count;
    struct library_file {
        const char *name; /* The name by which it is loaded. */
        char path[PATH_MAX];
    } files[LIBRARY_FILES_MAX]; /* The agent, then the libraries of libunwind that were found. */
};

/* Finds the agent in ../lib from our own binary. */
bool library_find_agent(char path[PATH_MAX], struct error *err);

/* Also finds libunwind, beside the agent or in the system. */
bool library_find_all(struct library *library, struct error *err);

/* The N of the newest GLIBC_2.N that an ELF file needs or provides, or 0. Closes `fd`, which may be
 * -1. */
int library_glibc_version(int fd);
