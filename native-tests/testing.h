/* cmocka, and the helpers that most native tests need. */
#pragma once
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <errno.h>
#include <string.h>

/* Names the group after the program, so that each program writes an XML report of its own. */
#undef cmocka_run_group_tests
#define cmocka_run_group_tests(tests, set_up_group, tear_down_group) \
    cmocka_run_group_tests_name(program_invocation_short_name, tests, set_up_group, tear_down_group)

#define TEST(name) static void name(void **state __attribute__((unused)))
/* A test that runs between the file's own functions set_up and tear_down. */
#define fresh_test(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#define assert_contains(text, part)                      \
    do {                                                 \
        if (!strstr(text, part))                         \
            fail_msg("\"%s\" lacks \"%s\"", text, part); \
    } while (0)

/* Xorshift: the same numbers on every run. The seed must not be 0. */
static inline uint64_t next_random(uint64_t *seed) {
    *seed ^= *seed << 13;
    *seed ^= *seed >> 7;
    *seed ^= *seed << 17;
    return *seed;
}
