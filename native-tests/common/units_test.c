#include "common/units.h"
#include "native-tests/testing.h"

TEST(durations_take_decimals_spaces_and_any_case) {
    static const struct {
        const char *text;
        int64_t nanos;
    } cases[] = {{"0", 0},
                 {"0.0s", 0},
                 {"7ns", 7},
                 {"100us", 100000},
                 {"100\xc2\xb5s", 100000},
                 {"100\xce\xbcs", 100000},
                 {"0.5ms", 500000},
                 {".5MS", 500000},
                 {" 10 ms ", 10000000},
                 {"1.s", SECOND},
                 {"2m", 120 * SECOND},
                 {"2MIN", 120 * SECOND},
                 {"1.5h", 90 * MINUTE},
                 {"0.29999999999999999999999s", 299999999}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t nanos = -1;
        assert_null(units_parse_duration(cases[i].text, &nanos));
        assert_int_equal(nanos, cases[i].nanos);
    }
}

TEST(a_refused_duration_has_a_cause_and_changes_nothing) {
    static const char *const cases[][2] = {{"10", "ambiguous"},
                                           {"0.5", "ambiguous"},
                                           {"", "not a number"},
                                           {"ms", "not a number"},
                                           {".s", "not a number"},
                                           {"-1s", "negative"},
                                           {"0,5ms", "comma"},
                                           {"1e3ms", "unit"},
                                           {"1mb", "unit"},
                                           {"1m30s", "unit"},
                                           {"1.2.3s", "unit"},
                                           {"0.1ns", "too small"},
                                           {"9223372036854775808ns", "too large"},
                                           {"9223372036.9s", "too large"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t nanos = 42;
        const char *cause = units_parse_duration(cases[i][0], &nanos);
        assert_contains(cause ? cause : "", cases[i][1]);
        assert_int_equal(nanos, 42);
    }
}

TEST(sizes_count_in_powers_of_1024) {
    int64_t bytes = 0;
    assert_null(units_parse_size("64M", &bytes));
    assert_int_equal(bytes, 64 << 20);
    assert_null(units_parse_size("1.5 gb", &bytes));
    assert_int_equal(bytes, 3 << 29);
    assert_non_null(units_parse_size("64", &bytes));
    assert_non_null(units_parse_size("64ms", &bytes));
}

TEST(formatted_values_are_short_and_parse_back) {
    assert_string_equal(units_format_duration(90 * SECOND).text, "90s");
    assert_string_equal(units_format_duration(0).text, "0");
    assert_string_equal(units_format_size(64 * MEGABYTE).text, "64mb");
    uint64_t seed = 2;
    for (int i = 0; i < 2000; i++) {
        int64_t value = (int64_t)(next_random(&seed) % 5000), back = -1;
        for (int factors = i % 7; factors > 0; factors--)
            value *= i % 2 ? 60 : 128;
        assert_null(units_parse_duration(units_format_duration(value).text, &back));
        assert_int_equal(back, value);
        assert_null(units_parse_size(units_format_size(value).text, &back));
        assert_int_equal(back, value);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(durations_take_decimals_spaces_and_any_case),
        cmocka_unit_test(a_refused_duration_has_a_cause_and_changes_nothing),
        cmocka_unit_test(sizes_count_in_powers_of_1024),
        cmocka_unit_test(formatted_values_are_short_and_parse_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
