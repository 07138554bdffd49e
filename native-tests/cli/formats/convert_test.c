/* What `sampler convert` and `sampler report` make of undamaged recordings. */
#include "native-tests/cli/recording.h"
#include "native-tests/cli/tool.h"

#include <string.h>

static struct draft draft;

/* 60 ms of Java on two threads, and 160 ms of native code. */
static void record_mixed(uint64_t pid) {
    draft_chunk(&draft, pid, 10 * MS, 40 * MS);
    uint64_t work = draft_thread(&draft, "work", 11), gc = draft_thread(&draft, NULL, 12);
    uint64_t java = draft_stack(&draft, "java/lang/Thread.run|Split.inJava", false);
    uint64_t c = draft_stack(&draft, "java/lang/Thread.run|Native.burn|libw.so:burn_outer", false);
    draft_sample(&draft, work, java, 10 * MS, VM_C2);
    draft_sample(&draft, work, java, 30 * MS, VM_INTERPRETER);
    draft_sample(&draft, gc, java, 20 * MS, VM_C2);
    draft_sample(&draft, work, c, 160 * MS, VM_NATIVE);
    draft_flush(&draft);
}

static void record_one(const char *frames, bool truncated) {
    draft_chunk(&draft, 1, 10 * MS, 10 * MS);
    draft_sample(&draft, 0, draft_stack(&draft, frames, truncated), 10 * MS, VM_C2);
    draft_flush(&draft);
}

static struct outcome report(const char *arguments) {
    file_save("a.jfr", draft.file.data, draft.file.size);
    return tool_run(arguments);
}

TEST(stacks_run_from_root_to_leaf_in_samples_of_the_smallest_interval) {
    record_mixed(7);
    struct outcome result = tool_collapse(&draft.file, "");
    assert_int_equal(result.status, 0);
    assert_string_equal(result.err, "");
    assert_string_equal(result.out, "java.lang.Thread.run;Split.inJava 6\n"
                                    "java.lang.Thread.run;Native.burn;burn_outer 16\n");
}

TEST(each_view_keeps_its_own_samples_and_its_own_interval) {
    record_mixed(7);
    assert_string_equal(tool_collapse(&draft.file, "--view java").out,
                        "java.lang.Thread.run;Split.inJava 6\n");
    assert_string_equal(tool_collapse(&draft.file, "--view native").out,
                        "java.lang.Thread.run;Native.burn;burn_outer 4\n");
    assert_string_equal(tool_collapse(&draft.file, "--view=NATIVE --unit ns").out,
                        "java.lang.Thread.run;Native.burn;burn_outer 160000000\n");
}

TEST(root_frames_come_in_the_order_given) {
    record_mixed(7);
    assert_string_equal(tool_collapse(&draft.file, "--view native --by jvm,thread,vm").out,
                        "[jvm=Main pid=7];[work tid=11];[vm=native];"
                        "java.lang.Thread.run;Native.burn;burn_outer 4\n");
    assert_string_equal(tool_collapse(&draft.file, "--view java --by vm --threads").out,
                        "[vm=c2];[os name tid=12];java.lang.Thread.run;Split.inJava 2\n"
                        "[vm=c2];[work tid=11];java.lang.Thread.run;Split.inJava 1\n"
                        "[vm=interpreter];[work tid=11];java.lang.Thread.run;Split.inJava 3\n");
}

TEST(rounding_keeps_the_total_of_each_branch) {
    draft_chunk(&draft, 1, 10 * MS, 10 * MS);
    for (int i = 0; i < 100; i++) {
        char frames[32];
        snprintf(frames, sizeof frames, "Root.%s|Leaf.m%d", i % 2 ? "odd" : "even", i);
        draft_sample(&draft, 0, draft_stack(&draft, frames, false), i % 2 ? 4 * MS : 6 * MS, VM_C2);
    }
    draft_flush(&draft);
    const char *out = tool_collapse(&draft.file, "").out;
    assert_int_equal(collapsed_total(out), 50);
    assert_int_equal(collapsed_total(strstr(out, "Root.odd")), 20);
    assert_null(strstr(out, " 0\n"));
}

TEST(chunks_and_files_merge_although_their_ids_clash) {
    record_one("A.first", false);
    record_one("B.second", false);
    file_save("b.jfr", draft.file.data, draft.file.size);
    draft_free(&draft);
    record_one("B.second|C.third", false);
    assert_string_equal(tool_collapse(&draft.file, "b.jfr").out,
                        "B.second 1\nB.second;C.third 1\nA.first 1\n");
}

