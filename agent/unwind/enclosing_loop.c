/* With UseCountedLoopSafepoints, each round of a loop passes a call or that loop's own poll,
 * except in an innermost loop that is known to be short. So if
 * control can go from an instruction through one poll and back, past no other poll and no call,
 * the instruction is in the loop of that poll. */
#include "agent/unwind/enclosing_loop.h"

#include "agent/arch/emulator.h"
#include "agent/hotspot/method_code.h"
#include "agent/hotspot/positions.h"
#include "agent/hotspot/scope.h"
#include "common/hash.h"

/* A search that meets one of these limits finds fewer loops, but no wrong ones. */
enum { MAX_STEPS = 512, MAX_TARGETS = 64, MAX_POLLS = 4, MAX_SWEEP = 4096 };

/* Follows all ways from one instruction, each up to a poll or a call that has a position. */
struct search {
    const struct blob *blob;
    uintptr_t goal;
    bool has_reached_goal;
    unsigned steps, target_count, poll_count;
    uintptr_t targets[MAX_TARGETS], polls[MAX_POLLS];
};

static void add_once(uintptr_t *all, unsigned *count, unsigned most, uintptr_t pc) {
    for (unsigned i = 0; i < *count; i++)
        if (all[i] == pc)
            return;
    if (*count < most)
        all[(*count)++] = pc;
}

/* A poll's position is recorded at its start, and a call's at its end, which a jump may lead to. */
static bool is_poll(const struct blob *blob, uintptr_t recorded) {
    struct flow flow = {.next = scope_range(blob, recorded - 1).start};
    while (flow.next < recorded && recorded - flow.next < MAX_SWEEP)
        flow = emulator_flow(flow.next);
    return flow.next == recorded && flow.step != STEP_CALL;
}

/* Runs straight on from pc, whose own position does not count, and notes where branches lead. */
static void follow(struct search *search, uintptr_t pc) {
    uintptr_t next_recorded = scope_range(search->blob, pc).end;
    while (search->steps++ < MAX_STEPS && pc >= search->blob->start && pc < search->blob->end) {
        struct flow flow = emulator_flow(pc);
        if (flow.step == STEP_BRANCH || flow.step == STEP_JUMP)
            add_once(search->targets, &search->target_count, MAX_TARGETS, flow.target);
        if (flow.step != STEP_PLAIN && flow.step != STEP_BRANCH && flow.step != STEP_CALL)
            return;
        pc = flow.next;
        if (pc >= next_recorded) {
            if (flow.step != STEP_CALL && scope_is_recorded(search->blob, pc))
                add_once(search->polls, &search->poll_count, MAX_POLLS, pc);
            return;
        }
        search->has_reached_goal |= pc == search->goal;
    }
}

static void run(struct search *search, uintptr_t start) {
    follow(search, start);
    for (unsigned i = 0; i < search->target_count && search->steps < MAX_STEPS; i++) {
        uintptr_t target = search->targets[i];
        if (scope_is_recorded(search->blob, target) && is_poll(search->blob, target)) {
            add_once(search->polls, &search->poll_count, MAX_POLLS, target);
        } else {
            search->has_reached_goal |= target == search->goal;
            follow(search, target);
        }
    }
}

static bool leads_back(const struct blob *blob, uintptr_t poll, uintptr_t pc) {
    struct search back = {.blob = blob, .goal = pc};
    run(&back, poll);
    return poll == pc || back.has_reached_goal;
}

/* Each loop that qualifies holds the instruction, so the innermost says most. */
static uintptr_t find_poll(const struct blob *blob, uintptr_t pc) {
    struct search ahead = {.blob = blob};
    if (scope_is_recorded(blob, pc) && is_poll(blob, pc))
        ahead.polls[ahead.poll_count++] = pc;
    else
        run(&ahead, pc);
    uintptr_t best = 0, method;
    unsigned best_depth = 1;
    for (unsigned i = 0; i < ahead.poll_count; i++) {
        struct scope scope = scope_at(blob, ahead.polls[i] - 1);
        unsigned depth = scope_depth(scope);
        int bci;
        if (depth > best_depth && scope_next(&scope, &method, &bci) &&
            method_code_is_in_loop(method, bci) && leads_back(blob, ahead.polls[i], pc)) {
            best = ahead.polls[i] - 1;
            best_depth = depth;
        }
    }
    return best;
}

uintptr_t enclosing_loop_find(struct attribution_cache *cache, const struct blob *blob,
                              uintptr_t pc) {
    if (code_is_c1(blob) || !positions_has_polls_in_all_loops())
        return 0;
    struct attribution_entry *entry = &cache->entries[hash_word(0, pc) % ATTRIBUTION_CACHE_SIZE];
    /* attribution_of_interrupt shares the cache, and can be asked about the same instruction. */
    uint32_t key = ~code_compile_id(blob);
    if (entry->pc != pc || entry->compile_id != key)
        *entry = (struct attribution_entry){pc, key, {.pc = find_poll(blob, pc)}};
    return entry->result.pc;
}
