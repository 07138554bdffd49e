#include "agent/hotspot/speculation.h"

#include "agent/arch/emulator.h"
#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/flags.h"
#include "agent/hotspot/heap.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/method.h"
#include "agent/hotspot/method_code.h"
#include "agent/hotspot/method_profile.h"
#include "agent/hotspot/scope.h"

/* From HotSpot's deoptimization.hpp. The numbers of later reasons differ between JDKs. */
enum { REASON_CLASS_CHECK = 4, REASON_BIMORPHIC = 7 };
enum { ACTION_MAYBE_RECOMPILE = 1, ACTION_REINTERPRET = 2, ACTION_BITS = 3, LEAST_REQUEST = -256 };

enum { STEPS_TO_TRAP = 64, SMALLEST_CLASS_CONSTANT = 1024 };

struct trap {
    uintptr_t pc;       /* After its call; 0 for no trap. */
    int reason, action; /* Both are 0 if the code has loaded them before its branch. */
};

/* Follows code that leads straight to a trap. Its argument is the complement of both numbers. */
static struct trap find_trap(uintptr_t pc) {
    int request = 0;
    for (int steps = 0; steps < STEPS_TO_TRAP; steps++) {
        struct flow flow = emulator_flow(pc);
        if (flow.step == STEP_CALL && code_is_uncommon_trap(flow.target))
            return (struct trap){flow.next, request >> ACTION_BITS, request % (1 << ACTION_BITS)};
        if (flow.step != STEP_PLAIN && flow.step != STEP_JUMP)
            break;
        int32_t constant = (int32_t)flow.constant;
        if (flow.loads_constant && constant < 0 && constant >= LEAST_REQUEST)
            request = ~constant;
        pc = flow.step == STEP_JUMP ? flow.target : flow.next;
    }
    return (struct trap){0};
}

/* Whether the trap stands for a case that the profile has since met. */
static bool is_expected(const struct blob *blob, struct trap trap) {
    struct scope scope = scope_at(blob, trap.pc - 1);
    uintptr_t method;
    int bci;
    if (!scope_next(&scope, &method, &bci))
        return false;
    if (method_code_is_call(method, bci))
        return (!trap.reason || trap.reason == REASON_CLASS_CHECK ||
                trap.reason == REASON_BIMORPHIC) &&
               method_profile_has_more_receivers(method, bci,
                                                 trap.reason == REASON_BIMORPHIC ? 2 : 1);
    return (!trap.reason || trap.action == ACTION_REINTERPRET) &&
           method_code_is_conditional(method, bci) && method_profile_takes_both_arms(method, bci);
}

/* The class that a constant in the code stands for, or 0. */
static uintptr_t class_of(int64_t constant) {
    char name[2] = "";
    uintptr_t type = constant >= SMALLEST_CLASS_CONSTANT || constant < -SMALLEST_CLASS_CONSTANT
                         ? heap_decode_class((uintptr_t)constant)
                         : 0;
    return type && method_symbol_text(safe_fetch(type + vm.class_name), name, sizeof name) && *name
               ? type
               : 0;
}

/* A check that C2 has moved out of a loop has the loop's trap, and no longer says which call it is
 * for. So all the methods that the code still names must have met only that class. */
static bool has_met_only(const struct nmethod *code, uintptr_t type) {
    struct scope_records records = scope_records(&code->blob);
    enum class_use use = CLASS_NOT_MET;
    uintptr_t method, previous = 0;
    for (unsigned i = 0; i < records.count; i++) {
        struct scope scope = scope_at(&code->blob, scope_record(&records, i).pc - 1);
        for (int bci; scope_next(&scope, &method, &bci); previous = method) {
            enum class_use found =
                method == previous ? CLASS_NOT_MET : method_profile_class_use(method, type);
            use = found > use ? found : use;
        }
    }
    return use == CLASS_MET_ALONE;
}

static uintptr_t end_of_instructions(const struct nmethod *code) {
    uintptr_t end = code->blob.start + safe_fetch32(code->blob.start + vm.nmethod_stubs);
    return end < code->blob.end ? end : code->blob.end;
}

/* Goes through all branches. A class is compared just before one, and may be loaded before that. */
static bool has_outdated_check(const struct nmethod *code) {
    struct flow flow = {.next = scope_records(&code->blob).code}, before[2] = {0};
    for (uintptr_t end = end_of_instructions(code);
         flow.next >= code->blob.start && flow.next < end;) {
        before[1] = before[0];
        before[0] = flow;
        flow = emulator_flow(flow.next);
        for (int arm = 0; flow.step == STEP_BRANCH && arm < 2; arm++) {
            struct trap trap = find_trap(arm ? flow.next : flow.target);
            if (trap.pc && is_expected(&code->blob, trap))
                return true;
            bool is_of_loop =
                trap.action == ACTION_MAYBE_RECOMPILE && trap.reason > REASON_BIMORPHIC;
            uintptr_t type = is_of_loop ? class_of(before[before[0].constant ? 0 : 1].constant) : 0;
            if (type && !has_met_only(code, type))
                return true;
        }
    }
    return false;
}

/* C2 no longer inlines a method once that has large code of its own. */
static bool has_inlined_large_method(const struct nmethod *code, uint32_t limit) {
    struct scope_records records = scope_records(&code->blob);
    for (unsigned i = 0; i < records.count; i++) {
        struct scope scope = scope_at(&code->blob, scope_record(&records, i).pc - 1);
        struct nmethod own;
        uintptr_t method;
        for (int bci; scope_next(&scope, &method, &bci) && scope.next;)
            if (nmethod_find(safe_fetch(method + vm.method_code), &own) && own.tier == TIER_C2 &&
                own.id > code->id &&
                end_of_instructions(&own) - scope_records(&own.blob).code > limit)
                return true;
    }
    return false;
}

bool speculation_is_outdated(const struct nmethod *code) {
    const uint32_t *inline_limit = flags_address("InlineSmallCode");
    return code->tier == TIER_C2 &&
           (!inline_limit || !layout_has(vm.nmethod_stubs) || !method_profile_is_readable() ||
            !nmethod_is_in_use(code) || has_outdated_check(code) ||
            has_inlined_large_method(code, *inline_limit));
}
