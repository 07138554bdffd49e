#include "agent/hotspot/alias.h"

#include "native-tests/testing.h"

enum { BYTES = 4096, METHOD = 0x7000, FINGERPRINT = 88 };

static int set_up(void **state) {
    (void)state;
    return !alias_start(BYTES);
}

static int tear_down(void **state) {
    (void)state;
    alias_stop();
    return 0;
}

TEST(a_method_keeps_its_alias_and_no_other_address_is_one) {
    uintptr_t alias = alias_of(METHOD, FINGERPRINT);
    assert_int_equal(alias_of(METHOD, FINGERPRINT), alias);
    assert_int_equal(alias_method(alias), METHOD);
    assert_true(alias_fits(alias, METHOD, FINGERPRINT));
    assert_int_equal(alias_method(0), 0);
    assert_int_equal(alias_method((uintptr_t)&alias), 0);
}

TEST(a_method_that_takes_the_place_of_another_does_not_get_its_alias) {
    uintptr_t alias = alias_of(METHOD, FINGERPRINT);
    assert_int_not_equal(alias_of(METHOD, FINGERPRINT + 1), alias);
    assert_false(alias_fits(alias, METHOD, FINGERPRINT + 1));
}

TEST(a_full_table_refuses_new_methods_and_keeps_the_old) {
    static uintptr_t aliases[BYTES];
    unsigned made = 0;
    for (uintptr_t i = 1; i < BYTES; i++)
        made += (aliases[i] = alias_of(i * METHOD, FINGERPRINT)) != 0;
    assert_int_equal(made, BYTES / (2 * sizeof(uint64_t)));
    for (uintptr_t i = 1; i < BYTES; i++) {
        assert_int_equal(alias_of(i * METHOD, FINGERPRINT), aliases[i]);
        assert_int_equal(alias_method(aliases[i]), aliases[i] ? i * METHOD : 0);
    }
}

TEST(there_are_none_after_a_stop_or_without_memory) {
    uintptr_t alias = alias_of(METHOD, FINGERPRINT);
    alias_stop();
    assert_int_equal(alias_method(alias), 0);
    assert_true(alias_start(0));
    assert_int_equal(alias_of(METHOD, FINGERPRINT), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        fresh_test(a_method_keeps_its_alias_and_no_other_address_is_one),
        fresh_test(a_method_that_takes_the_place_of_another_does_not_get_its_alias),
        fresh_test(a_full_table_refuses_new_methods_and_keeps_the_old),
        fresh_test(there_are_none_after_a_stop_or_without_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
