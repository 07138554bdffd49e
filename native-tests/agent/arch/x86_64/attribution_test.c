/* A compiled method that is laid out by hand. Its positions are in `caller` or in an inlined
 * `callee`, at a bytecode index that tells them apart. */
#include "agent/unwind/attribution.h"

#include "agent/base/fault_guard.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/scope.h"
#include "common/hash.h"
#include "native-tests/testing.h"

enum { CODE_SIZE = 256, RECORDS = 32, BYTECODES = 32, C2_TIER = 4 };

static struct fake_method {
    const void *constant;
    uint16_t flags, size;
    uint8_t bytecode[BYTECODES];
} caller, callee;

static struct fake_nmethod {
    const uint8_t *code_address, *scopes_address;
    uint32_t records_offset, records_end, metadata_offset, compile_id;
    uint8_t tier;
    const struct fake_method *metadata[2];
    uint8_t code[CODE_SIZE], scopes[128];
    struct record {
        int32_t offset;
        uint32_t scope;
    } records[RECORDS];
} nmethod;

/* The offsets of the scopes below: two calls of `callee`, a place in each call, and the `if`. */
enum { FIRST_CALL = 1, SECOND_CALL = 4, IN_FIRST = 7, IN_SECOND = 10, THE_IF = 13 };
static const uint8_t scopes[] = {0, 0, 1, 5, 0, 1, 9, FIRST_CALL, 2, 1, SECOND_CALL, 2, 1, 0, 1, 2};

/* iload_0; ifeq 8; invokestatic; return; invokestatic; return */
static const uint8_t two_arms[] = {0x1a, 0x99, 0, 7, 0xb8, 0, 1, 0xb1, 0xb8, 0, 1, 0xb1};

static const struct blob blob = {(uintptr_t)&nmethod, (uintptr_t)(&nmethod + 1), 16, BLOB_METHOD};
static struct attribution_cache cache;

static int set_up(void **state) {
    (void)state;
    vm = (struct layout){.java_version = 17,
                         .nmethod_immutable_data = LAYOUT_ABSENT,
                         .blob_mutable_data = LAYOUT_ABSENT,
                         .blob_code_address = offsetof(struct fake_nmethod, code_address),
                         .nmethod_scopes_address = offsetof(struct fake_nmethod, scopes_address),
                         .nmethod_pcs = offsetof(struct fake_nmethod, records_offset),
                         .nmethod_dependencies = offsetof(struct fake_nmethod, records_end),
                         .nmethod_metadata = offsetof(struct fake_nmethod, metadata_offset),
                         .nmethod_id = offsetof(struct fake_nmethod, compile_id),
                         .nmethod_tier = offsetof(struct fake_nmethod, tier),
                         .pc_size = sizeof(struct record),
                         .pc_scope = offsetof(struct record, scope),
                         .const_flags = offsetof(struct fake_method, flags),
                         .const_code_size = offsetof(struct fake_method, size),
                         .const_size = offsetof(struct fake_method, bytecode)};
    caller = (struct fake_method){.constant = &caller, .size = sizeof two_arms};
    callee = (struct fake_method){.constant = &callee, .size = 1};
    memcpy(caller.bytecode, two_arms, sizeof two_arms);
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    return 0;
}

/* Each record gives the end of the code that it describes. The last has no scope. */
static void compile(const uint8_t *code, size_t size, const struct record *records) {
    fault_guard_install();
    nmethod = (struct fake_nmethod){.code_address = nmethod.code,
                                    .scopes_address = nmethod.scopes,
                                    .records_offset = offsetof(struct fake_nmethod, records),
                                    .metadata_offset = offsetof(struct fake_nmethod, metadata),
                                    .compile_id = nmethod.compile_id + 1,
                                    .tier = C2_TIER,
                                    .metadata = {&caller, &callee},
                                    .records = {{-1, 0}}};
    memcpy(nmethod.code, code, size);
    memcpy(nmethod.scopes, scopes, sizeof scopes);
    unsigned count = 1;
    for (; records->scope; records++)
        nmethod.records[count++] = *records;
    nmethod.records[count++] = (struct record){CODE_SIZE, 0};
    nmethod.records_end = nmethod.records_offset + count * (uint32_t)sizeof *records;
}

#define COMPILE(code, ...) compile(code, sizeof(code), (struct record[]){__VA_ARGS__, {0}})

static struct attribution interrupt_at(unsigned offset) {
    return attribution_of_interrupt(&cache, &blob, (uintptr_t)nmethod.code + offset);
}

static uint32_t scope_of_interrupt(unsigned offset) {
    uintptr_t pc = interrupt_at(offset).pc;
    return pc ? scope_at(&blob, pc).next : 0;
}

enum { NOP = 0x90, JNE = 0x75, JMP = 0xeb, RET = 0xc3 };

TEST(an_interrupt_belongs_to_the_instruction_before_it) {
    const uint8_t code[] = {NOP, NOP, NOP, NOP, NOP, NOP, RET};
    COMPILE(code, {2, IN_FIRST}, {4, FIRST_CALL});
    assert_int_equal(scope_of_interrupt(2), IN_FIRST);
    assert_int_equal(scope_of_interrupt(3), FIRST_CALL);
    assert_int_equal(scope_of_interrupt(5), 0);
}

