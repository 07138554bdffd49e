/* Recordings whose types are not the agent's: other profilers', later versions', absurd ones. */
#include "native-tests/cli/recording.h"
#include "native-tests/cli/tool.h"

#include "cli/jfr/parse/limits.h"
#include <string.h>

static struct draft draft;

#define DECLARE(...)                                      \
    draft_metadata(&draft, (const char *[]){__VA_ARGS__}, \
                   sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))

/* A string literal, without the NUL that ends it. */
#define APPEND(buffer, bytes) buffer_append(buffer, bytes, sizeof(bytes) - 1)

static void add_event(uint64_t type, const char *bytes, size_t count) {
    size_t start = jfr_begin_event(&draft.events, (enum jfr_type)type);
    buffer_append(&draft.events, bytes, count);
    jfr_end_event(&draft.events, start);
}

/* Writes a chunk as the JDK would: other ids, no weights, every string encoding, and the metadata
 * last. The fields are in an unusual order. It has three samples of the stack `p.Cé.run;p.Cé.€`. */
static void record_foreign(void) {
    draft_header(&draft);
    for (int i = 0; i < 3; i++)
        add_event(200,
                  "\1"
                  "floa"
                  "\1"
                  "\x09",
                  7);
    draft_flush(&draft);
    APPEND(&draft.pools, "\x32\1\1\2"
                         "\1\2"
                         "\1\1"
                         "\0"); /* The stack. */
    APPEND(&draft.pools, "\x34\2"
                         "\1\1\2"
                         "\2\1\3"); /* Methods. */
    APPEND(&draft.pools, "\x35\1"
                         "\1\1"); /* Their class. */
    APPEND(&draft.pools, "\x36\3"
                         "\1\5\4p/C\xe9"
                         "\2\2\7"
                         "\3\4\1\xac\x41"); /* Symbols. */
    APPEND(&draft.pools, "\x1f\1"
                         "\7\3\3run"); /* A pooled string. */
    APPEND(&draft.pools, "\x37\1"
                         "\1\3\6Native");
    APPEND(&draft.pools, "\x38\1"
                         "\1\3\4main\x2a");
    draft.pool_count = 7;
    draft_flush(&draft);
    DECLARE("30 long", "31 java.lang.String", "32 boolean", "33 float",
            "50 jdk.types.StackTrace frames:51[ truncated:32",
            "51 jdk.types.StackFrame type:55* method:52*", "52 jdk.types.Method type:53* name:54*",
            "53 java.lang.Class name:54*", "54 jdk.types.Symbol string:31",
            "55 jdk.types.FrameType description:31",
            "56 java.lang.Thread javaName:31 osThreadId:30",
            "200 jdk.ExecutionSample stackTrace:50* other:33 sampledThread:56* startTime:30");
}

TEST(another_profilers_samples_are_read_by_their_metadata_and_counted) {
    record_foreign();
    struct outcome result = tool_collapse(&draft.file, "--threads");
    assert_string_equal(result.err, "");
    assert_string_equal(result.out, "[main tid=42];p.C\xc3\xa9.run;p.C\xc3\xa9.\xe2\x82\xac 3\n");
}

TEST(no_time_or_vm_tag_is_invented_for_another_profilers_samples) {
    record_foreign();
    struct outcome result = tool_collapse(&draft.file, "--unit ns");
    assert_int_equal(result.status, 1);
    assert_contains(result.err, "use --unit samples");
    assert_contains(tool_collapse(&draft.file, "--view native").err, "native view has no samples");
    result = tool_run("report a.jfr");
    assert_contains(result.out, "3 from another profiler");
    assert_null(strstr(result.out, "CPU time"));
    assert_null(strstr(result.out, "VM tags"));
}

