/* Routines with no unwind information really run, and at each instruction the emulator must find
 * the caller that the processor later returns to. */
#include "agent/unwind/emulation.h"

#include "agent/base/fault_guard.h"
#include "agent/hotspot/layout.h"
#include "agent/symbols/modules.h"
#include "native-tests/agent/stepping.h"
#include "native-tests/testing.h"

#define ROUTINE(name, code) \
    void name(void);        \
    __asm__(".pushsection .text\n.globl " #name "\n" #name ":\n" code "\n.popsection")

ROUTINE(frameless, "mov $1, %eax; add %rax, %rax; ret");

ROUTINE(linked, "push %rbp; mov %rsp, %rbp; sub $0x208, %rsp; movq $0, (%rsp); leave; ret");

ROUTINE(realigned_by_rbp, "push %rbp; mov %rsp, %rbp; push %rbx; and $-64, %rsp; sub $128, %rsp;"
                          "xor %ebx, %ebx; lea -8(%rbp), %rsp; pop %rbx; pop %rbp; ret");

ROUTINE(realigned_by_slot, "push %rbp; mov %rsp, %rax; sub $100, %rsp; and $-32, %rsp;"
                           "mov %rax, 24(%rsp); xor %eax, %eax; mov $7, %ebp;"
                           "mov 24(%rsp), %rsp; pop %rbp; ret");

ROUTINE(realigned_by_r12, "push %r12; mov %rsp, %r12; and $-16, %rsp; pushq $1; pushq $2;"
                          "mov %r12, %rsp; pop %r12; ret");

ROUTINE(rbp_as_data, "sub $24, %rsp; mov %rbp, 8(%rsp); movabs $0x123456789abc, %rbp;"
                     "rol $9, %rbp; lea 16(%rsp), %rbp; mov 8(%rsp), %rbp; add $24, %rsp; ret");

ROUTINE(nested_loops, "push %rbp; mov $3, %ebp;"
                      "1: mov $3, %ecx;"
                      "2: push %rcx; pop %rcx; dec %ecx; jnz 2b;"
                      "dec %ebp; jz 3f; jmp 1b;"
                      "3: pop %rbp; ret");

ROUTINE(exit_lies_behind, "push %rbx; mov $3, %ebx; jmp 2f;"
                          "1: pop %rbx; ret;"
                          "2: dec %ebx; jz 1b; jmp 2b");

ROUTINE(checks_and_traps, "push %rbx; xor %ebx, %ebx; jnz 1f; jnz 2f; pop %rbx; ret;"
                          "1: ud2; 2: hlt");

/* As in musl's malloc, some checks jump to their trap and some over it. */
ROUTINE(many_checks, "xor %eax, %eax; .rept 4; jnz 2f; jz 1f; hlt; 1: nop; .endr; ret; 2: hlt");

ROUTINE(moves_its_return_address, "pop %rax; push %rbp; push %rax; mov 8(%rsp), %rbp;"
                                  "pop %rcx; xchg %rcx, (%rsp); ret");

ROUTINE(learns_its_pc, "call 1f; 1: pop %rax; ret");

ROUTINE(jumps_on, "push %rbp; xor %ebp, %ebp; pop %rbp; jmp linked");

ROUTINE(never_returns, "1: pause; jmp 1b");

ROUTINE(returns_to_data, "pushq $0x1234; ret");

/* A stub with a frame of 32 bytes that does not return, like the one for deoptimisation. */
ROUTINE(leaves_by_another_way, "push %rbp; sub $16, %rsp; call frameless; ud2");

/* As C1's stub for an exception from a callee, it replaces its return address and jumps there. */
ROUTINE(jumps_to_a_handler, "push %rbp; mov %rsp, %rbp; call frameless; mov %rax, 8(%rbp);"
                            "leave; pop %rcx; jmp *%rcx");

/* A compiled method, with the handler that its callee returns to once it is to be deoptimised. */
ROUTINE(compiled, "call frameless; call 1f; 1: subq $5, (%rsp); jmp linked");

static unsigned visited, wrong;
static uintptr_t first_wrong;

static enum emulation_outcome emulate_from(struct position at, const ucontext_t *context,
                                           struct position *found) {
    static struct emulation emulation;
    static struct stack stack;
    stack = (struct stack){.low = at.sp - 4096, .high = at.sp + 4096};
    emulation = (struct emulation){.stack = &stack, .start = at};
    for (unsigned i = 0; context && i < ARCH_REGISTERS; i++)
        emulation.registers[i] = arch_register(context, i);
    return emulation_routine(&emulation, NULL, found);
}

static void check_caller(const ucontext_t *context) {
    struct position at = arch_position(context), found;
    visited++;
    if ((emulate_from(at, context, &found) != FOUND_CALLER ||
         memcmp(&found, &stepping.caller, sizeof found) != 0) &&
        wrong++ == 0)
        first_wrong = at.pc - stepping.entry;
}

static void assert_caller_is_found(void (*routine)(void), unsigned instructions) {
    fault_guard_install();
    assert_true(modules_start(NULL));
    visited = wrong = 0;
    step_through(routine, check_caller);
    modules_stop();
    if (wrong)
        fail_msg("wrong at %u instructions, first at offset %zu", wrong, (size_t)first_wrong);
    assert_int_equal(visited, instructions);
}

TEST(the_caller_is_found_with_a_frame_or_without) {
    assert_caller_is_found(frameless, 3);
    assert_caller_is_found(linked, 6);
}

TEST(the_caller_is_found_wherever_a_realigned_routine_keeps_the_old_sp) {
    assert_caller_is_found(realigned_by_rbp, 10);
    assert_caller_is_found(realigned_by_slot, 10);
    assert_caller_is_found(realigned_by_r12, 8);
}

TEST(the_callers_rbp_is_found_while_the_register_holds_data) {
    assert_caller_is_found(rbp_as_data, 8);
}

TEST(the_way_out_of_loops_is_found) {
    assert_caller_is_found(nested_loops, 51);
    assert_caller_is_found(exit_lies_behind, 13);
}

TEST(a_branch_that_leads_to_a_trap_is_given_up_for_the_other) {
    assert_caller_is_found(checks_and_traps, 6);
    assert_caller_is_found(many_checks, 14);
}

TEST(a_return_address_is_followed_wherever_it_goes) {
    assert_caller_is_found(moves_its_return_address, 7);
    assert_caller_is_found(learns_its_pc, 3);
    assert_caller_is_found(jumps_on, 10);
}

TEST(no_caller_is_made_up_and_the_stack_is_never_written) {
    fault_guard_install();
    assert_true(modules_start(NULL));
    uintptr_t words[4] = {0, 0, (uintptr_t)__builtin_return_address(0), 0};
    struct position at = {(uintptr_t)frameless, (uintptr_t)&words[2], 0}, found;
    assert_int_equal(emulate_from(at, NULL, &found), FOUND_CALLER);

    const uintptr_t hopeless[] = {(uintptr_t)never_returns, (uintptr_t)returns_to_data, 16};
    for (size_t i = 0; i < COUNT_OF(hopeless); i++) {
        at.pc = hopeless[i];
        assert_int_equal(emulate_from(at, NULL, &found), FOUND_NOTHING);
    }
    assert_int_equal(words[1], 0);
    modules_stop();
}

TEST(a_frame_in_its_deoptimisation_handler_is_not_its_own_caller) {
    fault_guard_install();
    assert_true(modules_start(NULL));
    enum { INSTRUCTION = 5, ORIGINAL_PC = 0x7000 };
    const struct blob blob = {.start = (uintptr_t)compiled,
                              .end = (uintptr_t)compiled + 4 * (uintptr_t)INSTRUCTION,
                              .frame_size = 16,
                              .kind = BLOB_METHOD};
    const uintptr_t handler = blob.start + INSTRUCTION, slot_of_original_pc = 0;
    vm.nmethod_deopt = vm.nmethod_deopt_handle = (uintptr_t)&handler - blob.start;
    vm.nmethod_original_pc = (uintptr_t)&slot_of_original_pc - blob.start;

    const uintptr_t pushed[] = {0, handler + INSTRUCTION, handler};
    for (size_t i = 0; i < COUNT_OF(pushed); i++) {
        uintptr_t words[4] = {pushed[i], ORIGINAL_PC, (uintptr_t)__builtin_return_address(0)};
        static struct emulation emulation;
        struct stack stack = {.low = (uintptr_t)words, .high = (uintptr_t)(words + 4)};
        emulation = (struct emulation){
            .stack = &stack, .start = {handler + i * INSTRUCTION, (uintptr_t)&words[i == 0]}};
        struct position found;
        assert_int_equal(emulation_method(&emulation, &blob, &found), FOUND_FRAME);
        assert_int_equal(found.pc, ORIGINAL_PC - 1);
        assert_int_equal(found.sp, (uintptr_t)&words[1]);
    }
    modules_stop();
}

TEST(a_stub_that_never_returns_has_a_caller_before_its_frame_is_complete) {
    fault_guard_install();
    assert_true(modules_start(NULL));
    const uintptr_t entry = (uintptr_t)leaves_by_another_way;
    const struct blob blob = {
        .start = entry, .end = entry + 16, .frame_size = 32, .kind = BLOB_STUB};
    uintptr_t words[12] = {[4] = (uintptr_t)__builtin_return_address(0)};
    struct stack stack = {.low = (uintptr_t)words, .high = (uintptr_t)(words + COUNT_OF(words))};
    static struct emulation emulation;
    emulation = (struct emulation){.stack = &stack, .start = {entry, (uintptr_t)&words[4], 77}};
    struct position found;

    assert_int_equal(emulation_routine(&emulation, &blob, &found), FOUND_CALLER);
    assert_int_equal(found.pc, words[4]);
    assert_int_equal(found.sp, (uintptr_t)&words[5]);
    assert_int_equal(found.fp, 77);
    modules_stop();
}

TEST(a_stale_return_address_in_the_callers_frame_is_not_taken_for_the_caller) {
    fault_guard_install();
    assert_true(modules_start(NULL));
    const uintptr_t entry = (uintptr_t)jumps_to_a_handler, after_call = entry + 9;
    const struct blob blob = {
        .start = entry, .end = entry + 17, .frame_size = 16, .kind = BLOB_STUB};
    uintptr_t words[12] = {[4] = (uintptr_t)__builtin_return_address(0), after_call};
    struct stack stack = {.low = (uintptr_t)words, .high = (uintptr_t)(words + COUNT_OF(words))};
    static struct emulation emulation;
    emulation = (struct emulation){
        .stack = &stack, .start = {after_call, (uintptr_t)&words[3], (uintptr_t)&words[3]}};
    struct position found;

    assert_int_equal(emulation_routine(&emulation, &blob, &found), FOUND_CALLER);
    assert_int_equal(found.pc, words[4]);
    assert_int_equal(found.sp, (uintptr_t)&words[5]);
    modules_stop();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_caller_is_found_with_a_frame_or_without),
        cmocka_unit_test(the_caller_is_found_wherever_a_realigned_routine_keeps_the_old_sp),
        cmocka_unit_test(the_callers_rbp_is_found_while_the_register_holds_data),
        cmocka_unit_test(the_way_out_of_loops_is_found),
        cmocka_unit_test(a_branch_that_leads_to_a_trap_is_given_up_for_the_other),
        cmocka_unit_test(a_return_address_is_followed_wherever_it_goes),
        cmocka_unit_test(no_caller_is_made_up_and_the_stack_is_never_written),
        cmocka_unit_test(a_frame_in_its_deoptimisation_handler_is_not_its_own_caller),
        cmocka_unit_test(a_stub_that_never_returns_has_a_caller_before_its_frame_is_complete),
        cmocka_unit_test(a_stale_return_address_in_the_callers_frame_is_not_taken_for_the_caller),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
