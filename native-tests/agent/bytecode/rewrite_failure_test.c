/* The rewriter with damaged input and failed allocations. With a folder as its argument, the
 * program also saves the classes that it builds, as seeds for the fuzzer. */
#include "native-tests/agent/bytecode/class_examples.h"
#include "native-tests/agent/bytecode/class_runner.h"
#include "native-tests/testing.h"

static int allocations_left = -1;

void *__real_realloc(void *old, size_t size);
void *__real_calloc(size_t count, size_t size);
void *__wrap_realloc(void *old, size_t size);
void *__wrap_calloc(size_t count, size_t size);

/* Just one allocation fails, so that later failures cannot hide an unchecked one. */
static bool allocation_fails(void) { return allocations_left >= 0 && allocations_left-- == 0; }

void *__wrap_realloc(void *old, size_t size) {
    return allocation_fails() ? NULL : __real_realloc(old, size);
}

void *__wrap_calloc(size_t count, size_t size) {
    return allocation_fails() ? NULL : __real_calloc(count, size);
}

TEST(annotations_nested_without_end_do_not_overflow_the_stack) {
    ADD(&fixture.table, U2(1), U2(CUSTOM), U2(1), U2(INIT));
    for (int depth = 0; depth < 1000000; depth++)
        ADD(&fixture.table, '[', U2(1));
    rewritten((struct method){.code = JUST_RETURN, .annotations = span_of(&fixture.table)});
}

TEST(tables_that_the_jvm_does_not_read_cannot_cost_a_method_its_counts) {
    struct method method = {.code = JUST_RETURN, .tables[TYPE_ANNOTATIONS] = BYTES(U2(1), 0x44)};
    assert_null(rewritten(method)->tables[TYPE_ANNOTATIONS].data);

    method.tables[FRAMES] = BYTES(U2(1), 200);
    fixture.before.major = 49;
    assert_null(rewritten(method)->tables[FRAMES].data);
    fixture.before.major = 50;
    assert_int_equal(refusal_of(method), REFUSAL_MALFORMED);
}

TEST(malformed_code_is_refused) {
    const struct span three_and_one = BYTES(SIPUSH, U2(0), RETURN);
    const struct method methods[] = {
        {.name = "withoutCode"},
        {.code = {three_and_one.data, 0}},
        {.code = {three_and_one.data, 2}},
        {.code = nops_and_return(65536)},
        {.code = BYTES(202, RETURN)},
        {.code = BYTES(WIDE, NOP, RETURN)},
        {.code = BYTES(GOTO, U2(1))},
        {.code = BYTES(GOTO, U2(3))},
        {.code = BYTES(GOTO, U2(-1))},
        {.code = BYTES(NOP, GOTO_W, U4(INT32_MAX))},
        {.code = BYTES(ILOAD_0, IFEQ, U2(-1))},
        {.code = BYTES(TABLESWITCH, 0, 0, 0, U4(0), U4(1), U4(0))},
        {.code = BYTES(TABLESWITCH, 0, 0, 0, U4(0), U4(INT32_MIN), U4(INT32_MAX))},
        {.code = BYTES(LOOKUPSWITCH, 0, 0, 0, U4(0), U4(-1))},
        {.code = BYTES(LOOKUPSWITCH, 0, 0, 0, U4(0), U4(1), U4(0), U4(1))},
        {.code = three_and_one, .handlers = BYTES(U2(0), U2(2), U2(3), U2(0))},
        {.code = three_and_one, .handlers = BYTES(U2(3), U2(3), U2(3), U2(0))},
        {.code = three_and_one, .handlers = BYTES(U2(0), U2(3), U2(4), U2(0))},
        {.code = three_and_one, .tables[FRAMES] = BYTES(U2(1), 1)},
        {.code = three_and_one, .tables[FRAMES] = BYTES(U2(1), ONE_ITEM, 9, U2(0))},
        {.code = three_and_one, .tables[FRAMES] = BYTES(U2(1), ONE_ITEM, UNINITIALIZED, U2(1))},
        {.code = three_and_one, .tables[LINES] = BYTES(U2(1), U2(4), U2(1))},
        {.code = three_and_one, .tables[LINES] = BYTES(U2(0), 0)},
        {.code = three_and_one, .tables[VARIABLES] = BYTES(U2(1), U2(3), U2(2), U4(1), U2(0))},
    };
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++)
        if (refusal_of(methods[i]) != REFUSAL_MALFORMED)
            fail_msg("method %zu was not refused as malformed", i);
}

