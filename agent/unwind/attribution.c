/* C2 notes a position only for the last instruction of an expression, and joins neighbours that
 * have the same one. It also notes positions for nodes that emit no code, such as those at the
 * start of a basic block, and these replace that of the instruction before them (see
 * NonSafepointEmitter in opto/output.cpp). So an instruction takes the next position that control
 * reaches, which need not be the next one in memory. */
#include "agent/unwind/attribution.h"

#include "agent/arch/emulator.h"
#include "agent/hotspot/default_position.h"
#include "agent/hotspot/method_code.h"
#include "agent/hotspot/scope.h"
#include "agent/hotspot/stubs.h"
#include "common/hash.h"

/* Limits on each search: in instructions, and in bytes of code. */
enum {
    MAX_SEARCH_STEPS = 1024,
    MAX_STEPS = 128,
    MAX_BRANCHES = 6,
    ARM_POSITIONS = 3,
    TRAP_STEPS = 32
};
enum { BYTES_BEFORE = 128, BYTES_AFTER = 384, MAX_SWEEP = 4096 };

static bool is_jump(struct flow flow) { return flow.step == STEP_BRANCH || flow.step == STEP_JUMP; }

static bool falls_through(struct flow flow) {
    return flow.step == STEP_PLAIN || flow.step == STEP_CALL || flow.step == STEP_BRANCH;
}

/* The start of the instruction that ends at pc, or 0. Instructions can only be decoded forwards,
 * and each range starts with one. */
static uintptr_t instruction_before(const struct blob *blob, uintptr_t pc) {
    uintptr_t at = scope_range(blob, pc - 1).start;
    while (at < pc && pc - at < MAX_SWEEP) {
        uintptr_t next = emulator_flow(at).next;
        if (next == pc)
            return at;
        at = next;
    }
    return 0;
}

/* The last jump to pc from near it, or 0. */
static uintptr_t find_jump_to(const struct blob *blob, uintptr_t pc) {
    uintptr_t found = 0, at = scope_range(blob, pc - BYTES_BEFORE).start;
    if (pc - at > MAX_SWEEP)
        at = pc;
    while (at < pc + BYTES_AFTER && at < blob->end) {
        struct flow flow = emulator_flow(at);
        if (is_jump(flow) && flow.target == pc)
            found = at;
        at = flow.next;
    }
    return found;
}

/* Whether a jump at `last` to `first` closes a loop. One from beyond the epilogue does not. */
static bool closes_loop(uintptr_t first, uintptr_t last) {
    for (uintptr_t at = first; at < last;) {
        struct flow flow = emulator_flow(at);
        if (flow.step == STEP_RETURN || last - at > MAX_SWEEP)
            return false;
        at = flow.next;
    }
    return last > first;
}

/* The processor finishes the instruction that it is waiting for before it takes an interrupt. So
 * the time was spent on the instruction that ran before `pc`. That matters only where a range
 * starts. If several lead there, a loop's branch is the likely one; else pc stands for itself. */
static uintptr_t last_executed(const struct blob *blob, uintptr_t pc) {
    if (!scope_is_recorded(blob, pc))
        return pc;
    uintptr_t jump = find_jump_to(blob, pc);
    if (jump)
        return emulator_flow(jump).step == STEP_BRANCH && closes_loop(pc, jump) ? jump : pc;
    uintptr_t before = instruction_before(blob, pc);
    return before && falls_through(emulator_flow(before)) ? before : pc;
}

/* The last position before that of pc, leaving out C2's default; or 0. */
static uintptr_t previous_position(const struct blob *blob, uintptr_t pc) {
    pc = scope_range(blob, pc).start - 1;
    if (default_position_is_at(blob, pc))
        pc = scope_range(blob, pc).start - 1;
    return scope_at(blob, pc).next ? pc : 0;
}

/* Whether control can run on from the position to pc, which follows it in memory. */
static bool leads_to(const struct blob *blob, uintptr_t position, uintptr_t pc) {
    uintptr_t at = instruction_before(blob, position + 1), end = scope_range(blob, pc).end;
    while (at && at < pc && pc - at < MAX_SWEEP) {
        struct flow flow = emulator_flow(at);
        bool skips = flow.step == STEP_JUMP && flow.target > at && flow.target < end;
        if (!falls_through(flow) && !skips)
            return false;
        at = skips ? flow.target : flow.next;
    }
    return at >= pc;
}

