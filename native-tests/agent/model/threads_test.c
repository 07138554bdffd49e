#include "agent/model/threads.h"

#include "native-tests/testing.h"

enum { CAPACITY = 256, SAME_BUCKET = 1 << 16, TIDS = 48 };

static int set_up(void **state) {
    (void)state;
    return !threads_start(CAPACITY);
}

static int tear_down(void **state) {
    (void)state;
    threads_stop();
    return 0;
}

static unsigned release_retired(void) {
    unsigned count = 0;
    for (struct thread *thread = threads_take(LIST_RETIRED); thread;
         thread = threads_move(thread, LIST_FREE))
        count++;
    return count;
}

TEST(threads_that_share_buckets_are_found_for_as_long_as_they_live) {
    struct thread *live[TIDS] = {0};
    uint32_t count = 0;
    uint64_t seed = 5;
    for (int round = 0; round < 2000; round++) {
        size_t chosen = next_random(&seed) % TIDS;
        for (size_t i = 0; i < TIDS; i++) {
            pid_t tid = (pid_t)(1 + i % 3 + i / 3 * SAME_BUCKET);
            assert_ptr_equal(threads_find(tid), live[i]);
            if (i == chosen && live[i]) {
                threads_retire(live[i]);
                live[i] = NULL;
                count--;
            } else if (i == chosen) {
                live[i] = threads_add(tid);
                count++;
            }
        }
        assert_int_equal(threads_live_count(), count);
        if (round % 16 == 0)
            release_retired();
    }
    assert_true(threads_limit() <= TIDS + 16);
}

TEST(a_retired_entry_is_kept_for_queued_samples_even_if_its_tid_comes_back) {
    struct thread *old = threads_add(7);
    old->number = 99;
    threads_retire(old);
    struct thread *next = threads_add(7);
    assert_ptr_not_equal(next, old);
    assert_ptr_equal(threads_find(7), next);
    assert_int_equal(threads_at(threads_index(old))->number, 99);
}

TEST(a_full_table_refuses_threads_until_an_entry_is_released_and_wiped) {
    pid_t tid = 1;
    while (threads_add(tid))
        tid++;
    assert_int_equal(threads_live_count(), CAPACITY);
    struct thread *old = threads_find(3);
    old->java_thread = 1;
    old->number = 1;
    threads_set_os_name(old, (char[OS_NAME_SIZE]){"worker"});
    threads_retire(old);
    assert_null(threads_add(tid));

    assert_int_equal(release_retired(), 1);
    assert_ptr_equal(threads_add(tid), old);
    char name[OS_NAME_SIZE];
    threads_get_os_name(old, name);
    assert_string_equal(name, "");
    assert_int_equal(old->java_thread, 0);
    assert_int_equal(old->number, 0);
    assert_null(threads_find(3));
}

TEST(a_name_that_fills_its_field_is_still_terminated) {
    char name[OS_NAME_SIZE];
    struct thread *thread = threads_add(1);
    threads_set_os_name(thread, "0123456789abcdef");
    threads_get_os_name(thread, name);
    assert_string_equal(name, "0123456789abcde");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        fresh_test(threads_that_share_buckets_are_found_for_as_long_as_they_live),
        fresh_test(a_retired_entry_is_kept_for_queued_samples_even_if_its_tid_comes_back),
        fresh_test(a_full_table_refuses_threads_until_an_entry_is_released_and_wiped),
        fresh_test(a_name_that_fills_its_field_is_still_terminated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
