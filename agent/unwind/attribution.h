/* Decides which position, of those in a compiled method's debug information, an instruction's time
 * belongs to. Only the positions of calls and safepoints are exact. The others have gaps, and some
 * describe other code than that before them. Signal-safe. */
#pragma once
#include "agent/hotspot/code.h"

enum { ATTRIBUTION_CACHE_SIZE = 512 };

struct attribution {
    uintptr_t pc;      /* For scope_at; 0 if the code is of no bytecode, as an epilogue is. */
    unsigned doubtful; /* How many of that scope's innermost methods may not have been called. */
};

/* Starts as zeros, and serves one walk at a time. */
struct attribution_cache {
    struct attribution_entry {
        uintptr_t pc;
        uint32_t compile_id;
        struct attribution result;
    } entries[ATTRIBUTION_CACHE_SIZE];
};

/* For a thread that a timer interrupted at `pc`. Here and below, the blob is a compiled method that
 * has positions. */
struct attribution attribution_of_interrupt(struct attribution_cache *cache,
                                            const struct blob *blob, uintptr_t pc);

/* For a frame that will resume at `pc`: in a handler, or after a call that is no safepoint. */
struct attribution attribution_of_resume(const struct blob *blob, uintptr_t pc);