/* Whether the position is that of a conditional branch in the bytecode. */
static bool is_at_branch(const struct blob *blob, uintptr_t pc) {
    struct scope scope = scope_at(blob, pc);
    uintptr_t method;
    int bci;
    return scope_next(&scope, &method, &bci) && method_code_is_conditional(method, bci);
}

/* A position is given as the last byte of its range, so that the range is cached as one site. */
static uintptr_t position_at(const struct blob *blob, uintptr_t pc) {
    uintptr_t last = scope_range(blob, pc).end - 1;
    return scope_at(blob, last).next ? last : 0;
}

/* Follows control from `start` to the first position that can be believed, or gives 0. */
static uintptr_t next_position(const struct blob *blob, uintptr_t start) {
    struct scope_range range = {0};
    bool is_default = false;
    uintptr_t pc = start, loop_branch = 0;
    for (int steps = 0; steps < MAX_SEARCH_STEPS; steps++) {
        if (pc < blob->start || pc >= blob->end)
            return 0;
        if (pc < range.start || pc >= range.end) {
            range = scope_range(blob, pc);
            is_default = default_position_is_at(blob, pc);
        }
        struct flow flow = emulator_flow(pc);
        if (flow.step == STEP_RETURN || flow.step == STEP_STUCK)
            return 0;
        /* A loop without positions may have one for its start. Otherwise the best guess is what
         * follows it, since C2 puts another loop there for the last few rounds. */
        bool has_looped = pc == loop_branch;
        if (has_looped && scope_is_recorded(blob, flow.target) &&
            !default_position_is_at(blob, flow.target - 1))
            return position_at(blob, flow.target - 1);
        if (flow.step == STEP_JUMP_COMPUTED || (has_looped && flow.step == STEP_JUMP))
            break;
        bool is_last = flow.next >= range.end;
        /* An intrinsic is one node, which can have jumps and loops inside it. */
        bool stays = !is_last && !is_default && flow.target >= range.start &&
                     flow.target <= range.end && (flow.target > pc || closes_loop(flow.target, pc));
        /* A loop's last branch often gets the position of what follows the loop. */
        bool goes_back = flow.step == STEP_BRANCH && flow.target <= pc && !stays &&
                         pc > loop_branch &&
                         (is_default || (flow.target <= range.start && !is_at_branch(blob, pc))) &&
                         closes_loop(flow.target, pc);
        bool jumps = flow.step == STEP_JUMP || goes_back;
        /* All methods that are inlined in one share their constants. */
        bool is_shared = flow.loads_constant && !code_is_c1(blob);
        if (jumps ? stays : is_last && !is_default && !is_shared)
            return position_at(blob, pc);
        if (jumps && flow.target <= pc && pc > loop_branch)
            loop_branch = pc;
        pc = jumps ? flow.target : flow.next;
    }
    uintptr_t previous = previous_position(blob, start);
    return previous && leads_to(blob, previous, start) ? previous : 0;
}

struct attribution attribution_of_resume(const struct blob *blob, uintptr_t pc) {
    bool is_in_prologue = stubs_is_entry_barrier(arch_call_target(pc));
    return (struct attribution){.pc = is_in_prologue ? 0 : next_position(blob, pc)};
}

/* Whether the code at pc goes straight to deoptimising, as C2's does for a branch never taken. */
static bool is_uncommon_trap(uintptr_t pc) {
    for (int steps = 0; steps < TRAP_STEPS; steps++) {
        struct flow flow = emulator_flow(pc);
        if (flow.step != STEP_PLAIN && flow.step != STEP_JUMP)
            return flow.step == STEP_CALL && code_is_uncommon_trap(flow.target);
        pc = flow.step == STEP_JUMP ? flow.target : flow.next;
    }
    return false;
}

