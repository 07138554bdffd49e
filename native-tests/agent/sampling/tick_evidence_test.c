/* Simulated threads that run in short stretches, which begin at random moments or at a tick. */
#include "agent/sampling/tick_evidence.h"

#include "agent/base/clock.h"
#include "native-tests/testing.h"

#define TICK (4 * MILLISECOND)

enum { CHECKS = 2000, RUNS_PER_CHECK = 10 };

/* Returns at how many checks the thread counts as uneven. Of each hundred runs, `aligned` begin
 * `offset` after a tick. */
static int count_uneven(int64_t run, unsigned aligned, int64_t offset, uint64_t seed) {
    struct tick_evidence evidence = {0};
    int uneven = 0;
    for (int check = 0; check < CHECKS; check++) {
        struct tick_evidence period = {.runs = RUNS_PER_CHECK};
        for (int i = 0; i < RUNS_PER_CHECK; i++) {
            int64_t start =
                next_random(&seed) % 100 < aligned ? offset : (int64_t)(next_random(&seed) % TICK);
            period.cpu += run;
            period.ticks += (start + run) / TICK * TICK;
        }
        tick_evidence_add(&evidence, period, TICK);
        uneven += tick_evidence_is_uneven(&evidence, TICK);
    }
    return uneven;
}

TEST(a_thread_that_runs_at_random_moments_is_not_uneven) {
    for (uint64_t seed = 1; seed <= 5; seed++)
        for (int64_t run = TICK / 100; run < 100 * TICK; run = run * 5 / 2)
            assert_int_equal(count_uneven(run, 0, 0, seed), 0);
}

TEST(a_thread_that_begins_its_short_runs_at_ticks_is_soon_uneven) {
    assert_in_range(count_uneven(TICK / 2, 100, 0, 1), CHECKS - 5, CHECKS);
    assert_in_range(count_uneven(TICK / 2, 35, 0, 1), CHECKS * 95 / 100, CHECKS);
}

TEST(a_thread_that_runs_only_around_ticks_is_uneven) {
    assert_in_range(count_uneven(TICK / 10, 100, TICK - TICK / 20, 1), CHECKS - 10, CHECKS);
}

TEST(a_thread_that_runs_from_tick_to_tick_is_not_uneven) {
    assert_int_equal(count_uneven(3 * TICK, 100, 0, 1), 0);
}

TEST(runs_of_a_millisecond_are_long_and_those_of_a_busy_server_are_not) {
    assert_true(tick_evidence_has_long_runs(&(struct tick_evidence){SECOND, SECOND, 1000}, TICK));
    assert_false(tick_evidence_has_long_runs(&(struct tick_evidence){SECOND, SECOND, 10000}, TICK));
    assert_false(tick_evidence_has_long_runs(&(struct tick_evidence){TICK, TICK, 1}, TICK));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thread_that_runs_at_random_moments_is_not_uneven),
        cmocka_unit_test(a_thread_that_begins_its_short_runs_at_ticks_is_soon_uneven),
        cmocka_unit_test(a_thread_that_runs_only_around_ticks_is_uneven),
        cmocka_unit_test(a_thread_that_runs_from_tick_to_tick_is_not_uneven),
        cmocka_unit_test(runs_of_a_millisecond_are_long_and_those_of_a_busy_server_are_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
