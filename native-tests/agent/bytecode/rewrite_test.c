/* With a folder as its argument, it also saves the classes that it builds. */
#include "native-tests/agent/bytecode/class_fixture.h"
#include "native-tests/agent/bytecode/class_runner.h"

#define JUST_RETURN BYTES(RETURN)
/* 0: iload_0; 1: ifne 0; 4: return */
#define LOOP_AT_ZERO BYTES(ILOAD_0, IFNE, U2(-1), RETURN)

enum { INT = 1, DOUBLE = 3, LONG = 4, UNINITIALIZED_THIS = 6, REFERENCE = 7, UNINITIALIZED = 8 };
enum { ONE_ITEM = 64, ONE_ITEM_FAR = 247, CHOP_1 = 250, APPEND_1 = 252, FULL = 255 };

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

static void assert_text(unsigned index, const char *text) {
    assert_at(fixture.after.constants[index], 1, U2(strlen(text)));
    assert_memory_equal(fixture.after.constants[index] + 3, text, strlen(text));
}

/* Pads fixture.code with nops up to an offset, and adds instructions there. */
#define CODE_AT(offset, ...) (add_nops(&fixture.code, offset), ADD(&fixture.code, __VA_ARGS__))

static struct span nops_and_return(size_t size) {
    buffer_clear(&fixture.code);
    CODE_AT(size - 1, RETURN);
    return span_of(&fixture.code);
}

