#include "common/typo.h"

#include "native-tests/testing.h"

static const char *meant_by(const char *typed) {
    static const char *const names[] = {"interval", "file", "timer", "times", "--by", "-o"};
    struct typo typo = {.typed = typed};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        typo_consider(&typo, names[i]);
    return typo.nearest ? typo.nearest : "nothing";
}

TEST(a_letter_added_dropped_changed_or_swapped_is_forgiven_in_any_case) {
    static const char *const slips[] = {"fille", "fle", "fole", "fiel", "FIEL", "--file"};
    for (size_t i = 0; i < COUNT_OF(slips); i++)
        assert_string_equal(meant_by(slips[i]), "file");
    assert_string_equal(meant_by("-by"), "--by");
}

TEST(a_prefix_or_an_extension_of_a_name_is_recognised) {
    assert_string_equal(meant_by("int"), "interval");
    assert_string_equal(meant_by("filename-of-the-recording-that-is-to-be-written"), "file");
}

TEST(only_a_long_word_may_have_two_edits_and_a_tiny_one_none) {
    assert_string_equal(meant_by("intrevall"), "interval");
    assert_string_equal(meant_by("fool"), "nothing");
    assert_string_equal(meant_by("-x"), "nothing");
    assert_string_equal(meant_by(""), "nothing");
}

TEST(the_nearest_name_wins_and_the_first_of_equals) {
    assert_string_equal(meant_by("timmes"), "times");
    assert_string_equal(meant_by("timex"), "timer");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_letter_added_dropped_changed_or_swapped_is_forgiven_in_any_case),
        cmocka_unit_test(a_prefix_or_an_extension_of_a_name_is_recognised),
        cmocka_unit_test(only_a_long_word_may_have_two_edits_and_a_tiny_one_none),
        cmocka_unit_test(the_nearest_name_wins_and_the_first_of_equals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
