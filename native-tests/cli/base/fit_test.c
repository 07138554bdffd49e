#include "cli/base/fit.h"
#include "cli/base/shell.h"
#include "native-tests/testing.h"
#include <stdlib.h>

TEST(a_java_name_loses_its_package_before_its_class_or_method) {
    const char *name = "org.example.shop.Orders.load";
    assert_string_equal(fit_java_name(name, 28).text, name);
    assert_string_equal(fit_java_name(name, 27).text, "o.e.s.Orders.load");
    assert_string_equal(fit_java_name(name, 16).text, "Orders.load");
    assert_string_equal(fit_java_name(name, 10).text, "Orde..load");
    assert_string_equal(fit_java_name("[org.shop.A.b or inlined]", 20).text,
                        "[o.s.A.b or inlined]");
    assert_string_equal(fit_text("äöüäöüäöü", 9).text, "ä..öü");
}

TEST(a_wrapped_command_fits_and_means_the_same) {
    static const char *const pieces[] = {"a", "b/", " ", "'", "\\", "$", "*", "é", "--", "\""};
    uint64_t seed = 15;
    for (int round = 0; round < 200; round++) {
        char words[4][512] = {""}, *command = NULL, *wrapped = NULL;
        size_t size;
        FILE *out = open_memstream(&command, &size);
        fputs("sampler", out);
        for (size_t i = 0; i < COUNT_OF(words); i++) {
            size_t kinds = next_random(&seed) % 2 ? 2 : COUNT_OF(pieces), used = 0;
            for (size_t n = next_random(&seed) % 100 + 1; n > 0; n--)
                used += (size_t)sprintf(words[i] + used, "%s", pieces[next_random(&seed) % kinds]);
            fputc(' ', out);
            shell_print_word(out, words[i]);
        }
        fclose(out);
        out = open_memstream(&wrapped, &size);
        fputs("     ", out);
        fit_wrap_command(out, 5, command);
        fclose(out);

        for (const char *line = wrapped; *line; line = strchr(line, '\n') + 1)
            assert_in_range(strcspn(line, "\n"), 1, FIT_COLUMNS);
        char script[4096], line[sizeof *words + 1];
        snprintf(script, sizeof script, "sampler() { printf '%%s\\n' \"$@\"; }\n%s", wrapped);
        FILE *shell = popen(script, "r"); /* NOLINT(cert-env33-c): the shell is the judge. */
        for (size_t i = 0; i < COUNT_OF(words); i++) {
            assert_non_null(fgets(line, sizeof line, shell));
            *strchrnul(line, '\n') = '\0';
            assert_string_equal(line, words[i]);
        }
        assert_int_equal(fgetc(shell), EOF);
        assert_int_equal(pclose(shell), 0);
        free(command);
        free(wrapped);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_java_name_loses_its_package_before_its_class_or_method),
        cmocka_unit_test(a_wrapped_command_fits_and_means_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
