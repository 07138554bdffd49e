#include "common/hash.h"
#include "native-tests/testing.h"

TEST(every_bit_of_the_input_changes_the_hash) {
    uint8_t bytes[21] = {0};
    uint64_t before = hash_bytes(0, bytes, sizeof bytes);
    for (size_t bit = 0; bit < 8 * sizeof bytes; bit++) {
        bytes[bit / 8] ^= 1U << bit % 8;
        assert_int_not_equal(hash_bytes(0, bytes, sizeof bytes), before);
        bytes[bit / 8] = 0;
    }
}

TEST(length_seed_and_order_count_but_alignment_does_not) {
    static const char text[] = "0123456789-0123456789";
    assert_int_not_equal(hash_bytes(0, "a\0", 2), hash_bytes(0, "a", 1));
    assert_int_not_equal(hash_bytes(0, "a", 1), hash_bytes(1, "a", 1));
    assert_int_not_equal(hash_word(hash_word(0, 1), 2), hash_word(hash_word(0, 2), 1));
    assert_int_equal(hash_bytes(0, text, 10), hash_bytes(0, text + 11, 10));
}

TEST(aligned_addresses_spread_over_the_low_bits) {
    unsigned buckets[64] = {0};
    for (uint64_t i = 0; i < 6400; i++)
        buckets[hash_word(0, 0x7f0000000000 + i * 4096) % 64]++;
    for (int i = 0; i < 64; i++)
        assert_in_range(buckets[i], 50, 150);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_bit_of_the_input_changes_the_hash),
        cmocka_unit_test(length_seed_and_order_count_but_alignment_does_not),
        cmocka_unit_test(aligned_addresses_spread_over_the_low_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