TEST(another_profilers_wall_view_has_its_sleeping_threads_or_says_that_it_lacks_them) {
    record_foreign();
    assert_contains(tool_collapse(&draft.file, "--view wall").err, "no samples of waiting threads");

    draft_free(&draft);
    draft_header(&draft);
    DECLARE("31 java.lang.String", "55 jdk.types.FrameType description:31",
            "57 jdk.types.ThreadState name:31", "200 jdk.ExecutionSample state:57*");
    APPEND(&draft.pools, "\x37\1"
                         "\1\3\3C++"
                         "\x39\2"
                         "\1\3\16STATE_RUNNABLE"
                         "\2\3\16STATE_SLEEPING");
    draft.pool_count = 2;
    add_event(200, "\1", 1);
    add_event(200, "\2", 1);
    draft_flush(&draft);
    assert_contains(tool_collapse(&draft.file, "--view java").err, "use --view cpu");
    assert_int_equal(collapsed_total(tool_collapse(&draft.file, "").out), 1);
    assert_contains(tool_collapse(&draft.file, "--view wait").err, "use --view wall");
    struct outcome result = tool_collapse(&draft.file, "--view wall --by state");
    assert_string_equal(result.err, "");
    assert_string_equal(result.out, "[state=blocked otherwise];[incomplete: no stack] 1\n"
                                    "[state=running];[incomplete: no stack] 1\n");
}

TEST(a_file_cut_before_its_only_metadata_fails_and_says_that_it_is_cut_short) {
    record_foreign();
    draft.file.size = draft.checkpoint + 10;
    struct outcome result = tool_collapse(&draft.file, "");
    assert_int_equal(result.status, 1);
    assert_contains(result.err, "cut short; nothing in it can be read without its metadata");
}

TEST(counted_and_timed_samples_add_up_as_samples) {
    record_foreign();
    draft_chunk(&draft, 1, 10 * MS, 10 * MS);
    draft_sample(&draft, 0, draft_stack(&draft, "A.a", false), 50 * MS, VM_C2);
    draft_flush(&draft);
    assert_int_equal(collapsed_total(tool_collapse(&draft.file, "").out), 8);
}

/* Writes a JDK's chunk with 1 s of samples for each event in `events`. With a `pid` of 0, it names
 * no JVM. */
static void record_jdk(uint8_t pid, uint8_t milliseconds, const char *events) {
    draft_header(&draft);
    DECLARE("30 long", "31 java.lang.String", "200 jdk.ExecutionSample startTime:30",
            "201 jdk.NativeMethodSample startTime:30", "202 jdk.CPUTimeSample samplingPeriod:30",
            "203 jdk.ActiveSetting id:30 name:31 value:31", "204 jdk.JVMInformation pid:30");
    if (pid)
        add_event(204, (char *)&pid, 1);
    for (const char *event = events; *event; event++) {
        unsigned type = 200 + (unsigned)(*event - '0'),
                 period = milliseconds * (type == 201 ? 2U : 1);
        char text[16];
        snprintf(text, sizeof text, "%u ms", period);
        size_t start = jfr_begin_event(&draft.events, (enum jfr_type)203);
        jfr_put(&draft.events, type);
        jfr_put_string(&draft.events, "period");
        jfr_put_string(&draft.events, text);
        jfr_end_event(&draft.events, start);
        for (unsigned i = 0; i < 1000 / period; i++) {
            start = jfr_begin_event(&draft.events, (enum jfr_type)type);
            jfr_put(&draft.events, period * MS);
            jfr_end_event(&draft.events, start);
        }
    }
    draft_flush(&draft);
}

#define IN_JAVA "0"
#define IN_NATIVE "1"
#define BY_CPU_CLOCK "2"

static void save_and_clear(const char *path) {
    file_save(path, draft.file.data, draft.file.size);
    draft_free(&draft);
}

TEST(each_recording_in_a_file_has_its_own_clocks) {
    static const uint8_t pids[][2] = {{7, 8}, {0, 0}};
    for (size_t i = 0; i < COUNT_OF(pids); i++) {
        record_jdk(pids[i][0], 10, IN_JAVA BY_CPU_CLOCK);
        record_jdk(pids[i][1], 10, IN_JAVA);
        if (pids[i][0]) /* Leave no gap in time, so that only the JVM tells the two apart. */
            draft_set_header(&draft, HEADER_START_NANOS, 1700000002000 * MS);
        assert_int_equal(collapsed_total(tool_collapse(&draft.file, "").out), 200);
        draft_free(&draft);
    }
    record_jdk(7, 10, IN_JAVA BY_CPU_CLOCK);
    file_save("b.jfr", draft.file.data, draft.file.size);
    size_t first = draft.file.size;
    record_jdk(7, 10, IN_JAVA);
    draft_set_header(&draft, HEADER_START_NANOS, 1700000002000 * MS);
    assert_int_equal(collapsed_total(tool_collapse(&draft.file, "").out), 100);
    file_save("c.jfr", draft.file.data + first, draft.file.size - first);
    tool_run("convert b.jfr c.jfr -o d.jfr");
    tool_run("convert d.jfr -o e.jfr");
    assert_int_equal(collapsed_total(tool_run("convert e.jfr --format collapsed -o -").out), 200);
}

