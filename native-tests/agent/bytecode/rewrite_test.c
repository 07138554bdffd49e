/* The code that the rewriter makes of valid classes. With a folder as its argument, the program
 * also saves the classes that it builds, as seeds for the fuzzer. */
#include "native-tests/agent/bytecode/class_examples.h"
#include "native-tests/agent/bytecode/class_runner.h"
#include "native-tests/testing.h"

static void assert_text(unsigned index, const char *text) {
    assert_at(fixture.after.constants[index], 1, U2(strlen(text)));
    assert_memory_equal(fixture.after.constants[index] + 3, text, strlen(text));
}

TEST(an_entry_calls_the_helper_through_constants_that_are_appended) {
    fixture.numbers[0] = 21;
    const struct method *method = rewritten((struct method){.code = JUST_RETURN});

    assert_span(method->code, SIPUSH, U2(42), INVOKESTATIC, U2(HELPER), RETURN);
    assert_int_equal(method->max_stack, 1);
    assert_int_equal(fixture.after.constant_count, HELPER + 1);
    assert_memory_equal(fixture.output.data + 10, fixture.input.data + 10,
                        fixture.after.constants[HELPER - 5] - fixture.output.data - 10);
    assert_text(HELPER - 5, "a/Helper");
    assert_at(fixture.after.constants[HELPER - 4], 7, U2(HELPER - 5));
    assert_text(HELPER - 3, "count");
    assert_text(HELPER - 2, "(I)V");
    assert_at(fixture.after.constants[HELPER - 1], 12, U2(HELPER - 3), U2(HELPER - 2));
    assert_at(fixture.after.constants[HELPER], 10, U2(HELPER - 4), U2(HELPER - 1));
}

static int32_t note_whether_counted(void *is_counted, const struct method_view *method) {
    *(bool *)is_counted = method->calls_helper;
    return -1;
}

TEST(a_method_that_was_rewritten_before_is_known_as_such) {
    bool is_counted = true;
    struct buffer out = {0};
    const struct rewrite_plan plan = {"a/Helper", "count", note_whether_counted, NULL,
                                      .context = &is_counted};
    rewritten((struct method){.code = JUST_RETURN});

    rewrite_class(fixture.input.data, fixture.input.size, &plan, &out);
    assert_false(is_counted);
    rewrite_class(fixture.output.data, fixture.output.size, &plan, &out);
    assert_true(is_counted);
    buffer_free(&out);
}

TEST(a_loop_at_offset_zero_jumps_back_to_its_stub_and_not_to_the_entry) {
    const struct method *method = rewritten(
        (struct method){.max_stack = 1, .code = LOOP_AT_ZERO, .tables[FRAMES] = BYTES(U2(1), 0)});

    assert_span(method->code, ENTRY, GOTO, U2(9), STUB, ILOAD_0, IFNE, U2(-7), RETURN);
    assert_span(method->tables[FRAMES], U2(2), 9, 5);
    assert_int_equal(method->max_stack, 2);
}

TEST(numbers_too_large_for_sipush_become_constants) {
    fixture.numbers[0] = 16383;
    assert_at(rewritten((struct method){.code = LOOP_AT_ZERO})->code.data + 9, SIPUSH, U2(32767));

    for (int power = 14; power <= 24; power += 10) {
        int32_t number = 1 << power;
        fixture.numbers[0] = number;
        const struct method *method = rewritten((struct method){.code = LOOP_AT_ZERO});
        assert_at(method->code.data, LDC_W, U2(HELPER + 1));
        assert_at(method->code.data + 9, LDC_W, U2(HELPER + 2));
        assert_at(fixture.after.constants[HELPER + 1], 3, U4(2 * number), 3, U4(2 * number + 1));
    }
}

