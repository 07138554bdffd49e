#include "agent/record/downsample.h"

#include "native-tests/testing.h"
#include <stdlib.h>

enum { INTERVAL = 1000 };

TEST(the_total_stays_within_one_interval_and_nothing_lighter_is_kept) {
    uint64_t seed = 1;
    for (int series = 0; series < 200; series++) {
        struct downsampler downsampler = {0};
        int64_t given = 0, kept = 0;
        for (int i = 0; i < 500; i++) {
            int64_t weight = (int64_t)(next_random(&seed) % (INTERVAL * 3 / 2)) + 1;
            int64_t result = downsample(&downsampler, weight, INTERVAL, next_random(&seed));
            assert_true(weight >= INTERVAL ? result == weight : result == 0 || result == INTERVAL);
            given += weight;
            kept += result;
            assert_true(llabs(given - kept) < INTERVAL);
        }
    }
}

/* Like many threads that each end after one sample. The seeds are times a millisecond apart. */
TEST(a_series_of_one_light_event_is_kept_with_the_right_odds) {
    enum { SERIES = 100000, WEIGHT = 100, FOUR_DEVIATIONS = 380 };
    int kept = 0;
    for (uint64_t i = 0; i < SERIES; i++)
        kept += downsample(&(struct downsampler){0}, WEIGHT, INTERVAL, i * 1000000) > 0;
    assert_in_range(kept, SERIES / 10 - FOUR_DEVIATIONS, SERIES / 10 + FOUR_DEVIATIONS);
}

TEST(a_shorter_interval_takes_effect_at_once) {
    struct downsampler downsampler = {0};
    downsample(&downsampler, 1, INT64_C(1) << 40, 1);
    int64_t kept = 0;
    for (uint64_t i = 0; i < INTERVAL; i++)
        kept += downsample(&downsampler, 1, INTERVAL, i);
    assert_int_equal(kept, INTERVAL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_total_stays_within_one_interval_and_nothing_lighter_is_kept),
        cmocka_unit_test(a_series_of_one_light_event_is_kept_with_the_right_odds),
        cmocka_unit_test(a_shorter_interval_takes_effect_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