TEST(the_end_of_a_loop_belongs_to_the_loop_and_not_to_what_follows_it) {
    const uint8_t code[] = {NOP, NOP, NOP, NOP, NOP, JNE, (uint8_t)-6, NOP, NOP, RET};
    COMPILE(code, {1, FIRST_CALL}, {3, IN_FIRST}, {9, FIRST_CALL});
    for (unsigned offset = 1; offset <= 5; offset++)
        assert_int_equal(scope_of_interrupt(offset), IN_FIRST);
    assert_int_equal(scope_of_interrupt(8), FIRST_CALL);
}

TEST(code_before_a_jump_takes_the_position_at_its_target) {
    const uint8_t code[] = {NOP, NOP, JMP, 2, NOP, RET, NOP, NOP, RET};
    COMPILE(code, {5, SECOND_CALL}, {7, IN_FIRST});
    assert_int_equal(scope_of_interrupt(1), IN_FIRST);
}

TEST(code_that_was_moved_out_of_one_arm_of_an_if_is_not_said_to_be_in_that_arms_call) {
    const uint8_t code[] = {NOP, NOP, JNE, 3, NOP, NOP, RET, NOP, NOP, RET};
    COMPILE(code, {2, IN_FIRST}, {6, IN_FIRST}, {9, IN_SECOND});
    assert_int_equal(interrupt_at(1).doubtful, 1);
    assert_int_equal(interrupt_at(5).doubtful, 0);
    assert_int_equal(interrupt_at(8).doubtful, 0);
}

TEST(code_before_an_if_is_not_in_a_call_that_the_if_can_skip) {
    const uint8_t code[] = {NOP, NOP, JNE, 1, RET, NOP, NOP, RET, NOP, NOP, JMP, (uint8_t)-12};
    COMPILE(code, {2, IN_SECOND}, {4, THE_IF}, {7, IN_SECOND});
    assert_int_equal(interrupt_at(9).doubtful, 1);
    assert_int_equal(interrupt_at(1).doubtful, 1);
    assert_int_equal(interrupt_at(6).doubtful, 0);
}

TEST(code_in_one_arm_is_not_in_the_other_arms_call) {
    const uint8_t code[] = {JNE, 3, NOP, NOP, RET, NOP, NOP, NOP, NOP, RET};
    COMPILE(code, {2, THE_IF}, {4, IN_FIRST}, {7, IN_FIRST}, {9, IN_SECOND});
    assert_int_equal(interrupt_at(3).doubtful, 0);
    assert_int_equal(interrupt_at(6).doubtful, 1);
}

TEST(a_jump_back_to_the_epilogue_is_no_loop) {
    const uint8_t code[] = {NOP, RET, NOP, NOP, JMP, (uint8_t)-5, NOP, NOP, RET};
    COMPILE(code, {1, FIRST_CALL}, {8, IN_SECOND});
    assert_int_equal(scope_of_interrupt(3), 0);
}

TEST(new_code_at_the_same_address_has_its_own_positions) {
    const uint8_t code[] = {NOP, NOP, RET};
    COMPILE(code, {2, IN_FIRST});
    assert_int_equal(scope_of_interrupt(1), IN_FIRST);
    COMPILE(code, {2, IN_SECOND});
    assert_int_equal(scope_of_interrupt(1), IN_SECOND);
}

static void scramble(void *memory, size_t size, unsigned one_in, uint64_t *random) {
    for (uint8_t *at = memory; size > 0; at++, size--) {
        *random = hash_word(*random, size);
        if ((*random >> 40) % one_in == 0)
            *at = (uint8_t)(*random >> 32);
    }
}

/* The poller can read a method whose memory is being reused. */
TEST(any_bytes_give_no_position_or_one_with_a_method_left) {
    static const uint8_t opcodes[] = {NOP, NOP, NOP, NOP, JNE, JNE, JMP, 0xf0, 0xf8, 4, 0xb8, RET};
    uint64_t random = 1;
    unsigned found = 0;
    for (unsigned round = 0; round < 200; round++) {
        uint8_t code[CODE_SIZE];
        struct record records[RECORDS - 1] = {0};
        scramble(code, sizeof code, 1, &random);
        for (int i = 0; i < RECORDS - 2; i++)
            records[i] = (struct record){i * 8 + code[i] % 8, 1 + code[i] / 8 % 4 * 3U};
        for (size_t i = 0; i < sizeof code; i++)
            code[i] = opcodes[code[i] % sizeof opcodes];
        compile(code, sizeof code, records);
        if (round % 2) {
            scramble(nmethod.code, sizeof nmethod - offsetof(struct fake_nmethod, code), 8,
                     &random);
            scramble(caller.bytecode, BYTECODES, 8, &random);
        }
        for (unsigned offset = 0; offset < CODE_SIZE; offset += 3) {
            struct attribution result = interrupt_at(offset);
            found += result.pc != 0;
            assert_true(!result.pc || result.doubtful < scope_depth(scope_at(&blob, result.pc)));
        }
    }
    assert_true(found > 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        fresh_test(an_interrupt_belongs_to_the_instruction_before_it),
        fresh_test(the_end_of_a_loop_belongs_to_the_loop_and_not_to_what_follows_it),
        fresh_test(code_before_a_jump_takes_the_position_at_its_target),
        fresh_test(code_that_was_moved_out_of_one_arm_of_an_if_is_not_said_to_be_in_that_arms_call),
        fresh_test(code_before_an_if_is_not_in_a_call_that_the_if_can_skip),
        fresh_test(code_in_one_arm_is_not_in_the_other_arms_call),
        fresh_test(a_jump_back_to_the_epilogue_is_no_loop),
        fresh_test(new_code_at_the_same_address_has_its_own_positions),
        fresh_test(any_bytes_give_no_position_or_one_with_a_method_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
