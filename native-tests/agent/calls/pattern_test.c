#include "agent/calls/intrinsics.h"
#include "agent/calls/pattern.h"
#include "common/options.h"
#include "native-tests/testing.h"

TEST(a_glob_names_methods_or_a_whole_class) {
    const char *globs = "com.shop.*+java.util.HashMap.get+Main+*.toString";

    assert_int_equal(pattern_match(globs, "com/shop/cart/Cart$Line", "<init>"), 1);
    assert_int_equal(pattern_match(globs, "java/util/HashMap", "get"), 2);
    assert_int_equal(pattern_match(globs, "Main", "toString"), 4 | 8);
    assert_int_equal(pattern_match(globs, "java/util/HashMap", "getNode"), 0);
    assert_int_equal(pattern_match(globs, "Main$Inner", "run"), 0);
    assert_int_equal(pattern_match(globs, "com/shopping/Bag", "add"), 0);
}

TEST(the_quick_test_of_a_class_never_rules_out_a_match) {
    const char *const globs[] = {"*",    "a.B",   "a.B.c",    "a.B.*",   "a.*",
                                 "a.B*", "?.B.c", "a.[AB].c", "a.b.C.d", "a"};
    const char *const holders[] = {"a/B", "a/B$C", "a/b/C", "B", "a", "ab/B"};
    for (size_t i = 0; i < COUNT_OF(globs); i++)
        for (size_t k = 0; k < COUNT_OF(holders); k++)
            if (pattern_match(globs[i], holders[k], "c") ||
                pattern_match(globs[i], holders[k], "d"))
                assert_true(pattern_may_match(globs[i], holders[k]));
    assert_false(pattern_may_match("com.shop.*+Main", "java/lang/String"));
    assert_false(pattern_may_match("Main", "MainFrame"));
}

TEST(a_pattern_may_be_typed_as_other_tools_spell_it) {
    struct options options;
    struct error err;
    options_init(&options);

    assert_true(options_parse(&options, "calls=java/util/HashMap::get + com.shop.Cart#add", &err));
    assert_string_equal(options.calls, "java.util.HashMap.get+com.shop.Cart.add");
    assert_false(options_parse(&options, "calls=Cart.add()", &err));
    assert_contains(err.text, "has no parameters");
    assert_false(options_parse(&options, "calls=a.*,org.example.*", &err));
    assert_contains(err.text, "join patterns with +");
}

TEST(an_intrinsic_of_jdk_8_is_known_by_its_whole_name) {
    assert_true(intrinsics_of_jdk8("java/lang/Math", "abs"));
    assert_true(intrinsics_of_jdk8("java/lang/Math", "log"));
    assert_false(intrinsics_of_jdk8("java/lang/Math", "log1"));
    assert_false(intrinsics_of_jdk8("java/lang/Math", "Exact"));
    assert_false(intrinsics_of_jdk8("java/lang/StrictMath", "abs"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_glob_names_methods_or_a_whole_class),
        cmocka_unit_test(the_quick_test_of_a_class_never_rules_out_a_match),
        cmocka_unit_test(a_pattern_may_be_typed_as_other_tools_spell_it),
        cmocka_unit_test(an_intrinsic_of_jdk_8_is_known_by_its_whole_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
