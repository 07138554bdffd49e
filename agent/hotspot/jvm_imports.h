/* Puts a function of ours between libjvm.so and a function that it imports from the C library, by
 * changing one word of its GOT. One thread at a time, never a signal handler. */
#pragma once
#include <stdbool.h>

struct jvm_import {
    const char *name;
    void *function; /* The one with that name. */
    void *hook;
    /* What the hook has displaced, if that is known to be bound: perhaps another library's hook. */
    void *_Atomic next;
    bool is_hooked;
};

/* What the hook must call. A jump through the GOT orders no loads, so a thread can be in the hook
 * before it sees `next`. */
static inline void *jvm_imports_next(const struct jvm_import *import) {
    void *next = import->next;
    return next ? next : import->function;
}

/* Installs or removes the hook, and returns whether it is installed. Threads may still be in a hook
 * that was removed. It can only be installed during a recording. If another library has hooked the
 * import after us, ours stays. */
bool jvm_imports_hook(struct jvm_import *import, bool is_wanted);
