/* The assembler encodes the instructions here, so it is the judge of the decoder. */
#include "agent/arch/aarch64/decode.h"

#include "agent/arch/emulator.h"
#include "agent/base/fault_guard.h"
#include "native-tests/testing.h"

/* The address of the assembled text. It is never run. */
#define CODE(text)                                                                           \
    __extension__({                                                                          \
        uintptr_t address_;                                                                  \
        __asm__(".pushsection .rodata.code, \"a\"\n.arch armv8.5-a+sve\n.balign 8\n9: " text \
                "\n.popsection\nadrp %0, 9b\nadd %0, %0, :lo12:9b"                           \
                : "=r"(address_));                                                           \
        address_;                                                                            \
    })

enum { SP = 0x100000, UNTOUCHED = 0x5555 };

static struct emulator cpu;

/* Emulates one instruction, with UNTOUCHED in all registers but sp and x1, which is 3. */
static const uintptr_t *after(uintptr_t pc) {
    cpu = (struct emulator){0};
    for (unsigned i = 0; i < ARCH_REGISTERS; i++)
        cpu.registers[i] = UNTOUCHED;
    cpu.registers[1] = 3;
    cpu.registers[ARCH_SP] = SP;
    cpu.registers[ARCH_PC] = pc;
    assert_int_equal(emulator_step(&cpu), STEP_PLAIN);
    return cpu.registers;
}

#define assert_sp_moves(text, bytes) assert_int_equal(after(CODE(text))[ARCH_SP], SP + (bytes))
#define assert_x0(text, value) assert_int_equal(after(CODE(text))[0], value)
#define assert_step(text, kind) assert_int_equal(emulator_flow(CODE(text)).step, kind)

TEST(each_form_of_writeback_moves_sp_by_its_scaled_offset) {
    assert_sp_moves("stp x0, x1, [sp, -512]!", -512);
    assert_sp_moves("ldp w0, w1, [sp], 16", 16);
    assert_sp_moves("ldpsw x0, x1, [sp], 16", 16);
    assert_sp_moves("stp s0, s1, [sp, -16]!", -16);
    assert_sp_moves("stp d0, d1, [sp, -32]!", -32);
    assert_sp_moves("ldp q0, q1, [sp], 1008", 1008);
    assert_sp_moves("str q0, [sp, -256]!", -256);
    assert_sp_moves("ldrb w0, [sp], 16", 16);
    assert_sp_moves("ld4 {v0.16b-v3.16b}, [sp], 64", 64);
    assert_sp_moves("st1 {v0.1d-v2.1d}, [sp], 24", 24);
    assert_sp_moves("st1 {v0.1d}, [sp], x1", 3);
    assert_sp_moves("sub sp, sp, w1, uxtw 4", -48);
}

TEST(register_31_is_sp_only_where_the_instruction_says_so) {
    assert_sp_moves("cmp sp, 16", 0);
    assert_sp_moves("cmp sp, x1", 0);
    assert_sp_moves("tst x1, 1", 0);
    assert_sp_moves("add xzr, x1, x1", 0);
    assert_sp_moves("movk xzr, 7", 0);
    assert_sp_moves("ldr wzr, [x1]", 0);
    assert_sp_moves("stp xzr, xzr, [sp, 16]", 0);
    assert_sp_moves("ldtr x0, [sp, 16]", 0);
    assert_x0("mov x0, sp", SP);
    assert_x0("add x0, xzr, x1, lsl 2", 12);
}

TEST(constants_and_masks_have_their_values) {
    assert_x0("mov x0, -17", -17);
    assert_x0("mov w0, -17", 0xffffffef);
    assert_x0("mov x0, 0x123400000000", 0x123400000000);
    assert_x0("movk x0, 0xabcd, lsl 32", 0xabcd00000000 + UNTOUCHED);
    assert_x0("mov x0, 0xaaaaaaaaaaaaaaaa", 0xaaaaaaaaaaaaaaaa);
    assert_x0("mov x0, 0xf00ff00ff00ff00f", 0xf00ff00ff00ff00f);
    assert_x0("orr w0, wzr, 0x3ffffc00", 0x3ffffc00);
    assert_x0("and x0, x2, -16", UNTOUCHED & -16);
    uintptr_t pc = CODE("adr x0, . - 5");
    assert_int_equal(after(pc)[0], pc - 5);
}

TEST(a_result_that_is_not_computed_is_unknown_and_other_fields_are_no_destination) {
    assert_x0("mul x0, x1, x1", 0);
    assert_x0("lsr x0, x2, 1", 0);
    assert_x0("ldr x0, [x2, x1]", 0);
    assert_x0("ldar x0, [x2]", 0);
    assert_x0("mrs x0, tpidr_el0", 0);
    assert_x0("ccmp x1, x2, 0, eq", UNTOUCHED);
    assert_x0("prfm pldl1keep, [x2]", UNTOUCHED);
    assert_x0("str x0, [x2, x1]", UNTOUCHED);
    assert_x0("stlr x0, [x2]", UNTOUCHED);
    assert_x0("ldr q0, [x2]", UNTOUCHED);
    assert_x0("pacia x0, sp", UNTOUCHED);
}

