/* Code that signs its return address says so with a call frame instruction of its own, on which
 * libunwind fails before version 1.7. The walker strips every return address anyway. So libunwind
 * is shown a DW_CFA_nop in place of each such instruction. Signal-safe. */
#pragma once
#include <stdint.h>

/* A pass over the call frame instructions of one function. All zeros hides nothing. */
struct signing_marks {
    uintptr_t start, end;
    uintptr_t next; /* The first instruction in the word that was last asked for, or after it. */
};

static inline struct signing_marks signing_marks_begin(uintptr_t start, uintptr_t end) {
    return (struct signing_marks){start, end, start};
}

/* `word` was read from `address`. Returns it without the marks. */
uint64_t signing_marks_hide(struct signing_marks *marks, uintptr_t address, uint64_t word);