TEST(samples_of_different_intervals_are_compared_and_merged_by_their_time) {
    record_jdk(7, 20, IN_JAVA);
    save_and_clear("slow.jfr");
    record_jdk(8, 2, BY_CPU_CLOCK);
    save_and_clear("fast.jfr");
    struct outcome result = tool_run("diff slow.jfr fast.jfr --normalize none --fail-above 0");
    assert_int_equal(result.status, 0);
    assert_contains(result.out, "fast.jfr: 1.00 s");
    assert_contains(tool_run("report slow.jfr fast.jfr --by jvm").out, "pid=7] 1.00 s, 50.0%");
    record_jdk(9, 20, IN_JAVA);
    assert_int_equal(collapsed_total(tool_collapse(&draft.file, "fast.jfr").out), 1000);
    assert_contains(tool_run("report a.jfr slow.jfr --by jvm").out, "pid=7] 50, 50.0%");

    draft_chunk(&draft, 1, 10 * MS, 10 * MS);
    draft_sample(&draft, 0, draft_stack(&draft, "A.a", false), 50 * MS, VM_C2);
    draft_flush(&draft);
    assert_int_equal(collapsed_total(tool_collapse(&draft.file, "").out), 105);
}

TEST(a_portable_copy_of_the_jdks_samples_has_the_smallest_interval_and_invents_no_state) {
    record_jdk(7, 10, IN_JAVA IN_NATIVE);
    assert_int_equal(collapsed_total(tool_collapse(&draft.file, "--view wall").out), 150);
    tool_run("convert a.jfr -o b.jfr --portable --view wall");
    assert_string_equal(
        tool_run("convert b.jfr --view wall --by state --format collapsed -o -").out,
        "[state=in native, running or not];[incomplete: no stack] 100\n"
        "[state=running];[incomplete: no stack] 100\n");
    assert_contains(tool_run("report b.jfr").out, "1.00 s in 100 samples");
}

TEST(health_fields_of_a_later_version_are_reported) {
    draft_header(&draft);
    DECLARE("30 long", "200 sampler.Health startTime:30 lateByTicks:30 brandNew:30 lateWakeUps:30");
    add_event(200, "\0\3\11\4", 4);
    draft_flush(&draft);
    file_save("a.jfr", draft.file.data, draft.file.size);
    assert_contains(tool_run("report a.jfr --health").out, "Health\n"
                                                           "  late                          7\n"
                                                           "    by ticks                    3\n"
                                                           "    wake ups                    4\n"
                                                           "  brand new                     9\n");
}

TEST(a_type_that_holds_itself_meets_the_nesting_limit) {
    draft_header(&draft);
    DECLARE("50 Loop left:50 right:50", "200 Event value:50");
    add_event(200, "\1", 1);
    draft_flush(&draft);
    assert_contains(tool_collapse(&draft.file, "").err, "limit of 16 levels");
}

TEST(an_absurd_count_is_refused_without_being_counted_out) {
    draft_header(&draft);
    DECLARE("50 Empty", "200 Event values:50[");
    add_event(200, "\xff\xff\xff\xff\xff\xff\xff\xff\x7f", 9);
    draft_flush(&draft);
    assert_contains(tool_collapse(&draft.file, "").err, "a count exceeds the limit");
}