TEST(a_chunk_that_an_earlier_file_had_counts_once_with_a_warning) {
    record_mixed(7);
    file_save("b.jfr", draft.file.data, draft.file.size);
    struct outcome result = tool_collapse(&draft.file, "b.jfr");
    assert_int_equal(collapsed_total(result.out), 22);
    assert_string_equal(
        result.err,
        "sampler: warning: b.jfr: left out, as an earlier file has the same recording\n");

    record_mixed(8);
    file_save("c.jfr", draft.file.data, draft.file.size);
    assert_contains(tool_run("convert b.jfr c.jfr -o d.jfr").err,
                    "c.jfr: left out 1 of its 2 chunks");
    result = tool_run("convert d.jfr --format collapsed -o -");
    assert_int_equal(collapsed_total(result.out), 44);
    assert_string_equal(result.err, "");
    assert_string_equal(tool_run("diff b.jfr b.jfr").err, "");
}

TEST(different_chunks_of_one_jvm_all_count_with_a_warning_if_their_times_overlap) {
    record_mixed(7);
    report("convert a.jfr -o b.jfr --thread 11");
    report("convert a.jfr -o c.jfr --thread 12");
    struct outcome result = tool_run("convert b.jfr c.jfr --format collapsed -o -");
    assert_int_equal(collapsed_total(result.out), 22);
    assert_contains(result.err, "recordings of Main (pid 7) overlap from 2023-11-14 22:13:20.000");
    assert_string_equal(tool_run("report b.jfr c.jfr --thread 11").err, "");

    record_mixed(7);
    assert_contains(tool_collapse(&draft.file, "").err, "overlap");
    draft_set_header(&draft, HEADER_START_NANOS, 1700000001999 * MS);
    assert_string_equal(tool_collapse(&draft.file, "").err, "");
}

TEST(a_truncated_stack_gets_exactly_one_root_marker) {
    record_one("A.unmarked", true);
    record_one("[truncated]|A.marked", true);
    record_one("[incomplete: gc]|A.lost", true);
    assert_string_equal(tool_collapse(&draft.file, "").out,
                        "[truncated];A.unmarked 1\n[truncated];A.marked 1\n"
                        "[incomplete: gc];A.lost 1\n");
}

TEST(hostile_names_stay_text_on_one_line) {
    draft_chunk(&draft, 1, 10 * MS, 10 * MS);
    uint64_t thread = draft_thread(&draft, "a;b\nc\033[2J\xc2\x9b", 5);
    uint64_t stack = draft_stack(&draft,
                                 "A.x;y\r\n 9|A.\xff\xc0\x80\xe2\x82|A.\xe2\x80\xae<\"\\>|"
                                 "A.\xed\xa0\xbd\xed\xb8\x80\xf0\x9f\x98\x80\xed\xa0\xbd",
                                 false);
    draft_sample(&draft, thread, stack, 30 * MS, VM_C2);
    draft_flush(&draft);
    assert_string_equal(tool_collapse(&draft.file, "--threads").out,
                        "[a:b?c?[2J? tid=5];A.x:y?? 9;A.?????;A.?<\"\\>;"
                        "A.\xf0\x9f\x98\x80\xf0\x9f\x98\x80? 3\n");
    assert_contains(report("report a.jfr").out, " a;b?c?[2J? tid=5\n");
}

TEST(an_empty_view_names_the_option_that_records_it) {
    draft_chunk(&draft, 1, 10 * MS, 0);
    draft_sample(&draft, 0, draft_stack(&draft, "A.a", false), 10 * MS, VM_C2);
    draft_flush(&draft);
    struct outcome result = tool_collapse(&draft.file, "--view native");
    assert_int_equal(result.status, 0);
    assert_string_equal(result.out, "");
    assert_contains(result.err, "native=10ms");
    assert_contains(report("report a.jfr --view native").err, "native=10ms");
}