/* The start of the innermost loop around `pc` that ends before `limit`, or 0. */
static uintptr_t find_loop(uintptr_t pc, uintptr_t limit) {
    for (uintptr_t at = pc; at < limit && at - pc < MAX_SWEEP;) {
        struct flow flow = emulator_flow(at);
        if (is_jump(flow) && flow.target <= pc && pc - flow.target < MAX_SWEEP)
            return flow.target;
        at = flow.next;
    }
    return 0;
}

/* Whether control can get to `last` only through `first`. In doubt, the answer is false. */
static bool dominates(const struct blob *blob, uintptr_t first, uintptr_t last) {
    uintptr_t at = scope_range(blob, blob->start).start;
    if (blob->end - at > MAX_SWEEP)
        return false;
    while (at < blob->end) {
        struct flow flow = emulator_flow(at);
        if (is_jump(flow) && flow.target > first && flow.target <= last &&
            (at < first || at > last))
            return false;
        at = flow.next;
    }
    return true;
}

/* Where the calls that lead to two positions part. */
struct fork {
    unsigned inlined; /* How many methods the first position has beyond that point. */
    bool is_exclusive, is_in_loop;
};

/* With `is_ahead`, the second is the position of a branch that is still to run. The first then
 * counts as exclusive if that branch can skip it. */
static struct fork find_fork(struct scope first, struct scope second, bool is_ahead) {
    struct fork fork = {0};
    unsigned depth = scope_depth(first), other_depth = scope_depth(second), level = 0;
    uintptr_t method, other_method;
    int bci, other_bci;
    for (; depth - level > other_depth; level++)
        scope_next(&first, &method, &bci);
    fork.inlined = level;
    for (; other_depth > depth; other_depth--)
        scope_next(&second, &other_method, &other_bci);
    /* The methods come innermost first, so the last difference is the one that counts. */
    for (; scope_next(&first, &method, &bci) && scope_next(&second, &other_method, &other_bci);
         level++) {
        if (method != other_method) { /* One call, inlined for two classes of receiver. */
            fork = (struct fork){.inlined = level + (first.next != 0), .is_exclusive = !is_ahead};
            continue;
        }
        if (bci != other_bci)
            fork = (struct fork){
                .inlined = level,
                .is_exclusive =
                    level > 0 && (is_ahead ? method_code_can_skip(method, other_bci, bci)
                                           : method_code_are_exclusive(method, bci, other_bci))};
        fork.is_in_loop |= fork.is_exclusive && method_code_is_in_loop(method, bci);
    }
    return fork;
}

/* Looks for a position that excludes `scope`, among the first from pc on. In a loop the later ones
 * could be of the next round. */
static struct fork find_other_arm(const struct blob *blob, struct scope scope, uintptr_t pc) {
    for (int tried = 0; tried < ARM_POSITIONS; tried++) {
        uintptr_t position = next_position(blob, pc);
        if (!position)
            break;
        struct fork fork = find_fork(scope, scope_at(blob, position), false);
        if (fork.is_exclusive)
            return fork.is_in_loop && tried > 0 ? (struct fork){0} : fork;
        pc = position + 1;
    }
    return (struct fork){0};
}

/* Whether the position is in a loop of one of its `inlined` innermost methods. */
static bool is_in_inlined_loop(struct scope scope, unsigned inlined) {
    uintptr_t method;
    int bci;
    while (inlined-- > 0 && scope_next(&scope, &method, &bci))
        if (method_code_is_in_loop(method, bci))
            return true;
    return false;
}

/* If both arms of an `if` compute the same value, C2 computes it once, before the branch, and notes
 * the position of one arm. That may be in a call that is never made. It shows when control goes on
 * from there to the other arm, unless a loop has gone round meanwhile. Returns how many of the
 * position's methods are in doubt for that reason. */
