/* Files of several recorders: which JVM a chunk is of, and which samples count. */
#include "native-tests/cli/recording.h"
#include "native-tests/cli/tool.h"

#include <endian.h>

static struct draft draft;

enum { JVM_INFORMATION = 200, SETTING, EXECUTION, IN_NATIVE, ALLOCATION, OTHER, WALL, EPOCH, LIVE };
enum { RUNNABLE = 1, PARKED, MODE_JAVA = 1, MODE_NATIVE };

/* The first chunk starts a minute after the JVMs, whose starts are relative to this. */
static const uint64_t BOOT_MILLIS = 1700000000000 - 60000;

#define COMMON_TYPES                                                                      \
    "30 long", "31 java.lang.String", "33 float", "50 jdk.types.StackTrace truncated:30", \
        "200 jdk.JVMInformation pid:30 jvmStartTime:30 javaArguments:31 jvmVersion:31",   \
        "201 jdk.ActiveSetting id:30 name:31 value:31"

static void put_numbers(unsigned type, const uint64_t *values, size_t count, const float *last) {
    size_t start = jfr_begin_event(&draft.events, (enum jfr_type)type);
    for (size_t i = 0; i < count; i++)
        jfr_put(&draft.events, values[i]);
    if (last) {
        uint32_t bits;
        memcpy(&bits, last, sizeof bits);
        buffer_append(&draft.events, &(uint32_t){htobe32(bits)}, sizeof bits);
    }
    jfr_end_event(&draft.events, start);
}

#define NUMBERS(...) (uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t)
#define EVENT(type, ...) put_numbers(type, NUMBERS(__VA_ARGS__), NULL)
#define OBJECT(type, ticks, size, weight) put_numbers(type, NUMBERS(ticks, size), &(float){weight})

static void put_setting(unsigned type, const char *name, const char *value) {
    size_t start = jfr_begin_event(&draft.events, (enum jfr_type)SETTING);
    jfr_put(&draft.events, type);
    jfr_put_string(&draft.events, name);
    jfr_put_string(&draft.events, value);
    jfr_end_event(&draft.events, start);
}

static void put_jvm(uint64_t pid, uint64_t start_millis, const char *command) {
    size_t start = jfr_begin_event(&draft.events, (enum jfr_type)JVM_INFORMATION);
    jfr_put(&draft.events, pid);
    jfr_put(&draft.events, BOOT_MILLIS + start_millis);
    jfr_put_string(&draft.events, command);
    jfr_put_string(&draft.events, "Java HotSpot(TM) 64-Bit Server VM (11+28) for linux-amd64");
    jfr_end_event(&draft.events, start);
}

static void begin(uint64_t second, const char *const *types, size_t count) {
    draft_header(&draft);
    draft_set_header(&draft, HEADER_START_NANOS, (1700000000 + second) * 1000 * MS);
    draft_metadata(&draft, types, count);
}

/* 2 s with 100 samples of 20 ms in Java code, 10 in native code, and 1,000 bytes. */
static void begin_jdk(uint64_t second) {
    static const char *const types[] = {COMMON_TYPES,
                                        "202 jdk.ExecutionSample startTime:30",
                                        "203 jdk.NativeMethodSample startTime:30",
                                        "204 jdk.ObjectAllocationSample startTime:30 weight:30",
                                        "205 acme.WallSample stackTrace:50*",
                                        "206 jdk.FileRead stackTrace:50*"};
    begin(second, types, COUNT_OF(types));
    put_setting(EXECUTION, "period", "20 ms");
    put_setting(IN_NATIVE, "period", "20 ms");
    /* The last ones lie after the chunk's end, as where the JDK misjudges its clock's rate. */
    for (uint64_t i = 0; i < 100; i++)
        EVENT(EXECUTION, i * 25 * MS);
    for (uint64_t i = 0; i < 10; i++)
        EVENT(IN_NATIVE, i * MS);
    EVENT(ALLOCATION, 0, 1000);
}

