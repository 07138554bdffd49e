#include "common/demangle.h"
#include "native-tests/testing.h"
#include <stdio.h>

static void assert_name(const char *symbol, const char *expected, bool is_cpp) {
    char name[256];
    bool was_cpp = demangle(symbol, name, sizeof name);
    assert_string_equal(name, expected);
    assert_int_equal(was_cpp, is_cpp);
}

static void assert_cpp(const char *symbol, const char *expected) {
    assert_name(symbol, expected, true);
}

TEST(parameters_qualifiers_and_suffixes_go) {
    assert_cpp("_ZN9JavaCalls4callEP9JavaValueRK12methodHandleP17JavaCallArgumentsP10JavaThread",
               "JavaCalls::call");
    assert_cpp("_ZNK1A3getEv.isra.0.cold", "A::get");
    assert_cpp("_ZN1AD2Ev", "A::~A");
    assert_cpp("_ZN1A4nameB5cxx11Ev", "A::name");
    assert_cpp("_ZL4stepPFviE", "step");
}

TEST(templates_keep_their_arguments_and_lose_their_return_type) {
    assert_cpp("_Z3maxIjET_S0_S0_", "max<unsigned int>");
    assert_cpp("_Z4makeIiEPK3BoxIT_Ev", "make<int>");
    assert_cpp("_ZN3BoxIPFviEE3runEv", "Box<void (*)(int)>::run");
    assert_cpp("_ZN3BoxIL4Kind1EE3runEv", "Box<(Kind)1>::run");
    assert_cpp("_Z3addIiEDTplfp_fp_ET_", "add<int>");
    assert_cpp("_Z4pickIiEPFviET_", "pick<int>");
    assert_cpp("_Z3runIiEDcT_", "run<int>");
    assert_cpp("_Z1fIXsr1A1xEEvv", "f<A::x>");
    assert_cpp("_Z1fIXsr1AE1xEEvv", "f<A::x>");
}

TEST(operators_keep_their_brackets) {
    assert_cpp("_ZN1AclEi", "A::operator()");
    assert_cpp("_ZN1AixEi", "A::operator[]");
    assert_cpp("_ZN1AptEv", "A::operator->");
    assert_cpp("_ZN1ArsEi", "A::operator>>");
    assert_cpp("_ZNK1AcvMS_FvvEEv", "A::operator void (A::*)()");
    assert_cpp("_ZN1AplEi", "A::operator+");
    assert_cpp("_ZltIiEbRK1AT_", "operator< <int>");
    assert_cpp("_Znam", "operator new[]");
    assert_cpp("_ZNK1AcvPKcEv", "A::operator char const*");
    assert_cpp("_Z11my_operatorIiEvv", "my_operator<int>");
}

TEST(lambdas_and_anonymous_namespaces_keep_their_place) {
    assert_cpp("_ZN12_GLOBAL__N_14workEi", "(anonymous namespace)::work");
    assert_cpp("_ZN12_GLOBAL__N_14workIiEEvT_", "(anonymous namespace)::work<int>");
    assert_cpp("_ZZNK1A3runEiENKUllE_clEl", "A::run::{lambda(long)#1}::operator()");
    assert_cpp("_ZZN1A3runEiEN5Local2goEv", "A::run::Local::go");
}

TEST(thunks_and_linkage_entries_say_what_they_are) {
    assert_cpp("_ZThn8_N1A3runEv", "non-virtual thunk to A::run");
    assert_cpp("_Znwm@plt", "operator new@plt");
    assert_name("memcpy@plt", "memcpy@plt", false);
}

TEST(other_names_lose_only_the_compilers_suffixes) {
    assert_name("inflate.part.0.cold", "inflate", false);
    assert_name("runtime.partition", "runtime.partition", false);
    assert_name("i", "i", false);
    assert_name("_Zbroken", "_Zbroken", false);
    assert_name("", "", false);
}

TEST(rusts_names_lose_their_hashes_and_suffixes_in_both_manglings) {
    assert_name("_RNvNtCs1a2B3c_4shop4cart5total", "shop::cart::total", false);
    assert_name("_RNvNtCs1a2B3c_4shop4cart5total.llvm.1234", "shop::cart::total", false);
    assert_name("_RINvCs9_4shop3sumyEB2_@plt", "shop::sum::<u64>@plt", false);
    assert_name("_ZN4shop4cart5total17h0123456789abcdefE.llvm.1234", "shop::cart::total", false);
    assert_name("_ZN28_$LT$shop..Cart$LT$T$GT$$GT$3new17h0123456789abcdefE", "<shop::Cart<T>>::new",
                false);
    assert_name("_ZN54_$LT$a..Gr$uf6$$u4e2d$$u20000$$u20$as$u20$b..C$u$u$GT$1f17h0123456789abcdefE",
                "<a::Grö中𠀀 as b::C$u$u>::f", false);
    assert_name("_Run", "_Run", false);
    assert_cpp("_ZN4shop5hello17has_no_hex_digitsE", "shop::hello::has_no_hex_digits");
}

/* Each tuple holds the one before it twice, by a reference to its place in the symbol. */
TEST(a_rust_symbol_that_stands_for_an_enormous_name_is_cut_at_once) {
    static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    char symbol[1024] = "_RINvC1a1fTuuE", name[4096];
    for (size_t last = 8, i = 0; i < 60; i++) {
        char reference[] = {'B', digits[(last - 1) / 62], digits[(last - 1) % 62], '_', '\0'};
        size_t end = strlen(symbol);
        snprintf(symbol + end, sizeof symbol - end, "T%s%sE%s", reference, reference,
                 i == 59 ? "E" : "");
        last = end - strlen("_R");
    }
    demangle(symbol, name, sizeof name);
    assert_int_equal(strlen(name), sizeof name - 1);
    assert_contains(name, "a::f::<((), ()), (((), ()), ((), ())), ");
}

TEST(a_long_name_is_cut_between_characters) {
    char name[5];
    assert_true(demangle("_ZN9JavaCalls4callEv", name, sizeof name));
    assert_string_equal(name, "Java");
    demangle("abc\xc3\xa9", name, sizeof name);
    assert_string_equal(name, "abc");
    demangle("abc\xc3\xa9@plt", name, sizeof name);
    assert_string_equal(name, "abc");
}

TEST(a_deeply_nested_symbol_stays_mangled_and_does_not_overflow_the_stack) {
    static char symbol[1000000] = "_Z1fI";
    memset(symbol + 5, 'P', sizeof symbol - 10);
    memcpy(symbol + sizeof symbol - 5, "iEvv", 5);
    char name[8];
    assert_false(demangle(symbol, name, sizeof name));
    assert_string_equal(name, "_Z1fIPP");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parameters_qualifiers_and_suffixes_go),
        cmocka_unit_test(templates_keep_their_arguments_and_lose_their_return_type),
        cmocka_unit_test(operators_keep_their_brackets),
        cmocka_unit_test(lambdas_and_anonymous_namespaces_keep_their_place),
        cmocka_unit_test(thunks_and_linkage_entries_say_what_they_are),
        cmocka_unit_test(other_names_lose_only_the_compilers_suffixes),
        cmocka_unit_test(rusts_names_lose_their_hashes_and_suffixes_in_both_manglings),
        cmocka_unit_test(a_rust_symbol_that_stands_for_an_enormous_name_is_cut_at_once),
        cmocka_unit_test(a_long_name_is_cut_between_characters),
        cmocka_unit_test(a_deeply_nested_symbol_stays_mangled_and_does_not_overflow_the_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
