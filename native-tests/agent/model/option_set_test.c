#include "agent/model/option_set.h"

#include "native-tests/testing.h"

static struct options combined;
static struct error err;

static bool combine(const char *first, const char *second) {
    static struct options options;
    options_init(&combined);
    options_init(&options);
    assert_true(options_parse(&combined, first, &err) && options_parse(&options, second, &err));
    return option_set_combine(&combined, &options, &err);
}

TEST(the_finest_interval_that_is_on_applies_with_all_sources) {
    assert_true(combine("java=off,native=1ms,alloc=1mb,depth=10,hot-entries=5",
                        "java=20ms,native=5ms,wait=1s,alloc=2kb,live,depth=20,hot-entries=1"));
    assert_int_equal(combined.java, 20 * MILLISECOND);
    assert_int_equal(combined.native, MILLISECOND);
    assert_int_equal(combined.wait, SECOND);
    assert_int_equal(combined.alloc, 2048);
    assert_int_equal(combined.lock, 0);
    assert_int_equal(combined.depth, 20);
    assert_true(combined.live);
}

TEST(globs_are_joined_without_repeats_and_no_thread_filter_means_all) {
    assert_true(combine("thread=a+bc,calls=x.*", "thread=b+bc,calls=x.*+y.*"));
    assert_string_equal(combined.thread, "a+bc+b");
    assert_string_equal(combined.calls, "x.*+y.*");
    assert_true(combine("thread=a", "calls=y.*"));
    assert_string_equal(combined.thread, "");
    assert_string_equal(combined.calls, "y.*");
    assert_true(combine("", "thread=a"));
    assert_string_equal(combined.thread, "");
}

TEST(filters_that_are_too_long_together_select_all_and_such_patterns_are_refused) {
    char first[700], second[700];
    snprintf(first, sizeof first, "thread=a%0600d", 0);
    snprintf(second, sizeof second, "thread=b%0600d", 0);
    assert_true(combine(first, second));
    assert_string_equal(combined.thread, "");
    snprintf(first, sizeof first, "calls=a%0600d", 0);
    snprintf(second, sizeof second, "calls=b%0600d", 0);
    assert_false(combine(first, second));
    assert_contains(err.text, "over 1023 characters");
}

TEST(a_named_timer_beats_auto_and_two_that_differ_are_refused) {
    assert_true(combine("", "timer=perf"));
    assert_int_equal(combined.timer, TIMER_PERF);
    assert_true(combine("timer=posix", ""));
    assert_int_equal(combined.timer, TIMER_POSIX);
    assert_false(combine("timer=posix", "timer=perf"));
    assert_contains(err.text, "timer=perf: another consumer");
}

TEST(hot_check_matters_only_for_a_consumer_that_counts_calls) {
    assert_true(combine("calls=a", "hot-check=sync"));
    assert_int_equal(combined.hot_check, HOT_ASYNC);
    assert_true(combine("hot-check=sync", "calls=a"));
    assert_int_equal(combined.hot_check, HOT_ASYNC);
    assert_true(combine("calls=b,hot-check=sync", "calls=a"));
    assert_int_equal(combined.hot_check, HOT_SYNC);
    assert_true(combine("calls=a", "calls=b,hot-check=sync"));
    assert_int_equal(combined.hot_check, HOT_SYNC);
}

TEST(texts_are_compared_only_up_to_their_ends) {
    static struct options a = {.calls = "x\0left over", .lock = 1}, b = {.calls = "x"};
    assert_int_equal(option_set_differing(&a, &b, option_set_changeable()), OPTION_BIT(lock));
    option_set_turn_off(&a, OPTION_BIT(calls));
    assert_int_equal(option_set_on(&a, option_set_changeable()), OPTION_BIT(lock));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_finest_interval_that_is_on_applies_with_all_sources),
        cmocka_unit_test(globs_are_joined_without_repeats_and_no_thread_filter_means_all),
        cmocka_unit_test(
            filters_that_are_too_long_together_select_all_and_such_patterns_are_refused),
        cmocka_unit_test(a_named_timer_beats_auto_and_two_that_differ_are_refused),
        cmocka_unit_test(hot_check_matters_only_for_a_consumer_that_counts_calls),
        cmocka_unit_test(texts_are_compared_only_up_to_their_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