TEST(only_the_chosen_methods_change_and_abstract_ones_are_not_offered) {
    fixture.before.method_count = 4;
    fixture.before.methods[0] = (struct method){.access = ABSTRACT};
    fixture.before.methods[1] = (struct method){.name = "left", .code = LOOP_AT_ZERO};
    fixture.before.methods[2] = (struct method){.access = NATIVE, .descriptor = "(JJ)I"};
    fixture.before.methods[3] = (struct method){.code = JUST_RETURN};
    memcpy(fixture.numbers, (int32_t[]){-1, 5, 6}, sizeof(int32_t[3]));

    assert_int_equal(rewrite_before(), REWRITTEN);

    assert_int_equal(fixture.asked, 3);
    assert_int_equal(fixture.views[0].name.length, 4);
    assert_memory_equal(fixture.views[0].name.bytes, "left", 4);
    assert_memory_equal(fixture.views[1].descriptor.bytes, "(JJ)I", 5);
    assert_int_equal(fixture.views[1].access, NATIVE);
    assert_int_equal(fixture.why[1], REFUSAL_NATIVE);
    assert_span(fixture.after.methods[1].code, ILOAD_0, IFNE, U2(-1), RETURN);
    assert_at(fixture.after.methods[3].code.data, SIPUSH, U2(12));

    fixture.numbers[2] = -1;
    assert_int_equal(rewrite_before(), REWRITE_UNCHANGED);
}

TEST(intrinsic_candidates_are_found_behind_other_annotations) {
    for (unsigned type = NO_ARGUMENTS; type <= OLD_INTRINSIC; type++) {
        rewritten((struct method){.code = JUST_RETURN,
                                  .annotations = BYTES(U2(2), U2(CUSTOM), U2(1), U2(INIT), '[',
                                                       U2(2), 'e', U4(0), '@', U2(CUSTOM), U2(1),
                                                       U2(INIT), 's', U2(INIT), U2(type), U2(0))});
        assert_int_equal(fixture.views[0].intrinsic_candidate, type != NO_ARGUMENTS);
    }
}

TEST(a_subroutine_call_is_not_counted_even_where_a_loop_starts) {
    fixture.before.major = 45;
    /* 0: goto 12; 3: astore_1; 4: wide ret 1; 8: aconst_null; 9: goto 3; 12: jsr 3; 15: jsr_w 3 */
    const struct method *method = rewritten(
        (struct method){.code = BYTES(GOTO, U2(12), ASTORE_1, WIDE, RET, U2(1), ACONST_NULL, GOTO,
                                      U2(-6), JSR, U2(-9), JSR_W, U4(-12), GOTO, U2(0))});

    assert_span(method->code, ENTRY, GOTO, U2(18), STUB, ASTORE_1, WIDE, RET, U2(1), ACONST_NULL,
                GOTO, U2(-12), JSR, U2(-9), JSR_W, U4(-12), GOTO, U2(9), STUB, GOTO, U2(-6));
}

TEST(a_switch_is_padded_anew_and_only_its_backward_cases_count) {
    const struct method *method = rewritten((struct method){
        .code = BYTES(ILOAD_0, TABLESWITCH, 0, 0, U4(23), U4(7), U4(8), U4(-1), U4(23), RETURN)});

    assert_span(method->code, ENTRY, GOTO, U2(9), STUB, ILOAD_0, TABLESWITCH, 0, 0, 0, U4(24),
                U4(7), U4(8), U4(-7), U4(24), RETURN);
}

TEST(a_stub_shares_the_ranges_of_its_target_and_a_handler_skips_it) {
    assert_span(rewritten(EVERY_TABLE)->handlers, U2(6), U2(7), U2(27), U2(OBJECT), U2(7), U2(28),
                U2(16), U2(0));
}

TEST(a_stub_takes_the_frame_of_its_target_and_uninitialized_types_follow_the_new) {
    assert_span(rewritten(EVERY_TABLE)->tables[FRAMES], U2(4), APPEND_1, U2(10), INT, 5,
                ONE_ITEM + 6, UNINITIALIZED, U2(16), FULL, U2(3), U2(0), U2(1), REFERENCE,
                U2(OBJECT));
}

