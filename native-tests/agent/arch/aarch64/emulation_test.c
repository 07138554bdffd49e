/* Routines really run, and at each instruction the walker's parts must find the caller that the
 * processor later returns to. */
#include "agent/unwind/emulation.h"

#include "agent/base/fault_guard.h"
#include "agent/unwind/link_register.h"
#include "agent/unwind/unwind_rule.h"
#include "native-tests/agent/stepping.h"
#include "native-tests/testing.h"

#define ROUTINE(name, code)                                                              \
    void name(void);                                                                     \
    __asm__(".pushsection .text\n.balign 4\n.globl " #name "\n.hidden " #name "\n" #name \
            ":\n" code "\n.popsection")

ROUTINE(frameless, "mov x0, 1; add x0, x0, x0; ret");

ROUTINE(linked, "stp x29, x30, [sp, -48]!; mov x29, sp; mov x30, 7; ldp x29, x30, [sp], 48; ret");

/* As HotSpot compiles a method: sp moves first, and x29 holds data. */
ROUTINE(compiled, "sub sp, sp, 64; stp x29, x30, [sp, 48]; mov x29, 5; mul x30, x29, x29;"
                  "ldp x29, x30, [sp, 48]; add sp, sp, 64; ret");

/* As C1 compiles the slow path of monitorexit, for a stub that is near and one that is far. */
ROUTINE(unlocks, "sub sp, sp, 64; stp x29, x30, [sp, 48]; b 2f;"
                 "1: ldp x29, x30, [sp, 48]; add sp, sp, 64; ret;"
                 "2: adr x30, 3f; b frameless;"
                 "3: adr x30, 1b; adrp x8, frameless; add x8, x8, :lo12:frameless; br x8");

ROUTINE(large, "stp x29, x30, [sp, -16]!; mov x9, 0x810; sub sp, sp, x9; sub sp, sp, 1, lsl 12;"
               "add sp, sp, 1, lsl 12; mov x9, 0x810; add sp, sp, x9; ldp x29, x30, [sp], 16; ret");

ROUTINE(realigned, "mov x13, sp; sub x8, sp, 100; and sp, x8, -64; str x13, [sp, 8]; mov x13, xzr;"
                   "ldr x13, [sp, 8]; and sp, x13, -16; br x30");

ROUTINE(saves_vectors, "str x30, [sp, -16]!; stp q0, q1, [sp, -32]!; str d2, [sp, -16]!;"
                       "sub sp, sp, 32; mov x8, -32; st1 {v0.1d-v3.1d}, [sp], x8;"
                       "ld1 {v0.2d, v1.2d}, [sp], 32; ld1 {v0.1d-v3.1d}, [sp], 32;"
                       "ldr d2, [sp], 16; ldp q0, q1, [sp], 32; ldr x30, [sp], 16; ret");

/* The hints are paciasp and autiasp. */
ROUTINE(signs,
        "hint 25; stp x29, x30, [sp, -16]!; mov x30, 0; ldp x29, x30, [sp], 16; hint 29; ret");

ROUTINE(loops, "str x30, [sp, -16]!; mov x30, 2;"
               "1: mov x1, 2; 2: subs x1, x1, 1; b.ne 2b; sub x30, x30, 1; cbz x30, 3f; b 1b;"
               "3: tbnz x30, 0, 4f; ldr x30, [sp], 16; ret; 4: brk 1");

ROUTINE(jumps_far, "adrp x8, linked; add x8, x8, :lo12:linked; br x8");

/* Entries of a PLT: the resolver's, a plain one, and one that authenticates its target. */
#define THROUGH_SLOT "adrp x16, frameless; ldr x17, [x16, 8]; add x16, x16, 8;"
ROUTINE(plt, "stp x16, x30, [sp, -16]!;" THROUGH_SLOT "br x17;" THROUGH_SLOT "br x17;" THROUGH_SLOT
             "hint 12; br x17");

ROUTINE(never_returns, "1: yield; b 1b");

/* The interpreter's steps from setting fp to saving the caller's sp. */
ROUTINE(links_a_frame,
        "add x29, sp, 80; stp x24, x26, [sp, 16]; stp xzr, x19, [sp, 64]; sub sp, sp, 32; ret");

/* The offset of 0x2d bytes must not be taken for the instruction with that code, which follows. */
ROUTINE(signs_with_tables,
        ".cfi_startproc; .cfi_escape 0x0e, 0x2d, 0x0e, 0; hint 25; .cfi_negate_ra_state;"
        "stp x29, x30, [sp, -32]!; .cfi_def_cfa_offset 32; .cfi_offset 29, -32;"
        ".cfi_offset 30, -24; nop; .cfi_def_cfa_offset 0x2d; nop; .cfi_endproc");

ROUTINE(has_bad_tables, ".cfi_startproc; .cfi_escape 0x0f, 1, 0xff; nop; ret; .cfi_endproc");