TEST(the_report_gives_totals_methods_threads_and_tags) {
    record_mixed(7);
    assert_string_equal(report("report a.jfr --top 2").out,
                        "Findings\n"
                        "  None in these samples, which lack the waits (wait=50ms records them).\n"
                        "\n"
                        "Sites (view cpu): 220 ms\n"
                        "     160 ms   72.7%  Native.burn:7 \u2192 burn_outer\n"
                        "    60.0 ms   27.3%  Split.inJava:7\n"
                        "\n"
                        "Totals (view cpu)\n"
                        "  JVM          Main, pid 7, 17.0.9+9\n"
                        "  Recorded     2.00 s from 2023-11-14 22:13:20 UTC\n"
                        "  CPU time     220 ms in 4 samples\n"
                        "  Intervals    java 10.0 ms, native 40.0 ms, wait off\n"
                        "\n"
                        "Hottest methods by self time\n"
                        "               self             total  method\n"
                        "     160 ms   72.7%    160 ms   72.7%  burn_outer\n"
                        "    60.0 ms   27.3%   60.0 ms   27.3%  Split.inJava\n"
                        "\n"
                        "Hottest methods by total time\n"
                        "               self             total  method\n"
                        "          -       -    220 ms  100.0%  java.lang.Thread.run\n"
                        "          -       -    160 ms   72.7%  Native.burn\n"
                        "  and 2 more methods\n"
                        "\n"
                        "Threads, by pool\n"
                        "               time  threads    busy  pool\n"
                        "     200 ms   90.9%        1       -  work tid=11\n"
                        "    20.0 ms    9.1%        1       -  os name tid=12\n"
                        "\n"
                        "VM tags\n"
                        "     160 ms   72.7%  ###############       native\n"
                        "    30.0 ms   13.6%  ###                   c2\n"
                        "    30.0 ms   13.6%  ###                   interpreter\n");
}

TEST(a_split_report_has_methods_for_each_group) {
    record_mixed(7);
    const char *light = strstr(report("report a.jfr --threads").out, "== [os name tid=12] 20.0 ms");
    assert_non_null(light);
    assert_contains(light, "Split.inJava");
    assert_null(strstr(light, "burn_outer"));
}

TEST(a_recursive_method_counts_once_in_its_total) {
    record_one("A.again|A.again|A.again", false);
    assert_contains(report("report a.jfr").out, "10.0 ms  100.0%   10.0 ms  100.0%  A.again");
}

TEST(health_adds_up_groups_by_prefix_and_gives_coverage) {
    record_mixed(7);
    uint64_t health[HEALTH_FIELD_COUNT] = {
        [HEALTH_samples] = 1000,         [HEALTH_droppedQueueFull] = 15,
        [HEALTH_droppedWrite] = 5,       [HEALTH_sampledTime] = 110 * MS,
        [HEALTH_processTime] = 125 * MS, [HEALTH_memory] = 3 << 20};
    draft_health(&draft, health);
    health[HEALTH_memory] = 2 << 20;
    draft_health(&draft, health);
    draft_flush(&draft);
    const char *out = report("report a.jfr").out;
    assert_contains(out, "cover 88.0% of the 250 ms");
    assert_contains(out, "  dropped                      40    2.0%\n"
                         "    queue full                 30    1.5%  The writer fell behind\n"
                         "    write                      10    0.5%");
    assert_null(strstr(out, "peak"));
    assert_contains(report("report a.jfr --health").out, "3.00 MB    peak");
}

static int free_draft(void **state) {
    (void)state;
    draft_free(&draft);
    return 0;
}

#define CASE(name) cmocka_unit_test_teardown(name, free_draft)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(stacks_run_from_root_to_leaf_in_samples_of_the_smallest_interval),
        CASE(each_view_keeps_its_own_samples_and_its_own_interval),
        CASE(root_frames_come_in_the_order_given),
        CASE(rounding_keeps_the_total_of_each_branch),
        CASE(chunks_and_files_merge_although_their_ids_clash),
        CASE(a_chunk_that_an_earlier_file_had_counts_once_with_a_warning),
        CASE(different_chunks_of_one_jvm_all_count_with_a_warning_if_their_times_overlap),
        CASE(a_truncated_stack_gets_exactly_one_root_marker),
        CASE(hostile_names_stay_text_on_one_line),
        CASE(an_empty_view_names_the_option_that_records_it),
        CASE(the_report_gives_totals_methods_threads_and_tags),
        CASE(a_split_report_has_methods_for_each_group),
        CASE(a_recursive_method_counts_once_in_its_total),
        CASE(health_adds_up_groups_by_prefix_and_gives_coverage),
    };
    return cmocka_run_group_tests(tests, tool_enter_folder, tool_leave_folder);
}
