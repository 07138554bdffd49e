#include "common/histogram.h"
#include "native-tests/testing.h"

TEST(the_middle_of_a_bucket_is_within_a_64th_of_each_value_in_it) {
    uint64_t seed = 1;
    for (int i = 0; i < 200000; i++) {
        uint64_t nanos = i < 5000 ? (uint64_t)i : next_random(&seed) >> (12 + i % 52);
        unsigned bucket = histogram_bucket(nanos);
        uint64_t middle = histogram_middle(bucket);
        assert_in_range(middle, nanos - nanos / 64, nanos + nanos / 64);
        assert_int_equal(histogram_bucket(middle), bucket);
    }
    assert_int_equal(histogram_bucket(UINT64_MAX), HISTOGRAM_ROWS * HISTOGRAM_ROW_SIZE - 1);
}

TEST(bins_stay_in_order_and_their_counts_saturate) {
    struct buffer histogram = {0};
    const struct histogram_bin added[] = {{1, 7}, {2, 3}, {0, 4}, {UINT64_MAX, 9}, {5, 7}, {1, 9}},
                               expected[] = {{2, 3}, {6, 7}, {UINT64_MAX, 9}};
    for (size_t i = 0; i < COUNT_OF(added); i++)
        histogram_add(&histogram, added[i].bucket, added[i].count);

    size_t count;
    const struct histogram_bin *bins = histogram_bins(&histogram, &count);
    assert_int_equal(count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_true(bins[i].bucket == expected[i].bucket && bins[i].count == expected[i].count);
    buffer_free(&histogram);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_middle_of_a_bucket_is_within_a_64th_of_each_value_in_it),
        cmocka_unit_test(bins_stay_in_order_and_their_counts_saturate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