/* 2 s with 150 samples of 10 ms of CPU time. */
static void begin_datadog(uint64_t second) {
    static const char *const types[] = {
        COMMON_TYPES,
        "57 jdk.types.ThreadState name:31",
        "58 datadog.types.ExecutionMode name:31",
        "202 datadog.ExecutionSample startTime:30 weight:30",
        "204 datadog.ObjectSample startTime:30 size:30 weight:33",
        "206 datadog.MethodSample startTime:30 state:57* mode:58* weight:30",
        ("207 datadog.WallClockSamplingEpoch startTime:30 duration:30 samplePoolSize:30 "
         "numSuccessfulSamples:30"),
        "208 datadog.HeapLiveObject startTime:30 size:30 weight:33"};
    static const char pools[] = "\x39\2\1\3\10RUNNABLE\2\3\6PARKED\x3a\2\1\3\4JAVA\2\3\6NATIVE";
    begin(second, types, COUNT_OF(types));
    buffer_append(&draft.pools, pools, sizeof pools - 1);
    draft.pool_count = 2;
    put_setting(EXECUTION, "interval", "10000000");
    put_setting(WALL, "interval", "50000000");
    for (uint64_t i = 0; i < 150; i++)
        EVENT(EXECUTION, i * 10 * MS, 1);
}

static void add_chunk(void (*begin_chunk)(uint64_t), uint64_t second, uint64_t pid,
                      uint64_t start_millis) {
    begin_chunk(second);
    put_jvm(pid, start_millis, "Main");
    draft_flush(&draft);
}

static void add_agent(uint64_t second, uint64_t start_millis, uint64_t id) {
    draft.jvm_start = BOOT_MILLIS + start_millis;
    draft.jvm_id = id;
    draft_chunk(&draft, 1, 10 * MS, 10 * MS);
    draft_set_header(&draft, HEADER_START_NANOS, (1700000000 + second) * 1000 * MS);
    draft_sample(&draft, draft_thread(&draft, "main", 7), draft_stack(&draft, "A.a", false),
                 10 * MS, VM_C2);
    draft_flush(&draft);
}

static uint64_t total(const char *flags) {
    return collapsed_total(tool_collapse(&draft.file, flags).out);
}

static void save(const char *path) {
    file_save(path, draft.file.data, draft.file.size);
    draft_free(&draft);
}

static size_t count_jvms(const char *command) {
    size_t count = 0;
    for (const char *at = tool_run(command).out; (at = strstr(at, "\n  JVM ")); at++)
        count++;
    return count;
}

TEST(jdk_9s_events_are_read_under_their_old_names) {
    static const char *const types[] = {
        "30 long",
        "31 java.lang.String",
        "201 com.oracle.jdk.ActiveSetting id:30 name:31 value:31",
        "200 com.oracle.jdk.JVMInformation pid:30 jvmStartTime:30 javaArguments:31 jvmVersion:31",
        "202 com.oracle.jdk.ExecutionSample startTime:30",
        "204 com.oracle.jdk.ObjectAllocationInNewTLAB tlabSize:30"};
    begin(0, types, COUNT_OF(types));
    put_jvm(0, 0, "Shop");
    put_setting(EXECUTION, "period", "20 ms");
    EVENT(EXECUTION, 0);
    EVENT(ALLOCATION, 4096);
    draft_flush(&draft);
    assert_int_equal(total("--unit ns"), 20 * MS);
    assert_int_equal(total("--view alloc"), 4096);
    assert_contains(tool_run("report a.jfr").out, "Shop, 11+28\n");
}

TEST(datadogs_samples_have_their_own_intervals_states_and_weights) {
    begin_datadog(0);
    EVENT(EPOCH, 0, 100, 16, 16);
    EVENT(WALL, 100 * MS, RUNNABLE, MODE_JAVA, 1);
    EVENT(WALL, 100 * MS, PARKED, MODE_NATIVE, 3);
    EVENT(EPOCH, 100 * MS, 900, 64, 16); /* From here on, a sample stands for four threads. */
    EVENT(WALL, 1000 * MS, RUNNABLE, MODE_NATIVE, 1);
    OBJECT(ALLOCATION, 0, 24, 1000.5F);
    draft_flush(&draft);
    assert_int_equal(total("--unit ns"), 1500 * MS);
    assert_int_equal(total("--view alloc"), 24012);
    assert_int_equal(total("--view wall"), 5);
    struct outcome result = tool_collapse(&draft.file, "--view wall --by state --unit ns");
    assert_string_equal(result.err, "");
    assert_string_equal(result.out,
                        "[state=in native, running or not];[incomplete: no stack] 200000000\n"
                        "[state=parked];[incomplete: no stack] 150000000\n"
                        "[state=running];[incomplete: no stack] 50000000\n");
}

