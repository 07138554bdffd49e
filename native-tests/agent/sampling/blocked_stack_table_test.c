#include "agent/sampling/blocked_stack_table.h"

#include "agent/base/health.h"
#include "native-tests/testing.h"

enum { FRAMES = 100 };

static struct walk_result stack_of(uint64_t frames[FRAMES], uint32_t module) {
    for (uint32_t i = 0; i < FRAMES; i++)
        frames[i] = frame_native(module, i);
    return (struct walk_result){.frames = frames, .count = FRAMES, .flaw = MARKER_NONE};
}

TEST(equal_stacks_are_stored_once_until_their_last_reference_is_released) {
    struct blocked_stack_table table = {.budget = 1 << 20};
    uint64_t frames[FRAMES];
    int64_t memory = health_get(HEALTH_memory);
    struct walk_result walk = stack_of(frames, 1);
    struct blocked_stack *first = blocked_stack_table_hold(&table, &walk);
    assert_ptr_equal(blocked_stack_table_hold(&table, &walk), first);
    walk.mounted.id = 7;
    struct blocked_stack *mounted = blocked_stack_table_hold(&table, &walk);
    assert_ptr_not_equal(mounted, first);

    blocked_stack_table_release(&table, first);
    assert_memory_equal(first->walk.frames, frames, sizeof frames);
    blocked_stack_table_release(&table, first);
    blocked_stack_table_release(&table, mounted);
    assert_int_equal(table.stacks.count, 0);
    assert_int_equal(health_get(HEALTH_memory), memory);
    blocked_stack_table_free(&table);
}

TEST(past_the_budget_a_stack_keeps_its_leaf_end_and_is_marked) {
    uint64_t frames[FRAMES];
    struct blocked_stack_table table = {.budget = sizeof frames * 3 / 2};
    struct walk_result walk = stack_of(frames, 1);
    struct blocked_stack *whole = blocked_stack_table_hold(&table, &walk);
    walk = stack_of(frames, 2);
    struct blocked_stack *truncated = blocked_stack_table_hold(&table, &walk);

    assert_int_equal(whole->walk.count, FRAMES);
    assert_in_range(truncated->walk.count, 2, FRAMES - 1);
    assert_int_equal(truncated->walk.frames[0], frames[0]);
    assert_int_equal(truncated->walk.frames[truncated->walk.count - 1],
                     frame_make(KIND_MARKER, MARKER_MEMORY));
    assert_int_equal(truncated->walk.flaw, MARKER_MEMORY);
    blocked_stack_table_release(&table, whole);
    blocked_stack_table_release(&table, truncated);
    blocked_stack_table_free(&table);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_stacks_are_stored_once_until_their_last_reference_is_released),
        cmocka_unit_test(past_the_budget_a_stack_keeps_its_leaf_end_and_is_marked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