static void an_entry_calls_the_helper_through_constants_that_are_appended(void **state) {
    (void)state;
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

static void a_method_that_was_rewritten_before_is_known_as_such(void **state) {
    (void)state;
    bool is_counted = true;
    struct buffer out = {0};
    const struct rewrite_plan plan = {"a/Helper", "count", note_whether_counted, NULL, &is_counted};
    rewritten((struct method){.code = JUST_RETURN});

    rewrite_class(fixture.input.data, fixture.input.size, &plan, &out);
    assert_false(is_counted);
    rewrite_class(fixture.output.data, fixture.output.size, &plan, &out);
    assert_true(is_counted);
    buffer_free(&out);
}

static void a_loop_at_offset_zero_jumps_back_to_its_stub_and_not_to_the_entry(void **state) {
    (void)state;
    const struct method *method = rewritten(
        (struct method){.max_stack = 1, .code = LOOP_AT_ZERO, .tables[FRAMES] = BYTES(U2(1), 0)});

    assert_span(method->code, ENTRY, GOTO, U2(9), STUB, ILOAD_0, IFNE, U2(-7), RETURN);
    assert_span(method->tables[FRAMES], U2(2), 9, 5);
    assert_int_equal(method->max_stack, 2);
}

static void numbers_too_large_for_sipush_become_constants(void **state) {
    (void)state;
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

static void only_the_chosen_methods_change_and_abstract_ones_are_not_offered(void **state) {
    (void)state;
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

static void intrinsic_candidates_are_found_behind_other_annotations(void **state) {
    (void)state;
    for (unsigned type = NO_ARGUMENTS; type <= OLD_INTRINSIC; type++) {
        rewritten((struct method){.code = JUST_RETURN,
                                  .annotations = BYTES(U2(2), U2(CUSTOM), U2(1), U2(INIT), '[',
                                                       U2(2), 'e', U4(0), '@', U2(CUSTOM), U2(1),
                                                       U2(INIT), 's', U2(INIT), U2(type), U2(0))});
        assert_int_equal(fixture.views[0].intrinsic_candidate, type != NO_ARGUMENTS);
    }
}

static void annotations_nested_without_end_do_not_overflow_the_stack(void **state) {
    (void)state;
    ADD(&fixture.table, U2(1), U2(CUSTOM), U2(1), U2(INIT));
    for (int depth = 0; depth < 1000000; depth++)
        ADD(&fixture.table, '[', U2(1));
    rewritten((struct method){.code = JUST_RETURN, .annotations = span_of(&fixture.table)});
}

static void a_subroutine_call_is_not_counted_even_where_a_loop_starts(void **state) {
    (void)state;
    fixture.before.major = 45;
    /* 0: goto 12; 3: astore_1; 4: wide ret 1; 8: aconst_null; 9: goto 3; 12: jsr 3; 15: jsr_w 3 */
    const struct method *method = rewritten(
        (struct method){.code = BYTES(GOTO, U2(12), ASTORE_1, WIDE, RET, U2(1), ACONST_NULL, GOTO,
                                      U2(-6), JSR, U2(-9), JSR_W, U4(-12), GOTO, U2(0))});

    assert_span(method->code, ENTRY, GOTO, U2(18), STUB, ASTORE_1, WIDE, RET, U2(1), ACONST_NULL,
                GOTO, U2(-12), JSR, U2(-9), JSR_W, U4(-12), GOTO, U2(9), STUB, GOTO, U2(-6));
}

static void a_switch_is_padded_anew_and_only_its_backward_cases_count(void **state) {
    (void)state;
    const struct method *method = rewritten((struct method){
        .code = BYTES(ILOAD_0, TABLESWITCH, 0, 0, U4(23), U4(7), U4(8), U4(-1), U4(23), RETURN)});

    assert_span(method->code, ENTRY, GOTO, U2(9), STUB, ILOAD_0, TABLESWITCH, 0, 0, 0, U4(24),
                U4(7), U4(8), U4(-7), U4(24), RETURN);
}

/* 0: nop; 1: new; 4: iload_0; 5: ifeq 8; 8: pop; 9: goto 1; 12: athrow. Afterwards the nop is at 6,
 * the goto over the stub at 7, the stub at 10, the new at 16, and the end at 28. */
#define EVERY_TABLE                                                                                \
    (struct method) {                                                                              \
        .max_stack = 2,                                                                            \
        .code = BYTES(NOP, NEW, U2(OBJECT), ILOAD_0, IFEQ, U2(3), POP, GOTO, U2(-8), ATHROW),      \
        .handlers = BYTES(U2(0), U2(1), U2(12), U2(OBJECT), U2(1), U2(13), U2(1), U2(0)),          \
        .tables[FRAMES] = BYTES(U2(3), APPEND_1, U2(1), INT, ONE_ITEM + 6, UNINITIALIZED, U2(1),   \
                                FULL, U2(3), U2(0), U2(1), REFERENCE, U2(OBJECT)),                 \
        .tables[LINES] = BYTES(U2(4), U2(0), U2(70), U2(1), U2(71), U2(3), U2(72), U2(8), U2(73)), \
        .tables[VARIABLES] =                                                                       \
            BYTES(U2(2), U2(0), U2(13), U4(1), U2(0), U2(1), U2(7), U4(2), U2(1)),                 \
        .tables[VARIABLE_TYPES] = BYTES(U2(1), U2(0), U2(1), U4(1), U2(0)),                        \
        .tables[TYPE_ANNOTATIONS] =                                                                \
            BYTES(U2(4), 0x44, U2(1), 1, 3, 0, U2(CUSTOM), U2(0), 0x40, U2(1), U2(4), U2(9),       \
                  U2(1), 0, U2(CUSTOM), U2(0), 0x42, U2(1), 0, U2(CUSTOM), U2(0), 0x47, U2(8), 5,  \
                  0, U2(CUSTOM), U2(1), U2(INIT), 'I', U2(1)),                                     \
        .tables[CUSTOM] = BYTES(U2(8)), .annotations = BYTES(U2(1), U2(INTRINSIC), U2(0)),         \
    }

static void a_stub_shares_the_ranges_of_its_target_and_a_handler_skips_it(void **state) {
    (void)state;
    assert_span(rewritten(EVERY_TABLE)->handlers, U2(6), U2(7), U2(27), U2(OBJECT), U2(7), U2(28),
                U2(16), U2(0));
}

static void
a_stub_takes_the_frame_of_its_target_and_uninitialized_types_follow_the_new(void **state) {
    (void)state;
    assert_span(rewritten(EVERY_TABLE)->tables[FRAMES], U2(4), APPEND_1, U2(10), INT, 5,
                ONE_ITEM + 6, UNINITIALIZED, U2(16), FULL, U2(3), U2(0), U2(1), REFERENCE,
                U2(OBJECT));
}

static void a_handler_inside_a_loop_skips_the_stub_unless_it_may_unlock(void **state) {
    (void)state;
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

static void lines_variables_and_type_annotations_move_and_unknown_attributes_go(void **state) {
    (void)state;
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

static void frames_are_repeated_and_lengthened_in_each_of_their_forms(void **state) {
    (void)state;
    CODE_AT(60, GOTO, U2(0), GOTO, U2(0), GOTO, U2(0));
    const struct method *method = rewritten(
        (struct method){.code = span_of(&fixture.code),
                        .tables[FRAMES] = BYTES(U2(3), ONE_ITEM + 60, INT, CHOP_1, U2(2), FULL,
                                                U2(2), U2(1), LONG, U2(2), INT, INT)});

    assert_span(method->tables[FRAMES], U2(6), ONE_ITEM_FAR, U2(69), INT, ONE_ITEM + 5, INT, CHOP_1,
                U2(2), 5, FULL, U2(2), U2(1), LONG, U2(2), INT, INT, FULL, U2(5), U2(1), LONG,
                U2(2), INT, INT);
}

static void tables_that_the_jvm_does_not_read_cannot_cost_a_method_its_counts(void **state) {
    (void)state;
    struct method method = {.code = JUST_RETURN, .tables[TYPE_ANNOTATIONS] = BYTES(U2(1), 0x44)};
    assert_null(rewritten(method)->tables[TYPE_ANNOTATIONS].data);

    method.tables[FRAMES] = BYTES(U2(1), 200);
    fixture.before.major = 49;
    assert_null(rewritten(method)->tables[FRAMES].data);
    fixture.before.major = 50;
    assert_int_equal(refusal_of(method), REFUSAL_MALFORMED);
}

static void a_jump_is_widened_only_once_it_is_out_of_range(void **state) {
    (void)state;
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

static void without_frames_a_far_condition_is_inverted_and_a_far_jsr_widened(void **state) {
    (void)state;
    fixture.before.major = 48;
    CODE_AT(0, IFNULL, U2(32767), JSR, U2(32764), GOTO, U2(0));
    CODE_AT(32767, RETURN);

    assert_at(rewritten((struct method){.code = span_of(&fixture.code)})->code.data, ENTRY,
              IFNONNULL, U2(8), GOTO_W, U4(32780), JSR_W, U4(32775));
}

/* A constructor that makes an object, and has a condition at 11 that skips a loop at 20 to 32775,
 * from where another leads back. Neither is followed by a frame. */
static struct method far_conditions(bool calls_super_first) {
    static const uint8_t frames[] = {U2(2), FULL,  U2(20),   U2(2),     REFERENCE, U2(SUBJECT),
                                     LONG,  U2(0), APPEND_1, U2(32754), DOUBLE};
    buffer_clear(&fixture.code);
    if (calls_super_first)
        CODE_AT(0, ALOAD_0, INVOKESPECIAL, U2(OBJECT_INIT));
    CODE_AT(4, NEW, U2(OBJECT), INVOKESPECIAL, U2(OBJECT_INIT), ICONST_0, IFEQ, U2(32764));
    CODE_AT(32784, ICONST_0, IFNE, U2(-32765), RETURN);
    return (struct method){.name = "<init>",
                           .descriptor = "(J[[ILa/B;Z)V",
                           .access = PUBLIC,
                           .code = span_of(&fixture.code),
                           .tables[FRAMES] = {frames, sizeof frames}};
}

static void
far_conditions_go_through_trampolines_with_the_full_frames_of_their_targets(void **state) {
    (void)state;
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

static void an_uninitialized_object_is_not_taken_back_to_a_trampoline(void **state) {
    (void)state;
    assert_int_equal(refusal_of(far_conditions(false)), REFUSAL_TOO_LARGE);
}

static void random_control_flow_takes_the_same_path_and_counts_each_backward_jump(void **state) {
    (void)state;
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

static void a_method_may_grow_up_to_each_limit_but_not_past_it(void **state) {
    (void)state;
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

static void a_method_that_overfills_the_pool_leaves_the_room_to_the_next(void **state) {
    (void)state;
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

static void an_empty_finalizer_stays_empty(void **state) {
    (void)state;
    struct method method = {
        .name = "finalize", .descriptor = "()V", .access = PUBLIC, .code = JUST_RETURN};
    assert_int_equal(refusal_of(method), REFUSAL_EMPTY_FINALIZER);
    method.code = nops_and_return(2);
    assert_int_equal(refusal_of(method), ACCEPTED);
}

static void malformed_code_is_refused(void **state) {
    (void)state;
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

static void only_the_versions_of_java_1_1_to_25_are_read(void **state) {
    (void)state;
    rewritten((struct method){.code = JUST_RETURN});
    for (fixture.before.major = 44; fixture.before.major <= 70; fixture.before.major++)
        assert_int_equal(rewrite_before(), fixture.before.major == 44 || fixture.before.major == 70
                                               ? REWRITE_UNREADABLE
                                               : REWRITTEN);
}

static void a_class_is_named(void **state) {
    (void)state;
    rewritten(EVERY_TABLE);
    struct utf8 name;
    assert_true(rewrite_class_name(fixture.input.data, fixture.input.size, &name));
    assert_int_equal(name.length, 9);
    assert_memory_equal(name.bytes, "a/Subject", 9);
    assert_false(rewrite_class_name(fixture.input.data, 100, &name));
    assert_false(rewrite_class_name(NULL, 0, &name));
}

static void a_class_that_is_cut_at_any_byte_or_goes_on_is_unreadable(void **state) {
    (void)state;
    rewritten(EVERY_TABLE);
    for (size_t size = 0; size < fixture.input.size; size++)
        assert_int_equal(rewrite_bytes((struct span){fixture.input.data, size}),
                         REWRITE_UNREADABLE);
    ADD(&fixture.input, 0);
    assert_int_equal(rewrite_bytes(span_of(&fixture.input)), REWRITE_UNREADABLE);
}

static void what_is_made_of_a_damaged_class_can_be_rewritten_again(void **state) {
    (void)state;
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

static void each_failed_allocation_is_reported(void **state) {
    (void)state;
    for (int with_trampolines = 0; with_trampolines <= 1; with_trampolines++) {
        rewritten(with_trampolines ? far_conditions(true) : EVERY_TABLE);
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
        cmocka_unit_test_teardown(an_entry_calls_the_helper_through_constants_that_are_appended,
                                  reset),
        cmocka_unit_test_teardown(a_method_that_was_rewritten_before_is_known_as_such, reset),
        cmocka_unit_test_teardown(a_loop_at_offset_zero_jumps_back_to_its_stub_and_not_to_the_entry,
                                  reset),
        cmocka_unit_test_teardown(numbers_too_large_for_sipush_become_constants, reset),
        cmocka_unit_test_teardown(only_the_chosen_methods_change_and_abstract_ones_are_not_offered,
                                  reset),
        cmocka_unit_test_teardown(intrinsic_candidates_are_found_behind_other_annotations, reset),
        cmocka_unit_test_teardown(annotations_nested_without_end_do_not_overflow_the_stack, reset),
        cmocka_unit_test_teardown(a_subroutine_call_is_not_counted_even_where_a_loop_starts, reset),
        cmocka_unit_test_teardown(a_switch_is_padded_anew_and_only_its_backward_cases_count, reset),
        cmocka_unit_test_teardown(a_stub_shares_the_ranges_of_its_target_and_a_handler_skips_it,
                                  reset),
        cmocka_unit_test_teardown(
            a_stub_takes_the_frame_of_its_target_and_uninitialized_types_follow_the_new, reset),
        cmocka_unit_test_teardown(
            lines_variables_and_type_annotations_move_and_unknown_attributes_go, reset),
        cmocka_unit_test_teardown(frames_are_repeated_and_lengthened_in_each_of_their_forms, reset),
        cmocka_unit_test_teardown(tables_that_the_jvm_does_not_read_cannot_cost_a_method_its_counts,
                                  reset),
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
        cmocka_unit_test_teardown(malformed_code_is_refused, reset),
        cmocka_unit_test_teardown(only_the_versions_of_java_1_1_to_25_are_read, reset),
        cmocka_unit_test_teardown(a_handler_inside_a_loop_skips_the_stub_unless_it_may_unlock,
                                  reset),
        cmocka_unit_test_teardown(a_class_is_named, reset),
        cmocka_unit_test_teardown(a_class_that_is_cut_at_any_byte_or_goes_on_is_unreadable, reset),
        cmocka_unit_test_teardown(what_is_made_of_a_damaged_class_can_be_rewritten_again, reset),
        cmocka_unit_test_teardown(each_failed_allocation_is_reported, reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