/* A chain whose leaf keeps its return address in x30. The first call is there to mislead. */
ROUTINE(chain_leaf, ".cfi_startproc; nop; ret; .cfi_endproc");
ROUTINE(chain_middle,
        ".cfi_startproc; stp x29, x30, [sp, -32]!; .cfi_def_cfa_offset 32; .cfi_offset 29, -32;"
        ".cfi_offset 30, -24; bl frameless; bl chain_leaf; udf 0; .cfi_endproc");
ROUTINE(chain_outer, "bl chain_middle; bl frameless; udf 0");

static unsigned visited, wrong;
static uintptr_t first_wrong;
static struct emulation emulation;
static struct stack stack;
static _Alignas(ARCH_STACK_ALIGNMENT) uint8_t spare_stack[RULE_STACK_SIZE];

static int set_up(void **state) {
    (void)state;
    fault_guard_install();
    unwind_rule_prepare();
    return !modules_start(NULL);
}

static int tear_down(void **state) {
    (void)state;
    modules_stop();
    return 0;
}

static uintptr_t address_in(void (*routine)(void), size_t instruction) {
    return (uintptr_t)routine + instruction * INSTRUCTION_BYTES;
}

static void prepare(struct position at, const ucontext_t *context) {
    stack = (struct stack){.low = at.sp - 16384, .high = at.sp + 16384};
    emulation = (struct emulation){.stack = &stack, .start = at};
    for (unsigned i = 0; context && i < ARCH_REGISTERS; i++)
        emulation.registers[i] = arch_register(context, i);
}

static void tally(bool is_right, struct position found) {
    visited++;
    if ((!is_right || memcmp(&found, &stepping.caller, sizeof found) != 0) && wrong++ == 0)
        first_wrong = emulation.start.pc - stepping.entry;
}

static void check_routine(const ucontext_t *context) {
    struct position found;
    prepare(arch_position(context), context);
    bool is_right = emulation_routine(&emulation, NULL, &found) == FOUND_CALLER;
    tally(is_right, found);
}

static void assert_steps(void (*routine)(void), void (*check)(const ucontext_t *), unsigned count) {
    visited = wrong = 0;
    step_through(routine, check);
    if (wrong)
        fail_msg("wrong at %u instructions, first at offset %zu", wrong, (size_t)first_wrong);
    assert_int_equal(visited, count);
}

TEST(the_return_address_is_found_in_the_link_register_or_on_the_stack) {
    assert_steps(frameless, check_routine, 3);
    assert_steps(linked, check_routine, 5);
    assert_steps(compiled, check_routine, 7);
    assert_steps(jumps_far, check_routine, 8);
}

TEST(every_way_to_move_sp_is_followed) {
    assert_steps(large, check_routine, 9);
    assert_steps(realigned, check_routine, 8);
    assert_steps(saves_vectors, check_routine, 12);
}

TEST(a_signed_return_address_is_stripped) { assert_steps(signs, check_routine, 6); }

TEST(the_way_out_of_loops_and_around_traps_is_found) { assert_steps(loops, check_routine, 20); }

static void check_method(const ucontext_t *context) {
    const struct blob blob = {address_in(compiled, 0), address_in(compiled, 7), 64, BLOB_METHOD};
    struct position at = arch_position(context), found;
    prepare(at, context);
    enum emulation_outcome outcome = emulation_method(&emulation, &blob, &found);
    bool is_complete = at.pc >= address_in(compiled, 2) && at.pc <= address_in(compiled, 5);
    tally(outcome == FOUND_FRAME ? at.pc > blob.start : outcome == FOUND_CALLER && !is_complete,
          outcome == FOUND_FRAME ? stack_unwind_sized(found, blob.frame_size) : found);
}

TEST(a_compiled_method_has_its_caller_at_every_instruction) {
    assert_steps(compiled, check_method, 7);
}

TEST(a_frame_is_not_complete_while_it_holds_a_stale_return_address) {
    const struct blob blob = {address_in(compiled, 0), address_in(compiled, 7), 64, BLOB_METHOD};
    uintptr_t words[10] = {[6] = 77, address_in(chain_outer, 1)};
    struct position found;
    prepare((struct position){address_in(compiled, 1), (uintptr_t)words, 77}, NULL);
    emulation.registers[AARCH64_LR] = address_in(chain_outer, 2);

    assert_int_equal(emulation_method(&emulation, &blob, &found), FOUND_CALLER);
    assert_int_equal(found.pc, address_in(chain_outer, 2));
}

TEST(a_method_that_calls_by_a_jump_is_not_taken_for_its_own_caller) {
    const struct blob blob = {address_in(unlocks, 0), address_in(unlocks, 12), 64, BLOB_METHOD};
    uintptr_t words[10] = {[6] = 77, address_in(chain_outer, 1)};
    for (size_t instruction = 6; instruction < 12; instruction++) {
        struct position found;
        prepare((struct position){address_in(unlocks, instruction), (uintptr_t)words, 77}, NULL);
        emulation.registers[AARCH64_LR] = address_in(unlocks, instruction < 9 ? 8 : 3);
        struct emulator cpu = {.registers[ARCH_PC] = emulation.start.pc};
        enum step step = STEP_PLAIN;
        while (step == STEP_PLAIN)
            step = emulator_step(&cpu);

        assert_int_equal(step, STEP_CALL);
        assert_int_equal(cpu.registers[ARCH_PC], address_in(unlocks, instruction < 8 ? 8 : 3));
        assert_int_equal(emulation_method(&emulation, &blob, &found), FOUND_FRAME);
        assert_int_equal(found.sp, (uintptr_t)words);
    }
}

