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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_memory_has_room_for_20000_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
