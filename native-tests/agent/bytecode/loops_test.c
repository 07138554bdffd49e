#include "agent/bytecode/loops.h"
#include "native-tests/testing.h"

#include <classfile_constants.h>

#define OP(name) JVM_OPC_##name
#define U2(value) (uint8_t)((uint32_t)(value) >> 8), (uint8_t)(value)
#define MAY_RUN_LONG(offset, ...) \
    may_run_long(offset, (const uint8_t[]){__VA_ARGS__}, sizeof(uint8_t[]){__VA_ARGS__})

/* for (int i = 0; i < BOUND; i++) { three bytes }, where BOUND takes three. */
#define FOR(local, bound, ...)                                                         \
    OP(iconst_0), OP(istore_##local), OP(iload_##local), bound, OP(if_icmpge), U2(12), \
        __VA_ARGS__, OP(iinc), local, 1, OP(goto), U2(-13)
#define SMALL OP(sipush), U2(30000)
#define MILLION OP(ldc_w), U2(1)
#define BILLION OP(ldc_w), U2(2)
#define VARIABLE OP(iload), 4, OP(nop)
#define NOTHING OP(nop), OP(nop), OP(nop)

enum { FOR_SIZE = 18 };

static bool may_run_long(uint32_t offset, const uint8_t *code, size_t size) {
    static const uint8_t pool[] = {CONSTANT_INTEGER, U2(1000000 >> 16),    U2(1000000),
                                   CONSTANT_INTEGER, U2(1000000000 >> 16), U2(1000000000)};
    struct classfile file;
    assert_true(classfile_open_pool(&file, pool, sizeof pool, 3));
    bool answer = loops_may_run_long(&file, (struct cursor){code, code + size, false}, offset);
    classfile_close(&file);
    return answer;
}

TEST(only_a_loop_that_the_frame_can_still_reach_may_run_long) {
    assert_false(MAY_RUN_LONG(0, OP(nop), OP(return )));
    for (uint32_t offset = 0; offset <= 5; offset++)
        assert_int_equal(MAY_RUN_LONG(offset, OP(nop), OP(iload_0), OP(ifne), U2(-1), OP(return )),
                         offset < 3);
}

TEST(a_loop_around_the_frame_leads_back_to_an_earlier_one) {
    assert_false(MAY_RUN_LONG(FOR_SIZE, FOR(1, BILLION, NOTHING), OP(return )));
    assert_true(MAY_RUN_LONG(FOR_SIZE, FOR(1, SMALL, NOTHING), OP(goto), U2(-FOR_SIZE)));
}

TEST(constant_bounds_end_soon_unless_they_are_large) {
    assert_false(MAY_RUN_LONG(0, FOR(1, SMALL, NOTHING), OP(return )));
    assert_false(MAY_RUN_LONG(0, FOR(1, MILLION, NOTHING), FOR(2, SMALL, NOTHING), OP(return )));
    assert_true(MAY_RUN_LONG(0, FOR(1, BILLION, NOTHING), OP(return )));
    assert_true(MAY_RUN_LONG(0, FOR(1, VARIABLE, NOTHING), OP(return )));
}

TEST(the_bounds_of_nested_loops_multiply) {
    assert_true(MAY_RUN_LONG(0, OP(iconst_0), OP(istore_2), OP(iload_2), SMALL, OP(if_icmpge),
                             U2(FOR_SIZE + 9), FOR(1, SMALL, NOTHING), OP(iinc), 2, 1, OP(goto),
                             U2(-FOR_SIZE - 10), OP(return )));
}

TEST(a_body_that_changes_the_counter_or_skips_its_step_may_run_long) {
    assert_true(MAY_RUN_LONG(0, FOR(1, SMALL, OP(iinc), 1, 0xff), OP(return )));
    assert_true(MAY_RUN_LONG(0, FOR(1, SMALL, OP(iconst_0), OP(istore_1), OP(nop)), OP(return )));
    assert_true(MAY_RUN_LONG(0, FOR(1, SMALL, OP(goto), U2(6)), OP(return )));
    assert_false(MAY_RUN_LONG(0, FOR(1, SMALL, OP(goto), U2(3)), OP(return )));
}

TEST(code_that_makes_no_sense_may_run_long_and_is_never_read_past_its_end) {
    const uint8_t valid[] = {FOR(1, SMALL, NOTHING), FOR(2, MILLION, NOTHING), OP(return )};
    uint8_t code[sizeof valid];
    uint64_t seed = 1;
    assert_true(MAY_RUN_LONG(0, OP(goto), U2(9)));
    for (int i = 0; i < 100000; i++) {
        memcpy(code, valid, sizeof code);
        code[next_random(&seed) % sizeof code] = (uint8_t)next_random(&seed);
        may_run_long(next_random(&seed) % sizeof code, code, sizeof code);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_loop_that_the_frame_can_still_reach_may_run_long),
        cmocka_unit_test(a_loop_around_the_frame_leads_back_to_an_earlier_one),
        cmocka_unit_test(constant_bounds_end_soon_unless_they_are_large),
        cmocka_unit_test(the_bounds_of_nested_loops_multiply),
        cmocka_unit_test(a_body_that_changes_the_counter_or_skips_its_step_may_run_long),
        cmocka_unit_test(code_that_makes_no_sense_may_run_long_and_is_never_read_past_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
