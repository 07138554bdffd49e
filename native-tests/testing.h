/* cmocka, and what most tests of common/ and agent/ need beside it. */
#pragma once
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#define TEST(name) static void name(void **state __attribute__((unused)))
/* For a file that defines set_up and tear_down. */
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
