#include "agent/model/frame.h"

#include "native-tests/testing.h"

#define HIGHEST_HANDLE ((UINT64_C(1) << METHOD_HANDLE_BITS) - 1)
#define HIGHEST_METHOD (((uintptr_t)1 << ARCH_ADDRESS_BITS) - 8)

TEST(a_java_frame_keeps_its_kind_any_handle_and_any_bytecode_index) {
    static const uint64_t handles[] = {1, 3, HIGHEST_HANDLE};
    static const int indexes[] = {-1, 0, 0xfffe};
    for (enum frame_kind kind = KIND_INTERPRETED; kind < KIND_NO_ID; kind++) {
        for (size_t i = 0; i < COUNT_OF(handles) * COUNT_OF(indexes); i++) {
            struct method_handle method = {handles[i % COUNT_OF(handles)]};
            int bci = indexes[i / COUNT_OF(handles)];
            uint64_t frame = frame_java(kind, method, bci);
            assert_true(frame_is_java(frame) && frame_has_handle(frame));
            assert_int_equal(frame_kind(frame), kind);
            assert_int_equal(frame_handle(frame).bits, method.bits);
            assert_int_equal(frame_bci(frame), bci);
        }
    }
}

TEST(a_frame_without_a_handle_keeps_the_highest_address_and_notices_another_method_there) {
    for (enum frame_kind kind = KIND_INTERPRETED; kind < KIND_NO_ID; kind++) {
        uint64_t frame = frame_java_by_address(kind, HIGHEST_METHOD, UINT64_MAX);
        assert_true(frame_is_java(frame) && !frame_has_handle(frame));
        assert_int_equal(frame_kind(frame), kind + KIND_NO_ID);
        assert_int_equal(frame_method_address(frame), HIGHEST_METHOD);
        assert_int_equal(frame_bci(frame), -1);
        assert_true(frame_fits_fingerprint(frame, UINT64_MAX));
        assert_false(frame_fits_fingerprint(frame, UINT64_MAX - 1));
    }
}

TEST(the_key_of_a_method_ignores_tier_and_index_and_differs_between_the_two_encodings) {
    struct method_handle method = {0x70000};
    uint64_t key = frame_method_key(frame_java(KIND_C1, method, 5));
    assert_int_equal(frame_method_key(frame_java(KIND_INLINED, method, 9)), key);
    uint64_t by_address = frame_make(KIND_NO_ID + KIND_C1, method.bits);
    assert_int_not_equal(frame_method_key(by_address), key);
    assert_int_equal(frame_method_key(frame_make(KIND_NO_ID + KIND_C2, method.bits)),
                     frame_method_key(by_address));
}

TEST(native_frames_stubs_and_markers_keep_their_contents_and_are_not_java) {
    uint64_t native = frame_native((1U << 28) - 1, UINT32_MAX);
    assert_int_equal(frame_kind(native), KIND_NATIVE);
    assert_int_equal(frame_module(native), (1U << 28) - 1);
    assert_int_equal(frame_address(native), UINT32_MAX);

    uint64_t small = frame_native((1U << 28) - 1, 0x7fffff),
             call = frame_with_system_call(small, 511);
    assert_int_equal(frame_kind(call), KIND_SYSTEM_CALL);
    assert_int_equal(frame_module(call), (1U << 28) - 1);
    assert_int_equal(frame_address(call), 0x7fffff);
    assert_int_equal(frame_system_call(call), 511);
    assert_int_equal(frame_with_system_call(small, -1), small);
    assert_int_equal(frame_with_system_call(native, 202), native);
    uint64_t stub = frame_make(KIND_STUB, HIGHEST_METHOD);
    assert_int_equal(frame_kind(stub), KIND_STUB);
    assert_int_equal(frame_payload(stub), HIGHEST_METHOD);
    uint64_t marker = frame_make(KIND_MARKER, MARKER_TRUNCATED);
    assert_true(frame_marks_cut(marker));
    assert_false(frame_is_java(native) || frame_is_java(stub) || frame_is_java(marker));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_java_frame_keeps_its_kind_any_handle_and_any_bytecode_index),
        cmocka_unit_test(
            a_frame_without_a_handle_keeps_the_highest_address_and_notices_another_method_there),
        cmocka_unit_test(
            the_key_of_a_method_ignores_tier_and_index_and_differs_between_the_two_encodings),
        cmocka_unit_test(native_frames_stubs_and_markers_keep_their_contents_and_are_not_java),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