TEST(only_the_last_list_of_datadogs_live_objects_counts) {
    for (uint64_t chunk = 0; chunk < 2; chunk++) {
        begin_datadog(2 * chunk);
        OBJECT(LIVE, 0, 100, 2);
        OBJECT(LIVE, 1500 * MS, 10 + chunk, 1);
        draft_flush(&draft);
    }
    assert_string_equal(tool_collapse(&draft.file, "--view live --by age").out,
                        "[age=1s to 10s];[incomplete: no stack] 200\n"
                        "[age=under 1s];[incomplete: no stack] 11\n");
}

TEST(time_that_both_the_jdk_and_datadog_sampled_counts_once_in_either_order) {
    for (int jdk_place = 0; jdk_place < 2; jdk_place++) {
        for (int place = 0; place < 2; place++) {
            if (place == jdk_place) {
                add_chunk(begin_jdk, 0, 1, 0);
                add_chunk(begin_jdk, 2, 1, 0);
                continue;
            }
            begin_datadog(2);
            put_jvm(1, 30000, "Main");
            EVENT(WALL, 0, PARKED, MODE_NATIVE, 1);
            OBJECT(ALLOCATION, 0, 7, 1);
            draft_flush(&draft);
        }
        assert_int_equal(total("--unit ns"), (2000 + 1500) * MS);
        assert_int_equal(total("--view wall --unit ns"), (2200 + 50) * MS);
        assert_int_equal(total("--view alloc"), 1000 + 7);
        draft_free(&draft);
    }
}

TEST(the_jdks_samples_fill_the_views_that_datadog_left_empty) {
    add_chunk(begin_jdk, 0, 1, 0);
    add_chunk(begin_datadog, 0, 1, 30000);
    assert_int_equal(total(""), 150);
    assert_int_equal(total("--view wall"), 110);
    assert_int_equal(total("--view alloc"), 1000);
    tool_run("convert a.jfr -o b.jfr");
    struct outcome result = tool_run("report b.jfr");
    assert_string_equal(result.err, "");
    assert_contains(result.out, "Main, pid 1, 11+28\n  Recorded     2.00 s from");
    assert_contains(result.out, "150 from another profiler");
    assert_int_equal(count_jvms("report b.jfr"), 1);
}

TEST(datadogs_samples_of_another_jvm_replace_none) {
    add_chunk(begin_jdk, 0, 1, 0);
    add_chunk(begin_datadog, 0, 2, 0);
    assert_int_equal(total("--unit ns"), (2000 + 1500) * MS);
}

TEST(samples_that_are_not_read_are_named) {
    begin_jdk(0);
    EVENT(OTHER, 1);
    EVENT(OTHER + 1, 1);
    draft_flush(&draft);
    assert_string_equal(tool_collapse(&draft.file, "").err,
                        "sampler: warning: a.jfr: also has samples that sampler does not read: "
                        "acme.WallSample (1)\n");
    assert_contains(tool_run("report a.jfr").out,
                    "Not read     acme.WallSample (1), jdk.FileRead (1)\n");
}

TEST(a_file_with_no_known_samples_lists_its_events_and_suggests_no_option) {
    static const char *const types[] = {COMMON_TYPES, "205 acme.Tick stackTrace:50*"};
    begin(0, types, COUNT_OF(types));
    put_setting(OTHER, "a", "b");
    put_setting(OTHER, "c", "d");
    EVENT(OTHER, 1);
    draft_flush(&draft);
    assert_string_equal(tool_collapse(&draft.file, "").err,
                        "sampler: warning: a.jfr: has no samples that sampler reads; its events "
                        "are acme.Tick (1), jdk.ActiveSetting (2)\n"
                        "sampler: warning: the cpu view has no samples\n");
}