TEST(only_the_versions_of_java_1_1_to_27_are_read) {
    rewritten((struct method){.code = JUST_RETURN});
    for (fixture.before.major = 44; fixture.before.major <= 72; fixture.before.major++)
        assert_int_equal(rewrite_before(), fixture.before.major == 44 || fixture.before.major == 72
                                               ? REWRITE_UNREADABLE
                                               : REWRITTEN);
}

TEST(a_class_that_is_cut_at_any_byte_or_goes_on_is_unreadable) {
    rewritten(EVERY_TABLE);
    for (size_t size = 0; size < fixture.input.size; size++)
        assert_int_equal(rewrite_bytes((struct span){fixture.input.data, size}),
                         REWRITE_UNREADABLE);
    ADD(&fixture.input, 0);
    assert_int_equal(rewrite_bytes(span_of(&fixture.input)), REWRITE_UNREADABLE);
}

TEST(what_is_made_of_a_damaged_class_can_be_rewritten_again) {
    rewritten(EVERY_TABLE);
    unsigned results[REWRITE_NO_MEMORY + 1] = {0};
    uint64_t seed = 1;
    for (int round = 0; round < 50000; round++) {
        struct buffer *bytes = &fixture.table;
        buffer_clear(bytes);
        add(bytes, span_of(&fixture.input));
        for (uint32_t changes = 1 + random_below(&seed, 3); changes > 0; changes--) {
            uint8_t *byte = &bytes->data[random_below(&seed, bytes->size)];
            *byte += round % 2 ? random_below(&seed, 256) : random_below(&seed, 5) - 2;
        }
        enum rewritten result = rewrite_bytes(span_of(bytes));
        results[result]++;
        if (result == REWRITTEN)
            assert_int_equal(rewrite_bytes(span_of(&fixture.output)), REWRITTEN);
    }
    for (int result = REWRITTEN; result <= REWRITE_UNREADABLE; result++)
        assert_true(results[result] > 1000);
}

TEST(each_failed_allocation_is_reported) {
    for (int kind = 0; kind < 2 * PURPOSES; kind++) {
        fixture.purpose = (enum purpose)(kind / 2);
        rewritten(kind % 2 ? far_conditions(true) : EVERY_TABLE);
        for (int failing = 0;; failing++) {
            buffer_free(&fixture.output);
            allocations_left = failing;
            enum rewritten result = rewrite_bytes(span_of(&fixture.input));
            bool failed = allocations_left < 0;
            allocations_left = -1;
            assert_int_equal(result, failed ? REWRITE_NO_MEMORY : REWRITTEN);
            assert_int_equal(fixture.refused, 0);
            if (!failed) {
                assert_true(failing >= 5);
                break;
            }
        }
    }
}

int main(int argc, char **argv) {
    seed_folder = argc > 1 ? argv[1] : NULL;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(annotations_nested_without_end_do_not_overflow_the_stack, reset),
        cmocka_unit_test_teardown(tables_that_the_jvm_does_not_read_cannot_cost_a_method_its_counts,
                                  reset),
        cmocka_unit_test_teardown(malformed_code_is_refused, reset),
        cmocka_unit_test_teardown(only_the_versions_of_java_1_1_to_27_are_read, reset),
        cmocka_unit_test_teardown(a_class_that_is_cut_at_any_byte_or_goes_on_is_unreadable, reset),
        cmocka_unit_test_teardown(what_is_made_of_a_damaged_class_can_be_rewritten_again, reset),
        cmocka_unit_test_teardown(each_failed_allocation_is_reported, reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
