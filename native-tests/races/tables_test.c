/* The tables that signal handlers read and fill without a lock. */
#include "agent/hotspot/alias.h"
#include "agent/model/threads.h"
#include "agent/unwind/unwind_rule.h"
#include "native-tests/races/racing.h"

enum { ROUNDS = 4000, SAME_BUCKET = 1 << 16, METHODS = 2000, ADDRESSES = 40000, STRIDE = 7 };

/* Each has an entry that stays, in one chain with those that all of them add and retire. */
static void come_and_go(unsigned racer) {
    pid_t own_tid = (pid_t)(1 + racer * SAME_BUCKET), passing_tid = own_tid + RACERS * SAME_BUCKET;
    struct thread *own = threads_at(racer);
    for (int round = 0; round < ROUNDS; round++) {
        threads_lock();
        struct thread *passing = threads_add(passing_tid);
        expect(threads_find(own_tid) == own);
        threads_unlock();
        struct thread *found = threads_find(own_tid);
        expect(!found || found == own);
        threads_set_os_name(own, (char[OS_NAME_SIZE]){"racer"});
        if (!passing) {
            sched_yield();
            continue;
        }
        threads_lock();
        threads_retire(passing);
        threads_unlock();
    }
}

TEST(threads_are_found_while_others_are_added_retired_and_used_again) {
    assert_true(threads_start(64));
    for (int racer = 0; racer < RACERS; racer++)
        threads_add(1 + racer * SAME_BUCKET);
    race_begin(come_and_go);
    while (race_goes_on()) {
        char name[OS_NAME_SIZE];
        for (uint32_t i = 0; i < threads_limit(); i++)
            if (threads_at(i)->phase == PHASE_LIVE)
                threads_get_os_name(threads_at(i), name);
        threads_lock();
        struct thread *retired = threads_take(LIST_RETIRED);
        threads_unlock();
        while (retired) {
            expect(retired->phase == PHASE_ENDED && retired->number++ == 0);
            threads_lock();
            retired = threads_move(retired, LIST_SPARE);
            threads_unlock();
        }
    }
    race_end();
    assert_int_equal(threads_live_count(), RACERS);
    threads_stop();
}

static uintptr_t aliases[RACERS][METHODS];

static void make_aliases(unsigned racer) {
    for (uintptr_t i = 0; i < METHODS; i++) {
        uintptr_t method = 8 * (i + 1), alias = aliases[racer][i] = alias_of(method, i);
        expect(alias_method(alias) == method && alias_fits(alias, method, i));
    }
}

TEST(threads_that_meet_a_method_at_once_get_the_same_alias) {
    assert_true(alias_start((size_t)METHODS * 64));
    race_begin(make_aliases);
    race_end();
    for (int i = 1; i < RACERS; i++)
        assert_memory_equal(aliases[i], aliases[0], sizeof aliases[0]);
    alias_stop();
}

static struct module library;
static struct unwind_rule rules[ADDRESSES];
static _Alignas(16) uint8_t stacks[RACERS][RULE_STACK_SIZE];

static struct unwind_rule rule_number(unsigned racer, uint64_t number) {
    uintptr_t pc = (uintptr_t)sched_yield - ADDRESSES * STRIDE / 2 + number * STRIDE;
    return unwind_rule_for(&library, pc, stacks[racer] + RULE_STACK_SIZE);
}

static void ask_for_rules(unsigned racer) {
    uint64_t seed = racer + 1;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t number = next_random(&seed) % ADDRESSES;
        struct unwind_rule rule = rule_number(racer, number);
        expect(memcmp(&rule, &rules[number], sizeof rule) == 0);
    }
}

/* There are more addresses than the cache has room for, so they displace one another. */
TEST(a_rule_is_the_same_whoever_else_fills_the_cache) {
    int steps = 0;
    unwind_rule_load_library();
    assert_true(modules_start(NULL));
    assert_true(modules_find((uintptr_t)sched_yield, &library));
    for (uint64_t i = 0; i < ADDRESSES; i++) {
        rules[i] = rule_number(0, i);
        steps += rules[i].kind == RULE_STEP;
    }
    assert_true(steps > ADDRESSES / 4);
    race_begin(ask_for_rules);
    race_end();
    modules_stop();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_are_found_while_others_are_added_retired_and_used_again),
        cmocka_unit_test(threads_that_meet_a_method_at_once_get_the_same_alias),
        cmocka_unit_test(a_rule_is_the_same_whoever_else_fills_the_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