TEST(a_chunk_that_names_no_jvm_is_of_the_one_that_its_recording_names_later) {
    begin_jdk(0);
    draft_flush(&draft);
    add_chunk(begin_jdk, 2, 7, 0);
    assert_int_equal(total("--jvm 7"), 200);
    assert_int_equal(count_jvms("report a.jfr"), 1);

    begin_jdk(60);
    draft_flush(&draft);
    assert_int_equal(total("--jvm 7"), 200);
    assert_int_equal(count_jvms("report a.jfr"), 2);
}

TEST(recorders_that_disagree_on_the_start_the_name_or_the_pid_have_one_jvm) {
    add_agent(0, 0, 42);
    save("agent.jfr");
    add_agent(10, 9000, 42); /* The clock has been set meanwhile. */
    save("later.jfr");
    add_chunk(begin_jdk, 20, 0, 700);
    save("jdk.jfr");
    begin_datadog(30);
    put_jvm(1, 20, "");
    draft_flush(&draft);
    save("async.jfr");
    tool_run("convert agent.jfr --portable -o copy.jfr");
    assert_int_equal(count_jvms("report agent.jfr later.jfr jdk.jfr async.jfr copy.jfr"), 1);
    assert_int_equal(count_jvms("report async.jfr jdk.jfr agent.jfr later.jfr"), 1);
    assert_contains(tool_run("report async.jfr jdk.jfr").out, "JVM          Main, pid 1,");
}

TEST(older_recordings_of_one_jvm_may_differ_by_a_millisecond_and_still_overlap) {
    add_agent(0, 0, 0);
    add_agent(1, 1, 0);
    assert_contains(tool_collapse(&draft.file, "").err, "overlap");
    assert_int_equal(count_jvms("report a.jfr"), 1);
}

TEST(jvms_with_one_name_and_pid_stay_apart) {
    add_agent(0, 0, 42);
    add_agent(0, 0, 43);
    struct outcome result = tool_collapse(&draft.file, "--by jvm");
    assert_string_equal(result.err, "");
    assert_string_equal(result.out, "[jvm=Main pid=1#2];A.a 1\n[jvm=Main pid=1];A.a 1\n");
    tool_run("convert a.jfr --portable -o b.jfr");
    assert_int_equal(count_jvms("report b.jfr"), 2);
    assert_contains(tool_run("diff a.jfr b.jfr --by jvm").out,
                    "time\n    change  error             "
                    "before              after  method\n  none\n");
    draft_free(&draft);

    add_chunk(begin_jdk, 0, 1, 0);
    add_chunk(begin_jdk, 0, 1, 1);
    add_agent(0, 30000, 42);
    add_agent(0, 40000, 0);
    add_agent(0, 40010, 0);
    save("a.jfr");
    assert_int_equal(count_jvms("report a.jfr"), 5);

    add_agent(0, 59000, 42);
    save("first.jfr");
    add_chunk(begin_jdk, 3, 1, 62500); /* It started after the other's last chunk. */
    save("restarted.jfr");
    assert_int_equal(count_jvms("report first.jfr restarted.jfr"), 2);
}

static int free_draft(void **state) {
    (void)state;
    draft_free(&draft);
    return 0;
}

#define CASE(name) cmocka_unit_test_teardown(name, free_draft)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(jdk_9s_events_are_read_under_their_old_names),
        CASE(datadogs_samples_have_their_own_intervals_states_and_weights),
        CASE(only_the_last_list_of_datadogs_live_objects_counts),
        CASE(time_that_both_the_jdk_and_datadog_sampled_counts_once_in_either_order),
        CASE(the_jdks_samples_fill_the_views_that_datadog_left_empty),
        CASE(datadogs_samples_of_another_jvm_replace_none),
        CASE(samples_that_are_not_read_are_named),
        CASE(a_file_with_no_known_samples_lists_its_events_and_suggests_no_option),
        CASE(a_chunk_that_names_no_jvm_is_of_the_one_that_its_recording_names_later),
        CASE(recorders_that_disagree_on_the_start_the_name_or_the_pid_have_one_jvm),
        CASE(older_recordings_of_one_jvm_may_differ_by_a_millisecond_and_still_overlap),
        CASE(jvms_with_one_name_and_pid_stay_apart),
    };
    return cmocka_run_group_tests(tests, tool_enter_folder, tool_leave_folder);
}