TEST(a_handler_inside_a_loop_skips_the_stub_unless_it_may_unlock) {
    for (int locks = 0; locks <= 1; locks++) {
        /* The stub's goto is at 7, its target at 16, and the handlers at 17 and after the loop. */
        const struct method *method = rewritten(
            (struct method){.code = BYTES(locks ? MONITORENTER : NOP, NOP, GOTO, U2(-1), ATHROW),
                            .handlers = BYTES(U2(1), U2(2), U2(2), U2(OBJECT), U2(1), U2(2), U2(2),
                                              U2(0), U2(1), U2(5), U2(5), U2(OBJECT))});
        assert_span(method->handlers, U2(16), U2(17), U2(17), U2(OBJECT), U2(locks ? 7 : 16),
                    U2(17), U2(17), U2(0), U2(7), U2(20), U2(20), U2(OBJECT));
    }
}

TEST(lines_variables_and_type_annotations_move_and_unknown_attributes_go) {
    const struct method *method = rewritten(EVERY_TABLE);

    assert_span(method->tables[LINES], U2(6), U2(0), U2(70), U2(6), U2(70), U2(7), U2(71), U2(16),
                U2(71), U2(17), U2(72), U2(23), U2(73));
    assert_span(method->tables[VARIABLES], U2(2), U2(0), U2(28), U4(1), U2(0), U2(7), U2(16), U4(2),
                U2(1));
    assert_span(method->tables[VARIABLE_TYPES], U2(1), U2(0), U2(7), U4(1), U2(0));
    assert_span(method->tables[TYPE_ANNOTATIONS], U2(4), 0x44, U2(16), 1, 3, 0, U2(CUSTOM), U2(0),
                0x40, U2(1), U2(19), U2(9), U2(1), 0, U2(CUSTOM), U2(0), 0x42, U2(1), 0, U2(CUSTOM),
                U2(0), 0x47, U2(23), 5, 0, U2(CUSTOM), U2(1), U2(INIT), 'I', U2(1));
    assert_null(method->tables[CUSTOM].data);
    assert_span(method->annotations, U2(1), U2(INTRINSIC), U2(0));
}

TEST(frames_are_repeated_and_lengthened_in_each_of_their_forms) {
    CODE_AT(60, GOTO, U2(0), GOTO, U2(0), GOTO, U2(0));
    const struct method *method = rewritten(
        (struct method){.code = span_of(&fixture.code),
                        .tables[FRAMES] = BYTES(U2(3), ONE_ITEM + 60, INT, CHOP_1, U2(2), FULL,
                                                U2(2), U2(1), LONG, U2(2), INT, INT)});

    assert_span(method->tables[FRAMES], U2(6), ONE_ITEM_FAR, U2(69), INT, ONE_ITEM + 5, INT, CHOP_1,
                U2(2), 5, FULL, U2(2), U2(1), LONG, U2(2), INT, INT, FULL, U2(5), U2(1), LONG,
                U2(2), INT, INT);
}

TEST(a_jump_is_widened_only_once_it_is_out_of_range) {
    for (int excess = 0; excess <= 1; excess++) {
        buffer_clear(&fixture.code);
        CODE_AT(32762 + excess, GOTO, U2(-32762 - excess));
        const uint8_t *jump =
            rewritten((struct method){.code = span_of(&fixture.code)})->code.data + 32777 + excess;
        if (excess)
            assert_at(jump, GOTO_W, U4(-32769));
        else
            assert_at(jump, GOTO, U2(-32768));
    }
}

TEST(without_frames_a_far_condition_is_inverted_and_a_far_jsr_widened) {
    fixture.before.major = 48;
    CODE_AT(0, IFNULL, U2(32767), JSR, U2(32764), GOTO, U2(0));
    CODE_AT(32767, RETURN);

    assert_at(rewritten((struct method){.code = span_of(&fixture.code)})->code.data, ENTRY,
              IFNONNULL, U2(8), GOTO_W, U4(32780), JSR_W, U4(32775));
}

