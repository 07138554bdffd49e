#include "agent/output/ring_file.h"
#include "common/units.h"
#include "native-tests/testing.h"

TEST(the_first_slow_scope_is_saved_a_second_after_its_end) {
    struct slow_saver saver = {0};
    assert_int_equal(ring_file_slow_due(&saver, 0), INT64_MAX);

    ring_file_note_slow(&saver, 100 * SECOND, 102 * SECOND);
    ring_file_note_slow(&saver, 101 * SECOND, 102 * SECOND + 1);

    assert_int_equal(ring_file_slow_due(&saver, 0), 103 * SECOND);
    assert_int_equal(ring_file_slow_due(&saver, 10 * MINUTE), 103 * SECOND);
}

TEST(the_next_waits_a_minute_unless_the_ring_would_drop_it) {
    struct slow_saver saver = {.saved_at = 100 * SECOND};
    ring_file_note_slow(&saver, 103 * SECOND, 104 * SECOND);

    assert_int_equal(ring_file_slow_due(&saver, 10 * MINUTE), 160 * SECOND);
    assert_int_equal(ring_file_slow_due(&saver, 30 * SECOND), 118 * SECOND);
    assert_int_equal(ring_file_slow_due(&saver, SECOND), 105 * SECOND);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_slow_scope_is_saved_a_second_after_its_end),
        cmocka_unit_test(the_next_waits_a_minute_unless_the_ring_would_drop_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
