#include "agent/hotspot/code.h"

#include "agent/hotspot/layout.h"
#include "native-tests/testing.h"

enum { SHIFT = 7, SEGMENTS = 1000, LOW = 0x40000000, SIZE = SEGMENTS << SHIFT, FREE = 0xff };

static uint8_t segment_map[SEGMENTS];

/* Stands for a CodeHeap. */
static struct fake_heap {
    struct fake_space {
        uintptr_t low, high, limit;
    } memory, map;
    uint32_t shift;
} heap, *only_heap = &heap;

/* Whether there is room for a blob of that size, once so many segments have been used and so many
 * committed. */
static bool has_room(size_t used, size_t committed, size_t blob_size) {
    vm = (struct layout){.heaps = LAYOUT_ABSENT,
                         .only_heap = (uintptr_t)&only_heap,
                         .heap_segment_map = offsetof(struct fake_heap, map),
                         .heap_segment_shift = offsetof(struct fake_heap, shift),
                         .space_high = offsetof(struct fake_space, high),
                         .space_limit = offsetof(struct fake_space, limit)};
    heap = (struct fake_heap){
        {LOW, LOW + (committed << SHIFT), LOW + SIZE}, {.low = (uintptr_t)segment_map}, SHIFT};
    memset(segment_map, 0, sizeof segment_map);
    memset(segment_map + used, FREE, committed - used);
    code_load();
    return code_has_room_beside(&(struct blob){.start = LOW, .end = LOW + blob_size});
}

TEST(a_code_cache_has_room_until_it_is_nearly_full) {
    assert_true(has_room(100, 200, 1000));
    assert_true(has_room(700, SEGMENTS, 1000));
    assert_false(has_room(900, 950, 1000));
    assert_false(has_room(SEGMENTS, SEGMENTS, 1000));
}

TEST(a_small_code_cache_has_no_room_for_large_code) { assert_false(has_room(100, 200, SIZE / 10)); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_code_cache_has_room_until_it_is_nearly_full),
        cmocka_unit_test(a_small_code_cache_has_no_room_for_large_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
