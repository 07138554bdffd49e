#include "agent/jfr/pools.h"

#include "common/jfr/encode.h"
#include "native-tests/testing.h"

enum { UTF8 = 3 };

static struct pools pools;
static struct buffer out;

static int set_up(void **state) {
    (void)state;
    pools = (struct pools){0};
    out = (struct buffer){0};
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    pools_free(&pools);
    buffer_free(&out);
    return 0;
}

/* Compares with numbers in JFR's encoding, in which an ASCII character stands for itself. */
static void assert_taken(unsigned pool_count, const uint64_t *numbers, size_t count) {
    struct buffer expected = {0};
    for (size_t i = 0; i < count; i++)
        jfr_put(&expected, numbers[i]);
    buffer_clear(&out);
    assert_int_equal(pools_take(&pools, &out), pool_count);
    assert_int_equal(out.size, expected.size);
    assert_memory_equal(out.data, expected.data, out.size);
    assert_int_equal(pools_pending(&pools), 0);
    buffer_free(&expected);
}

TEST(a_symbol_is_written_once_a_chunk_however_many_flushes_use_it) {
    assert_int_equal(pools_symbol(&pools, NULL), 0);
    assert_int_equal(pools_symbol(&pools, "a"), 1);
    assert_int_equal(pools_symbol(&pools, "b"), 2);
    assert_int_equal(pools_symbol(&pools, "a"), 1);
    const uint64_t first[] = {JFR_SYMBOL, 2, 1, UTF8, 1, 'a', 2, UTF8, 1, 'b'};
    assert_taken(1, first, COUNT_OF(first));

    assert_int_equal(pools_symbol(&pools, "b"), 2);
    assert_int_equal(pools_take(&pools, &out), 0);
}

TEST(a_new_chunk_writes_a_symbol_again_under_an_id_never_used) {
    pools_symbol(&pools, "a");
    assert_true(pools_memory(&pools) > 0);
    pools_end_chunk(&pools);
    assert_int_equal(pools_memory(&pools), 0);
    assert_int_equal(pools_symbol(&pools, "a"), 2);
    const uint64_t again[] = {JFR_SYMBOL, 1, 2, UTF8, 1, 'a'};
    assert_taken(1, again, COUNT_OF(again));
}

TEST(a_lasting_id_outlives_its_chunk_until_there_are_too_many_and_is_never_reused) {
    assert_int_equal(pools_lasting_id(&pools, POOL_CLASS, 77), 1);
    pools_end_chunk(&pools);
    assert_int_equal(pools_lasting_id(&pools, POOL_CLASS, 88), 2);
    assert_int_equal(pools_lasting_id(&pools, POOL_CLASS, 77), 1);
    for (uint64_t hash = 100; hash < 10100; hash++)
        pools_lasting_id(&pools, POOL_CLASS, hash);
    pools_end_chunk(&pools);
    assert_int_equal(pools_memory(&pools), 0);
    assert_int_equal(pools_lasting_id(&pools, POOL_CLASS, 77), 10003);
}

TEST(each_pool_with_entries_is_taken_with_its_type_and_count) {
    uint64_t id;
    jfr_put(pools_add(&pools, POOL_CLASS, &id), 11);
    jfr_put(pools_add_as(&pools, POOL_THREAD, 4000), 22);
    jfr_put(pools_add(&pools, POOL_CLASS, &id), 33);
    assert_int_equal(pools_pending(&pools), 7);
    const uint64_t both[] = {JFR_THREAD, 1, 4000, 22, JFR_CLASS, 2, 1, 11, 2, 33};
    assert_taken(2, both, COUNT_OF(both));
}

TEST(an_entry_that_ran_out_of_memory_spoils_the_rest_of_its_chunk) {
    uint64_t id;
    pools_add(&pools, POOL_STACK, &id)->failed = true;
    pools_take(&pools, &out);
    assert_true(pools.failed);
    pools_end_chunk(&pools);
    assert_false(pools.failed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        fresh_test(a_symbol_is_written_once_a_chunk_however_many_flushes_use_it),
        fresh_test(a_new_chunk_writes_a_symbol_again_under_an_id_never_used),
        fresh_test(a_lasting_id_outlives_its_chunk_until_there_are_too_many_and_is_never_reused),
        fresh_test(each_pool_with_entries_is_taken_with_its_type_and_count),
        fresh_test(an_entry_that_ran_out_of_memory_spoils_the_rest_of_its_chunk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