static unsigned count_hoisted(const struct blob *blob, uintptr_t pc, struct scope scope) {
    uintptr_t at = pc;
    for (int steps = 0, branches = 0; steps < MAX_STEPS && branches < MAX_BRANCHES; steps++) {
        struct flow flow = emulator_flow(at);
        if (flow.step != STEP_PLAIN && flow.step != STEP_BRANCH)
            break;
        if (flow.step == STEP_BRANCH && !is_uncommon_trap(flow.target)) {
            struct fork fork = scope_is_recorded(blob, flow.next)
                                   ? find_fork(scope, scope_at(blob, at), true)
                                   : (struct fork){0};
            if (!fork.is_exclusive)
                fork = find_other_arm(blob, scope, flow.target);
            if (!fork.is_exclusive)
                fork = find_other_arm(blob, scope, flow.next);
            /* The branch may end a round of the loop, or leave it. */
            if (fork.is_in_loop &&
                (flow.target <= at || find_loop(pc, flow.target) || !dominates(blob, pc, at)))
                return 0;
            /* C2 moves values out of an arm, but never a whole loop. */
            if (fork.is_exclusive)
                return find_loop(pc, flow.next) && is_in_inlined_loop(scope, fork.inlined)
                           ? 0
                           : fork.inlined;
            branches++;
        }
        at = flow.next;
    }
    return 0;
}

/* Whether control runs straight from the range before that of pc to pc. */
static bool follows_previous_range(const struct blob *blob, uintptr_t pc) {
    uintptr_t at = instruction_before(blob, scope_range(blob, pc).start);
    for (int steps = 0; at && at < pc && steps < MAX_STEPS; steps++) {
        struct flow flow = emulator_flow(at);
        at = flow.step == STEP_PLAIN ? flow.next : 0;
    }
    return at == pc;
}

/* C2 can also compute such a value in each arm, with the position of one. It shows when the only
 * way to the next position is through this one, and the two exclude each other. */
static unsigned count_copied(const struct blob *blob, uintptr_t position, struct scope scope) {
    uintptr_t next = position_at(blob, position + 1);
    if (!next || default_position_is_at(blob, next))
        return 0;
    struct fork fork = find_fork(scope, scope_at(blob, next), false);
    uintptr_t last = fork.is_exclusive && !fork.is_in_loop ? instruction_before(blob, next + 1) : 0;
    return last && follows_previous_range(blob, last) && dominates(blob, position, last)
               ? fork.inlined
               : 0;
}

/* How many of the position's methods may not be running at pc. */
static unsigned count_doubtful(const struct blob *blob, uintptr_t pc, uintptr_t position) {
    struct scope scope = scope_at(blob, position);
    if (code_is_c1(blob) || scope_depth(scope) < 2)
        return 0;
    uintptr_t previous = previous_position(blob, pc);
    struct fork fork = previous ? find_fork(scope, scope_at(blob, previous), false)
                                : (struct fork){.inlined = scope_depth(scope) - 1};
    /* From out of line, as in a collector's barrier, the position is in other code. */
    bool is_elsewhere = position < pc;
    unsigned moved =
        count_hoisted(blob, is_elsewhere ? instruction_before(blob, position + 1) : pc, scope);
    moved = moved ? moved : count_copied(blob, position, scope);
    /* Code that has lost its position is only sure to be in the methods on both sides of it, but
     * what comes before its loop says nothing. */
    bool is_lost = default_position_is_at(blob, pc) && find_loop(pc, blob->end) <= previous + 1;
    /* Where the arms of an `if` meet, the position can be from either. */
    bool is_merged = fork.is_exclusive && !fork.is_in_loop && follows_previous_range(blob, pc);
    return (is_lost || is_merged) && fork.inlined > moved ? fork.inlined : moved;
}

struct attribution attribution_of_interrupt(struct attribution_cache *cache,
                                            const struct blob *blob, uintptr_t pc) {
    struct attribution_entry *entry = &cache->entries[hash_word(0, pc) % ATTRIBUTION_CACHE_SIZE];
    uint32_t compile_id = code_compile_id(blob);
    if (entry->pc != pc || entry->compile_id != compile_id) {
        uintptr_t instruction = last_executed(blob, pc);
        uintptr_t position = next_position(blob, instruction);
        unsigned doubtful = position ? count_doubtful(blob, instruction, position) : 0;
        *entry = (struct attribution_entry){pc, compile_id, {position, doubtful}};
    }
    return entry->result;
}