TEST(far_conditions_go_through_trampolines_with_the_full_frames_of_their_targets) {
    const struct method *method = rewritten(far_conditions(true));

    /* The loop's stub is at 39, and the end of the loop at 32800. */
    assert_at(method->code.data, GOTO_W, U4(10), GOTO_W, U4(32795), ENTRY);
    assert_at(method->code.data + 27, IFEQ, U2(-22));
    assert_at(method->code.data + 32810, IFNE, U2(4), RETURN, GOTO_W, U4(39 - 32814));
    assert_span(method->tables[FRAMES], U2(6),                                           //
                FULL, U2(5), U2(3), REFERENCE, U2(SUBJECT), LONG, DOUBLE, U2(0),         //
                FULL, U2(4), U2(5), UNINITIALIZED_THIS, LONG, REFERENCE, U2(HELPER + 2), //
                REFERENCE, U2(HELPER + 4), INT, U2(0),                                   //
                FULL, U2(28), U2(2), REFERENCE, U2(SUBJECT), LONG, U2(0),                //
                FULL, U2(5), U2(2), REFERENCE, U2(SUBJECT), LONG, U2(0),                 //
                APPEND_1, U2(32754), DOUBLE,                                             //
                FULL, U2(13), U2(2), REFERENCE, U2(SUBJECT), LONG, U2(0));
    assert_text(HELPER + 1, "[[I");
    assert_text(HELPER + 3, "a/B");
}

TEST(an_uninitialized_object_is_not_taken_back_to_a_trampoline) {
    assert_int_equal(refusal_of(far_conditions(false)), REFUSAL_TOO_LARGE);
}

TEST(random_control_flow_takes_the_same_path_and_counts_each_backward_jump) {
    unsigned with_trampolines = 0;
    /* Hundreds of large seeds would slow the fuzzer down. */
    for (unsigned seed = 0; seed < 400; seed++) {
        fixture.unsaved = seed >= 6;
        buffer_clear(&fixture.code);
        buffer_clear(&fixture.table);
        /* Twelve large blocks are just under 32 KB. */
        build_random_code(seed, seed % 4 ? 2726 : 40, &fixture.code, &fixture.table);
        struct method before = {.max_stack = 2, .code = span_of(&fixture.code)};
        if (seed % 3)
            before.tables[FRAMES] = span_of(&fixture.table);
        const struct method *after = rewritten(before);

        struct trace expected = run(&before, seed), found = run(after, seed);
        assert_int_equal(found.path, expected.path);
        assert_int_equal(found.calls[0], 1);
        assert_int_equal(found.calls[1], expected.back_jumps);
        with_trampolines += after->code.data[0] == GOTO_W;
    }
    assert_true(with_trampolines > 50);
}

