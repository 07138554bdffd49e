/* Walks one stack from its leaf to its root, through Java, stubs and native code. Signal-safe. */
#pragma once
#include "agent/arch/arch.h"
#include "agent/model/sample.h"

struct walker;

/* A walker is the scratch space and caches for one walk at a time. `memory` is walker_size(depth)
 * bytes of zeros, aligned to ARCH_STACK_ALIGNMENT. The walker lives there, and needs no cleanup. */
size_t walker_size(unsigned depth);
struct walker *walker_init(void *memory, unsigned depth);

struct walk_result {
    const uint64_t *frames; /* Valid until the walker's next walk. */
    unsigned count;         /* At most the depth and one marker. */
    enum vm_tag vm_tag;
    enum health_field method; /* The Health counter for how the Java frames were named. */
    enum marker flaw;         /* The most serious marker among the frames, or MARKER_NONE. */
    bool has_new_method, has_unknown_code;
    struct virtual_thread mounted;
};

/* The kind of code that the calling thread runs at pc. `thread` is its JavaThread, or 0. */
enum vm_tag walk_tag(uintptr_t pc, uintptr_t thread);

/* Walks the calling thread from its signal context. `thread` is its JavaThread, or 0. */
struct walk_result walk_interrupted(struct walker *walker, uintptr_t thread,
                                    const ucontext_t *context);

/* Walks another thread, which is blocked at `at`; the fp need not be known. If at.pc is 0, the walk
 * starts from the last Java frame. The result is garbage if the thread runs meanwhile, which the
 * caller must check afterwards. */
struct walk_result walk_blocked(struct walker *walker, uintptr_t thread, struct position at);

/* After walk_blocked: notes in the leaf of its result which system call the thread is in. */
void walk_note_system_call(struct walker *walker, long call);

/* Walks the calling thread from its last Java frame. For a native method or a JVMTI callback. */
struct walk_result walk_callers(struct walker *walker, uintptr_t thread);