TEST(transfers_of_control_are_told_apart) {
    assert_step("retaa", STEP_RETURN);
    assert_step("br x30", STEP_RETURN);
    assert_step("br x17", STEP_JUMP_COMPUTED);
    assert_step("braa x17, x16", STEP_JUMP_COMPUTED);
    assert_step("blraaz x8", STEP_CALL);
    assert_step("b.al .", STEP_JUMP);
    assert_step("svc 0", STEP_PLAIN);
    assert_step("dmb ish", STEP_PLAIN);
    const uintptr_t branches[] = {CODE("b.ne . - 64"), CODE("cbz w1, . - 64"),
                                  CODE("tbnz x1, 63, . - 64")};
    for (size_t i = 0; i < COUNT_OF(branches); i++) {
        assert_int_equal(emulator_flow(branches[i]).step, STEP_BRANCH);
        assert_int_equal(emulator_flow(branches[i]).target, branches[i] - 64);
    }
}

TEST(a_jump_through_memory_has_its_slot_and_no_target_even_after_the_load) {
    cpu = (struct emulator){.registers = {[8] = UNTOUCHED}};
    cpu.registers[ARCH_PC] = CODE("ldr x8, [x12, 80]; br x8") + INSTRUCTION_BYTES;
    assert_int_equal(emulator_step(&cpu), STEP_JUMP_COMPUTED);
    assert_int_equal(cpu.slot, 80);
    assert_int_equal(cpu.registers[ARCH_PC], 0);
}

TEST(traps_padding_and_missing_memory_stop_the_emulator) {
    fault_guard_install();
    assert_step("brk 0", STEP_STUCK);
    assert_step("dcps1 0xdeae", STEP_STUCK);
    assert_step(".word 0", STEP_STUCK);
    assert_step("addvl sp, sp, -2", STEP_STUCK);
    assert_int_equal(emulator_flow(CODE("nop; nop") + 2).step, STEP_STUCK);
    assert_int_equal(emulator_flow(UINTPTR_MAX / 4 + 1).step, STEP_STUCK);
}

TEST(near_and_far_calls_have_their_targets) {
    uintptr_t pc = CODE("bl . - 0x8000000");
    assert_int_equal(arch_call_target(pc + 4), pc - 0x8000000);
    pc = CODE("adrp x8, 9b; add x8, x8, :lo12:9b; blr x8");
    assert_int_equal(arch_call_target(pc + 12), pc);
    pc = CODE("mov x8, 0x9abc; movk x8, 0x5678, lsl 16; movk x8, 0xffff, lsl 32; blr x8");
    assert_int_equal(arch_call_target(pc + 16), 0xffff56789abc);
    pc = CODE("mov x8, 64; ldr x8, [x8]; blr x8; b 9b");
    assert_int_equal(arch_call_target(pc + 12), 0);
    assert_true(arch_follows_call(pc + 12));
    assert_false(arch_follows_call(pc + 16));
}

TEST(stubs_at_the_end_of_a_method_are_read) {
    uintptr_t method,
        pc = CODE("isb; mov x12, 8; movk x12, 2, lsl 16; movk x12, 3, lsl 32; mov x8, 0");
    assert_true(arch_read_static_call_stub(pc, &method));
    assert_int_equal(method, 0x300020008);
    pc = CODE("bl 1f; nop; 1: ldr x8, 2f; br x8; 2: .quad 0x123450");
    assert_int_equal(emulator_flow(pc).target, 0x123450);
    assert_true(arch_read_static_call_stub(arch_call_target(pc + 4), &method));
    assert_int_equal(method, 0);
    assert_false(arch_read_static_call_stub(pc, &method));
}

TEST(a_plt_entry_names_its_slot) {
    /* adrp x16, three pages back; ldr x17, [x16, 24]. */
    const uint32_t plain[4] = {0xb0fffff0, 0xf9400e11},
                   guarded[4] = {0xd503245f, plain[0], plain[1]};
    assert_int_equal(arch_plt_slot((const uint8_t *)plain, 0x5ff0), 0x2018);
    assert_int_equal(arch_plt_slot((const uint8_t *)guarded, 0x5ff0), 0x2018);
    assert_int_equal(arch_plt_slot((const uint8_t *)CODE("nop; nop; nop; ret"), 0x5ff0), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_form_of_writeback_moves_sp_by_its_scaled_offset),
        cmocka_unit_test(register_31_is_sp_only_where_the_instruction_says_so),
        cmocka_unit_test(constants_and_masks_have_their_values),
        cmocka_unit_test(
            a_result_that_is_not_computed_is_unknown_and_other_fields_are_no_destination),
        cmocka_unit_test(transfers_of_control_are_told_apart),
        cmocka_unit_test(a_jump_through_memory_has_its_slot_and_no_target_even_after_the_load),
        cmocka_unit_test(traps_padding_and_missing_memory_stop_the_emulator),
        cmocka_unit_test(near_and_far_calls_have_their_targets),
        cmocka_unit_test(stubs_at_the_end_of_a_method_are_read),
        cmocka_unit_test(a_plt_entry_names_its_slot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
