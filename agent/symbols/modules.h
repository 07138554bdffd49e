/* The libraries in the process, listed outside the signal handler for use inside it. No library is
 * kept from being unloaded. Instead, modules_find checks each time that the build id (or the first
 * bytes) are still there; it skips that for the JVM, the agent, libc and the launcher. */
#pragma once
#include "agent/symbols/elf_symbols.h"
#include <limits.h>

enum module_role {
    MODULE_OTHER,
    MODULE_JVM,
    MODULE_AGENT,
    MODULE_STARTUP, /* The C library and the launcher, whose frames lie under every thread. */
};

struct module {
    uint32_t id; /* Not 0, and no other module has it. */
    enum module_role role;
    uintptr_t low, high;    /* The range of all its segments. */
    uintptr_t unwind_index; /* Its .eh_frame_hdr, or 0. */
    bool has_build_id;
    struct elf_image image; /* Its path is valid only in a result of modules_describe. */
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

/* Frees the list. No other function here may be running. */
void modules_stop(void);