TEST(a_method_may_grow_up_to_each_limit_but_not_past_it) {
    static const int cases[][2] = {
        {7994, ACCEPTED}, {7995, REFUSAL_HUGE}, {8000, REFUSAL_HUGE},
        {8001, ACCEPTED}, {65529, ACCEPTED},    {65530, REFUSAL_TOO_LARGE},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_int_equal(refusal_of((struct method){.code = nops_and_return(cases[i][0])}),
                         cases[i][1]);

    assert_int_equal(refusal_of((struct method){.max_stack = 65535, .code = JUST_RETURN}),
                     ACCEPTED);
    assert_int_equal(refusal_of((struct method){.max_stack = 65535, .code = LOOP_AT_ZERO}),
                     REFUSAL_TOO_LARGE);

    ADD(&fixture.table, U2(32768));
    add_nops(&fixture.table, 2 + 4 * 32768);
    assert_int_equal(
        refusal_of((struct method){.code = JUST_RETURN, .tables[LINES] = span_of(&fixture.table)}),
        REFUSAL_TOO_LARGE);
}

TEST(a_method_that_overfills_the_pool_leaves_the_room_to_the_next) {
    fixture.before.constant_count = 65535 - 5;
    assert_int_equal(refusal_of((struct method){.code = JUST_RETURN}), REFUSAL_POOL_FULL);

    fixture.before.constant_count = 65535 - 7;
    fixture.before.method_count = 2;
    fixture.before.methods[0] = (struct method){.code = LOOP_AT_ZERO};
    fixture.before.methods[1] = (struct method){.code = JUST_RETURN};
    fixture.numbers[0] = 20000;
    fixture.numbers[1] = 30000;
    assert_int_equal(rewrite_before(), REWRITTEN);

    assert_int_equal(fixture.why[0], REFUSAL_POOL_FULL);
    assert_span(fixture.after.methods[0].code, ILOAD_0, IFNE, U2(-1), RETURN);
    assert_int_equal(fixture.after.constant_count, 65535);
    assert_at(fixture.after.methods[1].code.data, LDC_W, U2(65534));
    assert_at(fixture.after.constants[65534], 3, U4(60000));
}

TEST(an_empty_finalizer_stays_empty) {
    struct method method = {
        .name = "finalize", .descriptor = "()V", .access = PUBLIC, .code = JUST_RETURN};
    assert_int_equal(refusal_of(method), REFUSAL_EMPTY_FINALIZER);
    method.code = nops_and_return(2);
    assert_int_equal(refusal_of(method), ACCEPTED);
}

TEST(a_class_is_named) {
    rewritten(EVERY_TABLE);
    struct utf8 name;
    assert_true(rewrite_class_name(fixture.input.data, fixture.input.size, &name));
    assert_int_equal(name.length, 9);
    assert_memory_equal(name.bytes, "a/Subject", 9);
    assert_false(rewrite_class_name(fixture.input.data, 100, &name));
    assert_false(rewrite_class_name(NULL, 0, &name));
}

int main(int argc, char **argv) {
    seed_folder = argc > 1 ? argv[1] : NULL;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(an_entry_calls_the_helper_through_constants_that_are_appended,
                                  reset),
        cmocka_unit_test_teardown(a_method_that_was_rewritten_before_is_known_as_such, reset),
        cmocka_unit_test_teardown(a_loop_at_offset_zero_jumps_back_to_its_stub_and_not_to_the_entry,
                                  reset),
        cmocka_unit_test_teardown(numbers_too_large_for_sipush_become_constants, reset),
        cmocka_unit_test_teardown(only_the_chosen_methods_change_and_abstract_ones_are_not_offered,
                                  reset),
        cmocka_unit_test_teardown(intrinsic_candidates_are_found_behind_other_annotations, reset),
        cmocka_unit_test_teardown(a_subroutine_call_is_not_counted_even_where_a_loop_starts, reset),
        cmocka_unit_test_teardown(a_switch_is_padded_anew_and_only_its_backward_cases_count, reset),
        cmocka_unit_test_teardown(a_stub_shares_the_ranges_of_its_target_and_a_handler_skips_it,
                                  reset),
        cmocka_unit_test_teardown(
            a_stub_takes_the_frame_of_its_target_and_uninitialized_types_follow_the_new, reset),
        cmocka_unit_test_teardown(a_handler_inside_a_loop_skips_the_stub_unless_it_may_unlock,
                                  reset),
        cmocka_unit_test_teardown(
            lines_variables_and_type_annotations_move_and_unknown_attributes_go, reset),
        cmocka_unit_test_teardown(frames_are_repeated_and_lengthened_in_each_of_their_forms, reset),
        cmocka_unit_test_teardown(a_jump_is_widened_only_once_it_is_out_of_range, reset),
        cmocka_unit_test_teardown(without_frames_a_far_condition_is_inverted_and_a_far_jsr_widened,
                                  reset),
        cmocka_unit_test_teardown(
            far_conditions_go_through_trampolines_with_the_full_frames_of_their_targets, reset),
        cmocka_unit_test_teardown(an_uninitialized_object_is_not_taken_back_to_a_trampoline, reset),
        cmocka_unit_test_teardown(
            random_control_flow_takes_the_same_path_and_counts_each_backward_jump, reset),
        cmocka_unit_test_teardown(a_method_may_grow_up_to_each_limit_but_not_past_it, reset),
        cmocka_unit_test_teardown(a_method_that_overfills_the_pool_leaves_the_room_to_the_next,
                                  reset),
        cmocka_unit_test_teardown(an_empty_finalizer_stays_empty, reset),
        cmocka_unit_test_teardown(a_class_is_named, reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
