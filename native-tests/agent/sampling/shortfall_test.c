/* Simulated threads that each run for a millisecond, and of which a tick finds some. */
#include "agent/sampling/shortfall.h"

#include "agent/base/clock.h"
#include "native-tests/testing.h"

#define STEP (10 * MILLISECOND)

enum { THREADS = 20000 };

struct recorded {
    int64_t sampled, unseen;
};

/* Ticks find `percent` of the threads that they should. */
static struct recorded run_threads(struct shortfall *shortfall, unsigned percent, uint64_t *seed) {
    struct recorded recorded = {0};
    for (int i = 0; i < THREADS; i++) {
        bool is_found = next_random(seed) % 1000 < percent;
        int64_t before = is_found ? (int64_t)(next_random(seed) % MILLISECOND) : 0;
        recorded.sampled += is_found ? STEP : 0;
        recorded.unseen +=
            shortfall_add(shortfall, MILLISECOND - before, is_found ? STEP - before : 0, STEP);
    }
    return recorded;
}

TEST(threads_that_ticks_find_often_enough_get_no_time_without_a_stack) {
    for (uint64_t seed = 1; seed <= 20; seed++)
        assert_int_equal(run_threads(&(struct shortfall){0}, 100, &(uint64_t){seed}).unseen, 0);
}

TEST(threads_that_ticks_miss_keep_their_total) {
    for (unsigned percent = 0; percent <= 80; percent += 20) {
        struct recorded recorded = run_threads(&(struct shortfall){0}, percent, &(uint64_t){7});
        assert_in_range(recorded.sampled + recorded.unseen, THREADS * MILLISECOND / 100 * 99,
                        THREADS * MILLISECOND / 100 * 101);
    }
}

TEST(once_ticks_find_the_threads_again_little_is_added) {
    struct shortfall shortfall = {0};
    uint64_t seed = 3;
    run_threads(&shortfall, 50, &seed);
    assert_in_range(run_threads(&shortfall, 100, &seed).unseen, 0, THREADS * MILLISECOND / 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_that_ticks_find_often_enough_get_no_time_without_a_stack),
        cmocka_unit_test(threads_that_ticks_miss_keep_their_total),
        cmocka_unit_test(once_ticks_find_the_threads_again_little_is_added),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
