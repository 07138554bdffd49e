#include "agent/hotspot/jvm.h"

#include "native-tests/testing.h"
#include <stdlib.h>

#define HIGH "\xed\xa0\xbd"
#define LOW "\xed\xb8\x80"
#define SMILE "\U0001F600" /* What those two stand for. */

/* On the heap, where a sanitizer sees a read past the end. */
static void assert_mended(const char *text, const char *expected) {
    char *copy = strdup(text);
    jvm_to_standard_utf8(copy);
    assert_string_equal(copy, expected);
    free(copy);
}

TEST(text_without_surrogates_is_left_alone) {
    assert_mended("", "");
    assert_mended("a\u00e9\u4e16\ud7a3", "a\u00e9\u4e16\ud7a3");
}

TEST(a_pair_of_surrogates_becomes_one_character) {
    assert_mended("<" HIGH LOW HIGH LOW ">", "<" SMILE SMILE ">");
    assert_mended("\xed\xa0\x80\xed\xb0\x80", "\U00010000");
    assert_mended("\xed\xaf\xbf\xed\xbf\xbf", "\U0010FFFF");
}

TEST(a_surrogate_without_its_partner_does_not_swallow_its_neighbour) {
    assert_mended(HIGH HIGH LOW, HIGH SMILE);
    assert_mended(LOW HIGH "xyz", LOW HIGH "xyz");
}

TEST(a_pair_that_was_cut_short_is_not_read_past_its_end) {
    char text[] = HIGH LOW;
    for (size_t length = sizeof text - 2; length > 0; length--) {
        text[length] = '\0';
        assert_mended(text, text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_without_surrogates_is_left_alone),
        cmocka_unit_test(a_pair_of_surrogates_becomes_one_character),
        cmocka_unit_test(a_surrogate_without_its_partner_does_not_swallow_its_neighbour),
        cmocka_unit_test(a_pair_that_was_cut_short_is_not_read_past_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
