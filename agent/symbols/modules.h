/* The libraries in the process, listed outside the signal handler for use inside it.
 * None is pinned: a module is recognised by its bytes each time that it is used. */
#pragma once
#include "agent/symbols/elf_symbols.h"
#include <limits.h>

enum module_role {
    MODULE_OTHER,
    MODULE_JVM,
    MODULE_AGENT,
    MODULE_STARTER, /* The C library and the launcher, whose frames lie under every thread. */
};

struct module {
    uint32_t id; /* Not 0, and no other module has it. */
    enum module_role role;
    uintptr_t low, high;    /* All its segments. */
    uintptr_t unwind_index; /* Its .eh_frame_hdr, or 0. */
    bool has_build_id;
    struct elf_image image; /* The path is for modules_describe alone. */
};

struct module_description {
    struct module module;
    bool loaded;
    char path[PATH_MAX];
    char build_id[2 * BUILD_ID_MAX + 1]; /* In hex; empty if it has none. */
};

/* `inside_jvm` is any address in libjvm.so. Returns false when out of memory. */
bool modules_start(const void *inside_jvm);

/* Brings the list up to date; cheap if nothing changed. Never in a signal handler. */
void modules_refresh(void);

/* Signal-safe. Copies the module that is mapped at pc now. False if it is not in the list. */
bool modules_find(uintptr_t pc, struct module *out);

/* Never in a signal handler. False if the module has been unloaded and forgotten. */
bool modules_describe(uint32_t id, struct module_description *out);

/* Once nothing above can run. */
void modules_stop(void);
