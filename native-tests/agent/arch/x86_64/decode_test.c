#include "agent/arch/x86_64/decode.h"

#include "agent/arch/arch.h"
#include "agent/base/fault_guard.h"
#include "native-tests/testing.h"
#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <stdio.h>
#include <stdlib.h>

#define CODE(bytes) bytes, sizeof(bytes) - 1

enum { RAX, RCX, RDX, RBX, RSP, RBP, R12 = 12, R13, R14, EVEX = 0x62, FWAIT = 0x9b };

/* Puts the bytes between nops, and returns where they start. */
static uintptr_t place(const void *bytes, size_t count) {
    static uint8_t memory[64];
    memset(memory, 0x90, sizeof memory);
    return (uintptr_t)memcpy(memory + 16, bytes, count);
}

static struct instruction decoded(const void *bytes, size_t count) {
    struct instruction in = {0};
    assert_true(decode(place(bytes, count), &in));
    assert_int_equal(in.length, count);
    return in;
}

/* Reads a line of objdump's: an address, the bytes and their meaning, with tabs between. */
static size_t read_listed(const char *line, uint8_t bytes[16]) {
    const char *at = strstr(line, ":\t"), *meaning = at ? strchr(at + 2, '\t') : NULL;
    if (!meaning || strstr(meaning, "(bad)") || strstr(meaning, ".byte"))
        return 0;
    size_t count = 0;
    for (at += 2; at < meaning && *at != ' ' && count < 16; at += 3)
        bytes[count++] = (uint8_t)strtoul((char[]){at[0], at[1], '\0'}, NULL, 16);
    return count;
}

TEST(every_instruction_of_the_c_library_is_as_long_as_objdump_says) {
    Dl_info library;
    assert_true(dladdr(gnu_get_libc_version(), &library));
    char line[4096];
    snprintf(line, sizeof line, "objdump -d -j .text --insn-width=15 '%s'", library.dli_fname);
    FILE *listing = popen(line, "r"); // NOLINT(cert-env33-c): the path is the loader's.
    assert_non_null(listing);
    unsigned checked = 0, with_evex = 0;
    while (fgets(line, sizeof line, listing)) {
        uint8_t bytes[16] = {0};
        size_t count = read_listed(line, bytes);
        /* objdump joins fwait to the next instruction, and reads padding as one. */
        if (count == 0 || bytes[0] == FWAIT || (bytes[0] == 0 && bytes[1] == 0))
            continue;
        struct instruction in = {0};
        if (!decode(place(bytes, count), &in) || in.length != count)
            fail_msg("decoded %u bytes of %s", in.length, line);
        checked++;
        with_evex += bytes[0] == EVEX;
    }
    assert_int_equal(pclose(listing), 0);
    assert_true(checked > 100000);
    assert_true(with_evex > 100);
}

TEST(forms_that_compilers_seldom_emit_have_their_lengths) {
    decoded(CODE("\xc8\x10\x00\x00"));                         /* enter $16, $0 */
    decoded(CODE("\xc2\x08\x00"));                             /* ret $8 */
    decoded(CODE("\x48\xa1\x01\x02\x03\x04\x05\x06\x07\x08")); /* movabs address, %rax */
    decoded(CODE("\x66\xb8\x34\x12"));                         /* mov $0x1234, %ax */
    decoded(CODE("\x66\xf7\xc1\x34\x12"));                     /* test $0x1234, %cx */
    decoded(CODE("\x66\x48\x05\x01\x02\x03\x04"));             /* REX.W outranks 66. */
    decoded(CODE("\x48\x66\xb8\x34\x12"));                     /* REX counts only if last. */
    decoded(CODE("\x66\x0f\x38\xdc\xc1"));                     /* aesenc */
    decoded(CODE("\x66\x0f\x3a\x44\xc1\x11"));                 /* pclmulqdq */
    decoded(CODE("\xc4\xe3\xfb\xf0\xc1\x07"));                 /* rorx */
    decoded(CODE("\x62\xf1\xfd\x48\x72\xc1\x05"));             /* vprorq */
    decoded(CODE("\x62\xf1\xfd\x48\x7a\xc1"));                 /* vcvttpd2qq */
    decoded(CODE("\x62\xf5\x7c\x48\x58\xc1"));                 /* vaddph */
}

TEST(operands_are_told_apart) {
    struct instruction in = decoded(CODE("\x4f\x8b\x6c\xf4\xf8")); /* mov -8(%r12,%r14,8), %r13 */
    assert_true(in.wide && in.in_memory);
    assert_int_equal(in.reg, R13);
    assert_int_equal(in.base, R12);
    assert_int_equal(in.index, R14);
    assert_int_equal(in.displacement, -8);

    in = decoded(CODE("\x48\x83\xe4\xc0")); /* and $-64, %rsp */
    assert_false(in.in_memory);
    assert_int_equal(in.base, RSP);
    assert_int_equal(in.immediate, -64);

    assert_int_equal(decoded(CODE("\x8b\x04\x24")).index, NO_REGISTER);            /* (%rsp) */
    assert_int_equal(decoded(CODE("\x8b\x45\x00")).base, RBP);                     /* 0(%rbp) */
    assert_int_equal(decoded(CODE("\x8b\x05\x01\x00\x00\x00")).base, NO_REGISTER); /* 1(%rip) */
    assert_int_equal(decoded(CODE("\x41\x55")).base, R13);                         /* push */
}

TEST(padding_missing_memory_and_invalid_code_are_no_instructions) {
    fault_guard_install();
    struct instruction in;
    assert_false(decode(place(CODE("\x00\x00")), &in));
    assert_false(decode(place(CODE("\x06")), &in));
    assert_false(decode(place(CODE("ffffffffffffffff")), &in)); /* Sixteen prefixes. */
    assert_false(decode(16, &in));
}

static bool is_call(const void *bytes, size_t count) {
    return arch_follows_call(place(bytes, count) + count);
}

TEST(a_return_address_follows_a_call_and_not_a_jump) {
    assert_true(is_call(CODE("\xe8\x01\x02\x03\x04")));
    assert_true(is_call(CODE("\x41\xff\xd2")));                 /* call *%r10 */
    assert_true(is_call(CODE("\xff\x94\xc8\x00\x01\x00\x00"))); /* call *256(%rax,%rcx,8) */
    assert_false(is_call(CODE("\xe9\x01\x02\x03\x04")));
    assert_false(is_call(CODE("\xff\xe0")));     /* jmp *%rax */
    assert_false(is_call(CODE("\xff\xd0\x90"))); /* One byte past a call. */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_instruction_of_the_c_library_is_as_long_as_objdump_says),
        cmocka_unit_test(forms_that_compilers_seldom_emit_have_their_lengths),
        cmocka_unit_test(operands_are_told_apart),
        cmocka_unit_test(padding_missing_memory_and_invalid_code_are_no_instructions),
        cmocka_unit_test(a_return_address_follows_a_call_and_not_a_jump),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
