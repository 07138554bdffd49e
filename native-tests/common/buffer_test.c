#include "common/buffer.h"
#include "native-tests/testing.h"

void *real_realloc(void *old, size_t size) __asm__("__real_realloc");
void *failing_realloc(void *old, size_t size) __asm__("__wrap_realloc");

static bool out_of_memory;

void *failing_realloc(void *old, size_t size) {
    return out_of_memory ? NULL : real_realloc(old, size);
}

TEST(appended_bytes_survive_growth) {
    struct buffer buffer = {0};
    for (uint32_t i = 0; i < 10000; i++)
        buffer_append(&buffer, &i, sizeof i);
    assert_int_equal(buffer.size, 40000);
    for (uint32_t i = 0; i < 10000; i++)
        assert_memory_equal(buffer.data + i * sizeof i, &i, sizeof i);
    buffer_free(&buffer);
    assert_null(buffer.data);
}

TEST(reserving_makes_room_without_changing_the_size) {
    struct buffer buffer = {0};
    assert_non_null(buffer_reserve(&buffer, 0));
    buffer_append(&buffer, "ab", 2);
    uint8_t *room = buffer_reserve(&buffer, 5000);
    assert_ptr_equal(room, buffer.data + 2);
    assert_in_range(buffer.capacity, 5002, 10000);
    assert_int_equal(buffer.size, 2);
    buffer_free(&buffer);
}

TEST(a_failed_allocation_keeps_the_bytes_and_is_remembered_until_cleared) {
    static const char large[1000];
    struct buffer buffer = {0};
    buffer_append(&buffer, "ab", 2);
    out_of_memory = true;
    buffer_append(&buffer, large, sizeof large);
    out_of_memory = false;
    buffer_append(&buffer, "c", 1);
    assert_true(buffer.failed);
    assert_memory_equal(buffer.data, "abc", 3);

    buffer_clear(&buffer);
    assert_false(buffer.failed);
    assert_int_equal(buffer.size, 0);
    buffer_free(&buffer);
}

TEST(a_size_that_would_overflow_fails) {
    struct buffer buffer = {0};
    assert_null(buffer_reserve(&buffer, SIZE_MAX - 8));
    assert_true(buffer.failed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(appended_bytes_survive_growth),
        cmocka_unit_test(reserving_makes_room_without_changing_the_size),
        cmocka_unit_test(a_failed_allocation_keeps_the_bytes_and_is_remembered_until_cleared),
        cmocka_unit_test(a_size_that_would_overflow_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
