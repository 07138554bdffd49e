#include "common/error.h"
#include "common/text.h"
#include "native-tests/testing.h"

TEST(control_characters_are_replaced_and_other_text_is_kept) {
    char text[] = "a\n\x1b[1m\x7f\xc2\x9b \xc2\xb5s \xe2\x82\xac\xc2";
    text_clean(text);
    assert_string_equal(text, "a??[1m??? \xc2\xb5s \xe2\x82\xac\xc2");
}

TEST(an_error_is_one_printable_line) {
    struct error err;
    assert_false(error_set(&err, "file=%s: bad", "a\nb"));
    assert_string_equal(err.text, "file=a?b: bad");
}

TEST(an_error_can_quote_itself) {
    struct error err;
    error_set(&err, "inner");
    error_set(&err, "outer (%s)", err.text);
    assert_string_equal(err.text, "outer (inner)");
}

TEST(a_long_error_is_cut_to_fit) {
    struct error err;
    error_set(&err, "%5000d", 1);
    assert_int_equal(strlen(err.text), sizeof err.text - 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(control_characters_are_replaced_and_other_text_is_kept),
        cmocka_unit_test(an_error_is_one_printable_line),
        cmocka_unit_test(an_error_can_quote_itself),
        cmocka_unit_test(a_long_error_is_cut_to_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
