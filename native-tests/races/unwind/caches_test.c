/* The caches that all walkers share, and that signal handlers fill without a lock. */
#include "agent/unwind/java_frames.h"
#include "agent/unwind/unwind_rule.h"
#include "native-tests/races/racing.h"
#include <stdlib.h>

enum { ROUNDS = 4000, ADDRESSES = 40000, STRIDE = 7, METHODS = 16 };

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
    unwind_rule_prepare();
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

/* With a layout of zeros, these are Methods without ids. */
static uintptr_t methods[METHODS][8];

/* Returns whether the method counted as new. */
static bool walk_one_frame(void *memory, unsigned method) {
    uint64_t word = 0;
    struct frames frames = {&word, .capacity = 1};
    struct java_frames *java = java_frames_begin(memory, &frames);
    java_frames_add_interpreted(java, (struct position){0}, (uintptr_t)methods[method], 0);
    java_frames_finish(java, 0, NULL);
    expect(frame_method_address(word) == (uintptr_t)methods[method]);
    return java_frames_has_new_method(java);
}

static void walk_frames(unsigned racer) {
    void *memory = calloc(1, java_frames_size(1));
    for (unsigned round = 0; round < ROUNDS / 10; round++)
        walk_one_frame(memory, (racer + round) % METHODS);
    free(memory);
}

TEST(walkers_name_frames_while_the_writer_empties_their_caches) {
    race_begin(walk_frames);
    while (race_goes_on())
        java_frames_forget();
    race_end();
    void *memory = calloc(1, java_frames_size(1));
    java_frames_forget();
    assert_true(walk_one_frame(memory, 0));
    assert_false(walk_one_frame(memory, 0));
    free(memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rule_is_the_same_whoever_else_fills_the_cache),
        cmocka_unit_test(walkers_name_frames_while_the_writer_empties_their_caches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
