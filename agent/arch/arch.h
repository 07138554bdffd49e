/* The seam around all that depends on the processor. A port adds a folder beside x86_64/ with
 * the same headers and functions. Everything here is signal-safe. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

#if defined(__x86_64__)
#include "agent/arch/x86_64/machine.h"
#include "agent/arch/x86_64/plt.h"
#else
#error "sampler supports only x86-64"
#endif

/* Where one physical frame stands. */
struct position {
    uintptr_t pc, sp, fp;
};

struct position arch_position(const ucontext_t *context);
void arch_set_position(ucontext_t *context, struct position position);

/* A general register, by its DWARF number. */
uintptr_t arch_register(const ucontext_t *context, unsigned number);

/* Where the thread stood that a signal handler's frame, at this sp, interrupted. */
struct position arch_interrupted_position(uintptr_t sp);

/* Whether the bytes before pc are a call instruction. */
bool arch_follows_call(uintptr_t pc);

/* Where that call goes, if it names its target; else 0. */
uintptr_t arch_call_target(uintptr_t pc);

/* memcpy that returns false instead of faulting. */
bool arch_copy(void *to, uintptr_t from, size_t count);

/* For the fault handler: if ARCH_SAFE_FETCH or arch_copy faulted, makes it go on and returns true.
 */
bool arch_recover_safe_fetch(ucontext_t *context);

/* Runs work(arg) on another stack, whose high end is `top`. */
void arch_call_on_stack(void (*work)(void *), void *arg, void *top);