TEST(a_string_that_refers_to_itself_is_empty) {
    draft_header(&draft);
    DECLARE("31 java.lang.String", "56 java.lang.Thread javaName:31",
            "200 jdk.ExecutionSample sampledThread:56*");
    APPEND(&draft.pools, "\x1f\1"
                         "\7\2\7"
                         "\x38\1"
                         "\1\2\7");
    draft.pool_count = 2;
    add_event(200, "\1", 1);
    draft_flush(&draft);
    assert_string_equal(tool_collapse(&draft.file, "--threads").out,
                        "[unnamed];[incomplete: no stack] 1\n");
}

TEST(a_type_with_too_many_fields_is_refused_by_naming_the_limit) {
    struct buffer type = {0};
    APPEND(&type, "200 Wide");
    for (int i = 0; i <= LIMIT_FIELDS; i++)
        APPEND(&type, " f:30");
    buffer_append(&type, "", 1);
    draft_header(&draft);
    DECLARE("30 long", (const char *)type.data);
    buffer_free(&type);
    struct outcome result = tool_collapse(&draft.file, "");
    assert_int_equal(result.status, 1);
    assert_contains(result.err, "limit of 256 fields");
}

TEST(metadata_nested_without_end_is_refused_by_naming_the_limit) {
    draft_header(&draft);
    size_t start = jfr_begin_event(&draft.file, JFR_METADATA);
    APPEND(&draft.file, "\0\0\0"
                        "\1\3\1x");
    for (int i = 0; i < 200000; i++)
        APPEND(&draft.file, "\0\0\1");
    jfr_end_event(&draft.file, start);
    struct outcome result = tool_collapse(&draft.file, "");
    assert_int_equal(result.status, 1);
    assert_contains(result.err, "limit of 16 levels");
}

TEST(a_name_past_the_limit_is_cut) {
    static char name[3 * LIMIT_NAME_BYTES] = "l.so:";
    memset(name + strlen(name), 'x', sizeof name - strlen(name) - 1);
    draft_chunk(&draft, 1, 10 * MS, 10 * MS);
    draft_sample(&draft, 0, draft_stack(&draft, name, false), 10 * MS, VM_NATIVE);
    draft_flush(&draft);
    const char *out = tool_collapse(&draft.file, "").out;
    assert_int_equal(strspn(out, "x"), LIMIT_NAME_BYTES);
    assert_string_equal(out + LIMIT_NAME_BYTES, " 1\n");
}

TEST(bytes_that_look_like_a_long_event_at_every_turn_meet_the_work_limit) {
    draft_header(&draft);
    DECLARE("30 long", "100 Event values:30[");
    for (int i = 0; i < 100000; i++)
        APPEND(&draft.events, "\xff\xff\x0f\x64\xff\xff\x03");
    draft_flush(&draft);
    assert_contains(tool_collapse(&draft.file, "").err, "limit of 64 passes");
}

static int free_draft(void **state) {
    (void)state;
    draft_free(&draft);
    return 0;
}

#define CASE(name) cmocka_unit_test_teardown(name, free_draft)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(another_profilers_samples_are_read_by_their_metadata_and_counted),
        CASE(no_time_or_vm_tag_is_invented_for_another_profilers_samples),
        CASE(another_profilers_wall_view_has_its_sleeping_threads_or_says_that_it_lacks_them),
        CASE(a_file_cut_before_its_only_metadata_fails_and_says_that_it_is_cut_short),
        CASE(counted_and_timed_samples_add_up_as_samples),
        CASE(each_recording_in_a_file_has_its_own_clocks),
        CASE(samples_of_different_intervals_are_compared_and_merged_by_their_time),
        CASE(a_portable_copy_of_the_jdks_samples_has_the_smallest_interval_and_invents_no_state),
        CASE(health_fields_of_a_later_version_are_reported),
        CASE(a_type_that_holds_itself_meets_the_nesting_limit),
        CASE(an_absurd_count_is_refused_without_being_counted_out),
        CASE(a_string_that_refers_to_itself_is_empty),
        CASE(a_type_with_too_many_fields_is_refused_by_naming_the_limit),
        CASE(metadata_nested_without_end_is_refused_by_naming_the_limit),
        CASE(a_name_past_the_limit_is_cut),
        CASE(bytes_that_look_like_a_long_event_at_every_turn_meet_the_work_limit),
    };
    return cmocka_run_group_tests(tests, tool_enter_folder, tool_leave_folder);
}
