#include "agent/probes/virtual_strata.h"

#include "common/units.h"
#include "native-tests/testing.h"
#include <string.h>

static struct strata strata;

struct sums {
    int64_t weight, picks;
};

static void meet(uint64_t key, int64_t weight, struct sums *sums) {
    int64_t picked = strata_pick(&strata, strata_add(&strata, key, weight), weight);
    sums->weight += picked;
    sums->picks += picked != 0;
}

static void reset(void) {
    strata_free(&strata);
    memset(&strata, 0, sizeof strata);
}

TEST(a_large_stratum_keeps_its_total_in_few_picks_and_a_small_one_is_recorded_whole) {
    enum { IDLE = 100000, SECONDS = 10 };
    struct sums idle = {0}, rare = {0};
    for (int second = 0; second < SECONDS; second++) {
        strata_advance(&strata, second * SECOND);
        for (int i = 0; i < IDLE; i++) {
            meet(1, SECOND, &idle);
            if (i % (IDLE / 20) == 0)
                meet(2, SECOND, &rare);
        }
    }
    assert_in_range(idle.weight / SECOND, IDLE * SECONDS / 100 * 99, IDLE * SECONDS / 100 * 101);
    assert_in_range(idle.picks, 64 * SECONDS, 150 * SECONDS);
    assert_int_equal(rare.weight, 20 * SECOND * SECONDS);
    assert_false(strata_is_rare(&strata, 1));
    assert_true(strata_is_rare(&strata, 2));
    reset();
}

TEST(a_crowd_is_not_taken_for_rare_threads_in_the_first_round) {
    const int64_t round = 20 * MILLISECOND;
    struct sums crowd = {0}, few = {0};
    strata_advance(&strata, round);
    for (int i = 0; i < 5000; i++)
        meet(1, round, &crowd);
    for (int i = 0; i < 200; i++)
        meet(2, round, &few);
    assert_false(strata_is_rare(&strata, 1));
    assert_true(strata_is_rare(&strata, 2));
    assert_in_range(crowd.picks, 1, 20);
    meet(3, 10 * SECOND, &few); /* One thread from a slow sweep shows no crowd. */
    assert_true(strata_is_rare(&strata, 3));
    reset();
}

TEST(endless_distinct_stacks_keep_their_total_within_the_limits) {
    enum { THREADS = 100000, SECONDS = 5 };
    struct sums all = {0};
    for (uint64_t second = 0; second < SECONDS; second++) {
        strata_advance(&strata, (int64_t)second * SECOND);
        for (uint64_t i = 0; i < THREADS; i++)
            meet(second * THREADS + i, SECOND, &all);
        assert_in_range(strata.indexes.count, 1, MOST_STRATA);
    }
    assert_in_range(all.weight / SECOND, THREADS * SECONDS / 100 * 99,
                    THREADS * SECONDS / 100 * 101);
    assert_in_range(all.picks, 1, 3000 * SECONDS);
    reset();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_large_stratum_keeps_its_total_in_few_picks_and_a_small_one_is_recorded_whole),
        cmocka_unit_test(a_crowd_is_not_taken_for_rare_threads_in_the_first_round),
        cmocka_unit_test(endless_distinct_stacks_keep_their_total_within_the_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
