#include "agent/lifecycle/tables.h"
#include "agent/lifecycle/writer.h"
#include "native-tests/testing.h"

/* What each thread takes grows with new features. A thirty-second of the table is kept free. */
TEST(the_default_memory_has_room_for_20000_threads) {
    struct options options;
    options_init(&options);

    uint32_t capacity = tables_thread_capacity(&options, writer_bytes_per_thread());

    assert_in_range(capacity - capacity / 32, 20100, UINT32_MAX);
}

TEST(more_memory_never_leaves_less_for_the_writer_or_the_threads) {
    struct options options;
    struct error err;
    options_init(&options);
    options.depth = 64;
    size_t budget = 0, capacity = 0;
    for (options.memory = 8 << 20; options.memory <= 256 << 20; options.memory += 8 << 20) {
        assert_in_range(tables_writer_budget(&options, &err), budget + 1, options.memory);
        assert_in_range(tables_thread_capacity(&options, 0), capacity + 1, UINT32_MAX);
        budget = tables_writer_budget(&options, &err);
        capacity = tables_thread_capacity(&options, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_memory_has_room_for_20000_threads),
        cmocka_unit_test(more_memory_never_leaves_less_for_the_writer_or_the_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