/* A caller in generated code is taken on trust only after a return. */
TEST(an_entry_of_the_plt_counts_as_a_return) {
    struct emulator cpu = {.registers[ARCH_PC] = address_in(plt, 4)};
    assert_int_equal(emulator_step(&cpu), STEP_JUMP_COMPUTED);
    for (size_t jump = 8; jump <= 13; jump += 5) {
        cpu.registers[ARCH_PC] = address_in(plt, jump);
        cpu.registers[AARCH64_LR] = address_in(chain_outer, 1);
        assert_int_equal(emulator_step(&cpu), STEP_RETURN);
        assert_int_equal(cpu.registers[ARCH_PC], address_in(chain_outer, 1));
    }
}

TEST(no_caller_is_made_up) {
    uintptr_t words[20] = {[17] = address_in(chain_outer, 1)}, record = (uintptr_t)&words[16];
    struct position found;
    const uintptr_t hopeless[] = {(uintptr_t)never_returns, (uintptr_t)frameless,
                                  (uintptr_t)frameless + 1, 16};
    for (size_t i = 0; i < COUNT_OF(hopeless); i++) {
        prepare((struct position){hopeless[i], record, record}, NULL);
        assert_int_equal(emulation_routine(&emulation, NULL, &found), FOUND_NOTHING);
    }
}

TEST(an_interpreted_frame_is_unlinked_until_it_has_its_callers_sp) {
    struct position at = {address_in(links_a_frame, 1), 0x10000, 0x10000 + 80};
    assert_true(emulator_is_linking(at));
    at.pc = address_in(links_a_frame, 2);
    assert_true(emulator_is_linking(at));
    at.pc = address_in(links_a_frame, 3);
    assert_false(emulator_is_linking(at));
}

static struct unwind_rule rule_at(void (*routine)(void), size_t instruction) {
    struct module module;
    assert_true(modules_find(address_in(routine, instruction), &module));
    return unwind_rule_for(&module, address_in(routine, instruction),
                           spare_stack + RULE_STACK_SIZE);
}

TEST(code_that_signs_its_return_address_has_unwind_rules) {
    struct unwind_rule before = rule_at(signs_with_tables, 1),
                       after = rule_at(signs_with_tables, 2);
    assert_int_equal(before.kind, RULE_STEP);
    assert_int_equal(before.return_place, AARCH64_LR);
    assert_int_equal(after.kind, RULE_STEP);
    assert_int_equal(after.offset, 32);
    assert_int_equal(after.return_place, arch_encode_return_place(0x1000 - 24, 0x1000));
    assert_int_equal(rule_at(signs_with_tables, 3).offset, 0x2d);
}

TEST(what_libunwind_only_guesses_is_no_rule) {
    assert_int_equal(rule_at(linked, 2).kind, RULE_NONE);
    assert_int_equal(rule_at(has_bad_tables, 1).kind, RULE_NONE);
}

TEST(the_link_register_of_a_blocked_leaf_is_recovered_only_from_a_frame_that_fits) {
    void *top = spare_stack + RULE_STACK_SIZE;
    uintptr_t words[64] = {0, address_in(chain_outer, 1)}, leaf = (uintptr_t)chain_leaf;
    assert_int_equal(link_register_recover(leaf, (uintptr_t)words, top),
                     address_in(chain_middle, 3));

    uintptr_t elsewhere[64] = {[3] = address_in(chain_outer, 1)};
    assert_int_equal(link_register_recover(leaf, (uintptr_t)elsewhere, top), 0);
    words[1] = address_in(chain_outer, 2); /* From a call of a function that lies before it. */
    assert_int_equal(link_register_recover(leaf, (uintptr_t)words, top), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_return_address_is_found_in_the_link_register_or_on_the_stack),
        cmocka_unit_test(every_way_to_move_sp_is_followed),
        cmocka_unit_test(a_signed_return_address_is_stripped),
        cmocka_unit_test(the_way_out_of_loops_and_around_traps_is_found),
        cmocka_unit_test(a_compiled_method_has_its_caller_at_every_instruction),
        cmocka_unit_test(a_frame_is_not_complete_while_it_holds_a_stale_return_address),
        cmocka_unit_test(a_method_that_calls_by_a_jump_is_not_taken_for_its_own_caller),
        cmocka_unit_test(an_entry_of_the_plt_counts_as_a_return),
        cmocka_unit_test(no_caller_is_made_up),
        cmocka_unit_test(an_interpreted_frame_is_unlinked_until_it_has_its_callers_sp),
        cmocka_unit_test(code_that_signs_its_return_address_has_unwind_rules),
        cmocka_unit_test(what_libunwind_only_guesses_is_no_rule),
        cmocka_unit_test(
            the_link_register_of_a_blocked_leaf_is_recovered_only_from_a_frame_that_fits),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
