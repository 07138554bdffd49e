/* Resumes after a guarded load that has faulted. */
#include "agent/arch/arch.h"

/* The linker defines the bounds of the section that ARCH_RESUME_AFTER_FAULT fills. Each entry is
 * two self-relative addresses: of a load, and of where to resume if it faults. */
extern const int32_t safe_fetches_start[] __asm__("__start_sampler_safe_fetches")
    __attribute__((visibility("hidden")));
extern const int32_t safe_fetches_end[] __asm__("__stop_sampler_safe_fetches")
    __attribute__((visibility("hidden")));

static uintptr_t relative(const int32_t *word) {
    return (uintptr_t)word + (uintptr_t)(intptr_t)*word;
}

bool arch_recover_safe_fetch(ucontext_t *context) {
    /* The JVM's generated code faults often and on purpose, so rule such faults out quickly. */
    extern const char library_start[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
    struct position at = arch_position(context);
    if (at.pc < (uintptr_t)library_start || at.pc > (uintptr_t)safe_fetches_end)
        return false;
    for (const int32_t *entry = safe_fetches_start; entry != safe_fetches_end; entry += 2) {
        if (relative(entry) == at.pc) {
            at.pc = relative(entry + 1);
            arch_set_position(context, at);
            return true;
        }
    }
    return false;
}
