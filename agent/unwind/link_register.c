/* The leaf's caller has saved a return address of its own. The call before that address names the
 * caller, in whose code is the call of the leaf. The unwind rule there must lead back to the same
 * address, which rules out stale ones. */
#include "agent/unwind/link_register.h"

#include "agent/arch/emulator.h"
#include "agent/arch/safe_fetch.h"
#include "agent/unwind/unwind_rule.h"

enum { MAX_SLOTS = 32, MAX_INSTRUCTIONS = 512 };

static uintptr_t through_plt(uintptr_t target) {
    uint8_t code[ARCH_PLT_ENTRY_SIZE];
    uintptr_t slot = safe_fetch_bytes(code, target, sizeof code) ? arch_plt_slot(code, target) : 0;
    return slot ? safe_fetch(slot) : target;
}

static bool returns_to(uintptr_t call, uintptr_t sp, uintptr_t expected, void *stack_top) {
    struct module module;
    if (!modules_find(call, &module))
        return false;
    struct unwind_rule rule = unwind_rule_for(&module, call, stack_top);
    return rule.kind == RULE_STEP && rule.base == ARCH_SP && !rule.indirect &&
           arch_native_return_address(rule.return_place, sp + (uintptr_t)(intptr_t)rule.offset,
                                      NULL) == expected;
}

uintptr_t link_register_recover(uintptr_t leaf, uintptr_t caller_sp, void *stack_top) {
    for (size_t slot = 0; leaf && slot < MAX_SLOTS; slot++) {
        uintptr_t saved = arch_strip_return_address(safe_fetch(caller_sp + slot * sizeof saved));
        struct module module;
        if (!modules_find(saved, &module))
            continue;
        uintptr_t caller = through_plt(arch_call_target(saved)), pc = caller;
        for (int i = 0; caller && i < MAX_INSTRUCTIONS; i++) {
            struct flow flow = emulator_flow(pc);
            if (flow.step == STEP_CALL && through_plt(flow.target) == leaf &&
                returns_to(flow.next - 1, caller_sp, saved, stack_top) &&
                modules_find(pc, &module) &&
                unwind_rule_function_start(&module, pc, stack_top) == caller)
                return flow.next;
            pc = flow.next;
        }
    }
    return 0;
}
