#include "common/map.h"
#include "native-tests/testing.h"

void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *failing_calloc(size_t count, size_t size) __asm__("__wrap_calloc");

static bool out_of_memory;

void *failing_calloc(size_t count, size_t size) {
    return out_of_memory ? NULL : real_calloc(count, size);
}

TEST(a_map_agrees_with_an_array_under_random_puts) {
    enum { KEYS = 3000 };
    static uint64_t expected[KEYS];
    struct map map = {0};
    uint64_t seed = 1, distinct = 0;
    assert_int_equal(map_get(&map, 0), 0);
    for (int i = 0; i < 2 * KEYS; i++) {
        uint64_t key = i ? next_random(&seed) % KEYS : 0;
        distinct += !expected[key];
        expected[key] = next_random(&seed);
        assert_true(map_put(&map, key << 40, expected[key]));
    }
    assert_int_equal(map.count, distinct);
    for (uint64_t key = 0; key < KEYS; key++)
        assert_int_equal(map_get(&map, key << 40), expected[key]);
    map_free(&map);
    assert_int_equal(map_get(&map, 0), 0);
}

TEST(removing_a_key_leaves_those_that_collided_with_it) {
    enum { KEYS = 200 };
    uint64_t expected[KEYS] = {0}, seed = 2;
    struct map map = {0};
    for (int i = 0; i < 10 * KEYS; i++) {
        uint64_t chosen = next_random(&seed) % KEYS;
        expected[chosen] = next_random(&seed) % 2 ? seed : 0;
        if (expected[chosen])
            assert_true(map_put(&map, chosen, expected[chosen]));
        else
            map_remove(&map, chosen);
        size_t count = 0;
        for (uint64_t key = 0; key < KEYS; key++) {
            assert_int_equal(map_get(&map, key), expected[key]);
            count += expected[key] != 0;
        }
        assert_int_equal(map.count, count);
    }
    map_free(&map);
}

TEST(a_map_that_cannot_grow_keeps_what_it_has) {
    struct map map = {0};
    uint64_t key = 1;
    assert_true(map_put(&map, key, key));
    out_of_memory = true;
    while (map_put(&map, key, key))
        key++;
    out_of_memory = false;
    assert_int_equal(map.count, key - 1);
    assert_int_equal(map_get(&map, key), 0);
    while (--key)
        assert_int_equal(map_get(&map, key), key);
    map_free(&map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_agrees_with_an_array_under_random_puts),
        cmocka_unit_test(removing_a_key_leaves_those_that_collided_with_it),
        cmocka_unit_test(a_map_that_cannot_grow_keeps_what_it_has),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
