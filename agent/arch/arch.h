/* All that depends on the processor. Everything here is signal-safe.
 *
 * A port adds a folder beside x86_64/. It defines each ARCH_ name and inline function of
 * x86_64/machine.h and x86_64/plt.h, whose comments are the contract, and the functions that this
 * header and emulator.h declare, except those of the C files in this folder.
 *
 * Code outside agent/arch may assume only this of a processor:
 * - It is 64-bit and little-endian, allows unaligned loads, and its stacks grow downwards.
 * - Addresses fit in ARCH_ADDRESS_BITS. Code that packs one with other data asserts that it fits.
 * - A frame of HotSpot's generated code, once complete, has its return address and its caller's fp
 *   at fixed offsets below the caller's sp. Any other frame may have its return address anywhere,
 *   even in a register.
 * - An aligned load of up to a word is atomic, and a load whose address comes from another load is
 *   ordered after that one. Any other order between threads needs a C11 atomic or fence. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

/* Records that a fault at label 1 resumes at label 2. */
#define ARCH_RESUME_AFTER_FAULT                   \
    ".pushsection sampler_safe_fetches, \"aR\"\n" \
    ".balign 4\n"                                 \
    ".long 1b - ., 2b - .\n"                      \
    ".popsection\n"

#if defined(__x86_64__)
#include "agent/arch/x86_64/machine.h"
#include "agent/arch/x86_64/plt.h"
#elif defined(__aarch64__)
#include "agent/arch/aarch64/machine.h"
#include "agent/arch/aarch64/plt.h"
#else
#error "sampler supports only x86-64 and arm64"
#endif

/* The registers that locate one physical frame. */
struct position {
    uintptr_t pc, sp, fp;
};

struct position arch_position(const ucontext_t *context);
void arch_set_position(ucontext_t *context, struct position position);

/* A general register, by its DWARF number. */
uintptr_t arch_register(const ucontext_t *context, unsigned number);

/* The position at which a signal interrupted its thread, given the sp of the frame that the kernel
 * built for the handler. */
struct position arch_interrupted_position(uintptr_t sp);

/* For a processor whose signal frames have no unwind information. If the position is in the code
 * that a handler returns to, fills in the interrupted code's registers and returns true. */
bool arch_read_signal_frame(struct position at, uintptr_t registers[ARCH_REGISTERS]);

/* Whether the bytes before pc are a call instruction. */
bool arch_follows_call(uintptr_t pc);

/* The target of the direct call that ends at pc, or 0 if there is no such call. */
uintptr_t arch_call_target(uintptr_t pc);

/* HotSpot calls an interpreted method through a "static call stub" at the end of the compiled
 * caller. Returns whether such a stub starts at pc, and if so sets *method to the Method that it
 * calls, or to 0 if the JVM has reset it. */
bool arch_read_static_call_stub(uintptr_t pc, uintptr_t *method);

/* A memcpy that returns false instead of faulting. Use it through safe_fetch.h. */
bool arch_copy(void *to, uintptr_t from, size_t count);

/* For the fault handler. If the fault was in ARCH_SAFE_FETCH or arch_copy, changes the context to
 * resume after the failed read, and returns true. */
bool arch_recover_safe_fetch(ucontext_t *context);

/* Runs work(arg) on another stack. `top` is its high end, aligned to ARCH_STACK_ALIGNMENT. */
void arch_call_on_stack(void (*work)(void *), void *arg, void *top);

/* The bare system call clone. The child runs work(arg) on the stack that ends at `top`, and exits.
 * Returns its id, or a negated errno. The C libraries' wrappers will not do: musl's refuses to make
 * a thread, and before 2.25 glibc's overwrites the caller's thread id if memory is shared. */
int arch_clone(void (*work)(void *), void *arg, void *top, int flags, void *child_tid);
