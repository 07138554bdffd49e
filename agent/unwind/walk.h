/* Walks one stack from its leaf to its root, through Java, stubs and native code. Signal-safe. */
#pragma once
#include "agent/arch/arch.h"
#include "agent/model/sample.h"

struct walker;

/* `memory` is walker_size(depth) bytes of zeros, aligned to 16. The walker lives there. */
size_t walker_size(unsigned depth);
struct walker *walker_init(void *memory, unsigned depth);

struct walk_result {
    const uint64_t *frames; /* Valid until the walker's next walk. */
    unsigned count;         /* At most the depth and one marker. */
    enum vm_tag vm_tag;
    enum health_field method; /* How the Java frames were named. */
    enum marker flaw;         /* The worst, or MARKER_NONE. */
    bool has_new_method, has_unknown_code;
    struct virtual_thread mounted;
};

/* The kind of code that the calling thread runs at pc. `thread` is its JavaThread, or 0. */
enum vm_tag walk_tag(uintptr_t pc, uintptr_t thread);

/* The calling thread, as its signal handler found it. `thread` is its JavaThread, or 0. */
struct walk_result walk_interrupted(struct walker *walker, uintptr_t thread,
                                    const ucontext_t *context);

/* Another thread, which is blocked at `at`, whose fp is not known. If its pc is 0, the walk starts
 * from the last Java frame. The result is nonsense if the thread runs meanwhile. */
struct walk_result walk_blocked(struct walker *walker, uintptr_t thread, struct position at);

/* The calling thread, which is in a native method or a JVMTI callback: from its last Java frame. */
struct walk_result walk_callers(struct walker *walker, uintptr_t thread);
