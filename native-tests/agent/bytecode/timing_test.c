/* What timing adds to a method. LatencyTest has the JVM verify and run such code. */
#include "native-tests/agent/bytecode/class_examples.h"

enum { LLOAD = 0x16, LSTORE = 0x37, DUP = 0x59, TOP = 0, SIZE = 8 };

/* The new constants of a class of one method. */
enum { BEGIN = HELPER, END = BEGIN + 6, FAIL = END + 6, THROWABLE = FAIL + 2 };

#define START SIPUSH, U2(0), INVOKESTATIC, U2(BEGIN), LSTORE, 9
#define REPORT(method) LLOAD, 9, SIPUSH, U2(0), INVOKESTATIC, U2(method)
#define EIGHT_UNUSED TOP, TOP, TOP, TOP, TOP, TOP, TOP, TOP
#define HANDLER_FRAME(delta) \
    FULL, U2(delta), U2(10), TOP, EIGHT_UNUSED, LONG, U2(1), REFERENCE, U2(THROWABLE)

static int set_up(void **state) {
    (void)state;
    fixture.purpose = PURPOSE_TIME;
    return 0;
}

#define tear_down reset

TEST(a_return_reports_the_time_and_a_last_handler_does_for_an_exception) {
    const struct method *method = rewritten((struct method){.code = JUST_RETURN});

    assert_span(method->code, START, REPORT(END), RETURN, REPORT(FAIL), ATHROW);
    assert_span(method->handlers, U2(8), U2(16), U2(17), U2(0));
    assert_span(method->tables[FRAMES], U2(1), HANDLER_FRAME(17));
    assert_int_equal(method->max_stack, 4);
    assert_int_equal(method->added_locals, 2);
}

TEST(a_loop_to_the_first_instruction_keeps_the_start_time) {
    const struct method *method =
        rewritten((struct method){.code = LOOP_AT_ZERO, .tables[FRAMES] = BYTES(U2(1), 0)});

    assert_at(method->code.data, START, ILOAD_0, IFNE, U2(-1), REPORT(END), RETURN);
    assert_span(method->tables[FRAMES], U2(2), FULL, U2(8), U2(10), INT, EIGHT_UNUSED, LONG, U2(0),
                HANDLER_FRAME(12));
}

TEST(an_old_class_gets_no_frames_and_its_subroutine_is_no_exit) {
    fixture.before.major = 49;
    const struct method *method =
        rewritten((struct method){.code = BYTES(JSR, U2(4), RETURN, ASTORE_1, RET, 1)});

    assert_span(method->code, START, JSR, U2(12), REPORT(END), RETURN, ASTORE_1, RET, 1,
                REPORT(FAIL), ATHROW);
    assert_null(method->tables[FRAMES].data);
}

TEST(the_methods_own_handlers_come_first_and_do_not_cover_the_report) {
    fixture.before.major = 49;
    const struct method *method = rewritten((struct method){
        .code = BYTES(NOP, RETURN, ATHROW), .handlers = BYTES(U2(0), U2(2), U2(2), U2(0))});

    assert_span(method->handlers, U2(8), U2(9), U2(18), U2(0), U2(17), U2(18), U2(18), U2(0), U2(8),
                U2(17), U2(19), U2(0), U2(18), U2(19), U2(19), U2(0));
}

TEST(a_constructor_is_covered_only_after_its_call_of_super) {
    const struct method *method = rewritten(
        (struct method){.name = "<init>",
                        .access = PUBLIC,
                        .code = BYTES(ALOAD_0, NEW, U2(OBJECT), DUP, INVOKESPECIAL, U2(OBJECT_INIT),
                                      POP, INVOKESPECIAL, U2(OBJECT_INIT), NOP, RETURN)});

    assert_span(method->handlers, U2(SIZE + 12), U2(2 * SIZE + 13), U2(2 * SIZE + 14), U2(0));
}

TEST(a_jump_that_outgrows_its_range_goes_through_a_trampoline_with_the_start_time) {
    CODE_AT(0, ILOAD_0, IFEQ, U2(32764), ILOAD_0, IFEQ, U2(4), RETURN);
    CODE_AT(32765, RETURN);
    const struct method *method = rewritten((struct method){
        .code = span_of(&fixture.code), .tables[FRAMES] = BYTES(U2(2), 9, 251, U2(32755))});

    assert_at(method->code.data, GOTO_W, U4(10), GOTO_W, U4(32765 + 5 + 2 * SIZE), START, ILOAD_0,
              IFEQ, U2(-14));
    assert_at(method->tables[FRAMES].data, U2(5), FULL, U2(5), U2(10), INT, EIGHT_UNUSED, LONG,
              U2(0), FULL, U2(4), U2(1), INT, U2(0));
}

TEST(a_method_that_would_grow_too_much_is_refused) {
    enum { ADDED = 3 * SIZE + 1 };
    assert_int_equal(refusal_of((struct method){.code = nops_and_return(8000 - ADDED)}), ACCEPTED);
    assert_int_equal(refusal_of((struct method){.code = nops_and_return(8001 - ADDED)}),
                     REFUSAL_HUGE);
    assert_int_equal(refusal_of((struct method){.code = nops_and_return(65535 - ADDED)}), ACCEPTED);
    assert_int_equal(refusal_of((struct method){.code = nops_and_return(65536 - ADDED)}),
                     REFUSAL_TOO_LARGE);
    assert_int_equal(refusal_of((struct method){.code = JUST_RETURN, .max_stack = 65533}),
                     REFUSAL_TOO_LARGE);
}

TEST(each_purpose_recognises_only_its_own_calls) {
    rewritten(EVERY_TABLE);
    for (fixture.purpose = 0; fixture.purpose < PURPOSES; fixture.purpose++) {
        rewritten((struct method){.code = JUST_RETURN});
        enum purpose first = fixture.purpose;
        buffer_clear(&fixture.table);
        add(&fixture.table, span_of(&fixture.output));
        for (fixture.purpose = 0; fixture.purpose < PURPOSES; fixture.purpose++) {
            assert_int_equal(rewrite_bytes(span_of(&fixture.table)), REWRITTEN);
            assert_int_equal(fixture.views[0].calls_helper, fixture.purpose == first);
        }
        fixture.purpose = first;
    }
}

int main(int argc, char **argv) {
    seed_folder = argc > 1 ? argv[1] : NULL;
    const struct CMUnitTest tests[] = {
        fresh_test(a_return_reports_the_time_and_a_last_handler_does_for_an_exception),
        fresh_test(a_loop_to_the_first_instruction_keeps_the_start_time),
        fresh_test(an_old_class_gets_no_frames_and_its_subroutine_is_no_exit),
        fresh_test(the_methods_own_handlers_come_first_and_do_not_cover_the_report),
        fresh_test(a_constructor_is_covered_only_after_its_call_of_super),
        fresh_test(a_jump_that_outgrows_its_range_goes_through_a_trampoline_with_the_start_time),
        fresh_test(a_method_that_would_grow_too_much_is_refused),
        fresh_test(each_purpose_recognises_only_its_own_calls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
