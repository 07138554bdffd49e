#include "agent/hotspot/event_log.h"
#include "native-tests/testing.h"

static void assert_operation(const char *line, const char *expected) {
    char name[EVENT_LOG_WORD_SIZE];
    assert_true(event_log_read_operation(line, name));
    assert_string_equal(name, expected);
}

TEST(an_operation_has_its_whole_name_without_its_cause) {
    assert_operation("Executing VM operation: ThreadDump", "ThreadDump");
    assert_operation("Executing safepoint VM operation: G1CollectFull (System.gc())",
                     "G1CollectFull");
    assert_operation("Executing safepoint VM operation: Shenandoah Final Mark and Start Evacuation",
                     "Shenandoah Final Mark and Start Evacuation");
    assert_operation("Executing safepoint VM operation: Shenandoah Init Marking done", "");
}

TEST(a_trap_has_its_reason_and_action) {
    char reason[EVENT_LOG_WORD_SIZE], action[EVENT_LOG_WORD_SIZE];
    event_log_read_trap("Uncommon trap: reason=null_check action=reinterpret pc=0x1", reason,
                        action);
    assert_string_equal(reason, "null_check");
    assert_string_equal(action, "reinterpret");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_operation_has_its_whole_name_without_its_cause),
        cmocka_unit_test(a_trap_has_its_reason_and_action),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
