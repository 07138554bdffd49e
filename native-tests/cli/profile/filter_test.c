/* The flags that select samples by thread, tag, trace, frame and time, and that name and order
 * their frames. */
#include "native-tests/cli/recording.h"
#include "native-tests/cli/tool.h"

#include <stdlib.h>
#include <time.h>

static struct draft draft;

/* From 22:13:20 UTC: A.a at 0.5 s, B.b at 1.5 s, and a wait of 400 ms between 1 s and 1.8 s. */
static int set_up(void **state) {
    (void)state;
    setenv("TZ", "CET-1CEST", true);
    tzset();
    draft.wait_interval = 10 * MS;
    draft_chunk(&draft, 7, 10 * MS, 10 * MS);
    uint64_t main = draft_thread(&draft, "main", 11), pool = draft_thread(&draft, "pool-1", 12);
    draft.ticks = 500 * MS;
    draft_sample(&draft, main, draft_stack(&draft, "p/R.r@3|p/A.a(I[Ljava/lang/String;)V@5", false),
                 10 * MS, VM_C2);
    draft_sample(&draft, main, draft_stack(&draft, "p/R.r@4|p/A.a(Ljava/util/List;[[J)I@9", false),
                 10 * MS, VM_C2);
    draft.ticks = 1500 * MS;
    draft.mounted = draft_virtual_thread(&draft, "order-1", 50);
    draft_sample(&draft, pool, draft_stack(&draft, "[truncated]|p/B.b|z.so:f", true), 30 * MS,
                 VM_NATIVE);
    draft.ticks = 1000 * MS;
    draft.mounted = 0;
    draft_blocked(&draft, main, draft_stack(&draft, "p/R.r|p/W.w", false), 400 * MS, STATE_PARKED);
    draft_flush(&draft);
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    draft_free(&draft);
    return 0;
}

#define A "p.R.r;p.A.a 2\n"
#define B "[truncated];p.B.b;f 3\n"

static const char *collapse(const char *flags) { return tool_collapse(&draft.file, flags).out; }

static void assert_refused(const char *flags, int status, const char *part) {
    struct outcome result = tool_collapse(&draft.file, flags);
    assert_int_equal(result.status, status);
    assert_contains(result.err, part);
}

TEST(a_thread_is_chosen_by_name_id_or_the_virtual_thread_that_it_carries) {
    assert_string_equal(collapse("--thread main"), A);
    assert_string_equal(collapse("--thread pool-*"), B);
    assert_string_equal(collapse("--thread 12"), B);
    assert_string_equal(collapse("--thread order-?"), B);
    assert_string_equal(collapse("--thread main+pool-*"), A B);
    assert_string_equal(collapse("--thread main --thread 12"), A B);
}

TEST(any_frame_includes_or_excludes_its_stack_and_exclusion_wins) {
    assert_string_equal(collapse("--include p.R.*"), A);
    assert_string_equal(collapse("--include p/B.b"), B);
    assert_string_equal(collapse("--include f --include *.a"), A B);
    assert_string_equal(collapse("--exclude [truncated]"), A);
    assert_string_equal(collapse("--include p.* --exclude f"), A);
    assert_int_equal(collapsed_total(collapse("--include p.A.a --lines")), 2);
}

TEST(a_glob_needs_no_parameters_where_names_have_them) {
    assert_int_equal(collapsed_total(collapse("--signatures --include p.A.a")), 2);
    assert_int_equal(collapsed_total(collapse("--signatures --exclude *.a")), 3);
    assert_int_equal(collapsed_total(collapse("--signatures --include p.A.a(int*")), 1);
    assert_int_equal(tool_run("convert a.jfr -o b.jfr --portable --exclude p.A.a").status, 0);
    assert_string_equal(tool_run("convert b.jfr --format collapsed -o -").out, B);
}

TEST(a_filter_that_leaves_nothing_is_named_with_its_remedy) {
    assert_refused("--include B", 0,
                   "no samples that match --include B; a glob must match the whole name");
    assert_refused("--from +1.9s", 0, "the recordings last from 2023-11-14 23:13:20.000 CET to");
    assert_refused("--view alloc", 0, "the alloc view has no samples; record them with ");
    assert_contains(tool_run("report a.jfr --thread main").out, "Selected     --thread main\n");
}

TEST(every_way_to_write_a_time_gives_the_same_samples) {
    static const char *const moments[] = {"+1s",
                                          "-1s",
                                          "+1000MS",
                                          "23:13:21",
                                          "23:13:21.000",
                                          "23:13:20,6",
                                          "2023-11-14T22:13:21Z",
                                          "2023-11-14t22:13:21z",
                                          "2023-11-14T23:13:21",
                                          "2023-11-14T17:13:21-05:00",
                                          "2023-11-15T03:43:21.25+0530",
                                          "2023-11-14T23:13:21CET"};
    for (size_t i = 0; i < COUNT_OF(moments); i++) {
        char flag[64];
        snprintf(flag, sizeof flag, "--from %s", moments[i]);
        assert_string_equal(collapse(flag), B);
        snprintf(flag, sizeof flag, "--to=%s", moments[i]);
        assert_string_equal(collapse(flag), A);
    }
    assert_string_equal(collapse("--from 2023-11-14 --to 23:14"), A B);
}

TEST(a_range_takes_its_part_of_a_wait_and_of_the_recorded_time) {
    assert_string_equal(collapse("--view wait --unit ns --from +1.2s --to +1.4s"),
                        "p.R.r;p.W.w 100000000\n");
    assert_contains(tool_run("report a.jfr --from +0.25s --to -0.5s").out,
                    "1.25 s from 2023-11-14 23:13:20 CET");
    /* A sample on the boundary is on one side of it. */
    assert_string_equal(collapse("--to +1.5s"), A);
    assert_string_equal(collapse("--from +1.5s"), B);
}

TEST(an_unclear_time_is_refused_with_its_cause) {
    assert_refused("--from 30s", 2, "is ambiguous; use +30s from the start or -30s from the end");
    assert_refused("--from +30", 2, "ambiguous without a unit");
    assert_refused("--from noon", 2, "not a time; use 2026-01-31T14:03:20");
    assert_refused("--from 2023-02-30", 2, "no such date");
    assert_refused("--from 2023-11-14T10:00PST", 2, "its zone is neither");
    assert_refused("--from -1s --to +0.5s", 1, "is not before --to +0.5s");
    draft_set_header(&draft, HEADER_DURATION, MS * 1000 * 3600 * 30);
    assert_refused("--from 23:30", 1, "on several days; add the date");
    assert_refused("--from 08:00", 0, "--from 2023-11-15 08:00:00.000 CET");
}

TEST(lines_and_signatures_tell_frames_apart) {
    assert_string_equal(collapse("--thread main --lines"),
                        "p.R.r:3;p.A.a:5 1\np.R.r:4;p.A.a:9 1\n");
    assert_string_equal(collapse("--thread main --signatures"),
                        "p.R.r();p.A.a(int, String[]) 1\n"
                        "p.R.r();p.A.a(java.util.List, long[][]) 1\n");
    assert_string_equal(collapse("--thread 12 --lines --signatures"),
                        "[truncated];p.B.b():7;f 3\n");
}

TEST(reversed_stacks_start_from_the_leaf_below_any_root_frames) {
    assert_string_equal(collapse("--reverse --by vm"),
                        "[vm=c2];p.A.a;p.R.r 2\n[vm=native];f;p.B.b;[truncated] 3\n");
    assert_contains(tool_run("report a.jfr --reverse").out, "    30.0 ms   60.0%  f\n"
                                                            "    30.0 ms   60.0%    p.B.b\n"
                                                            "    30.0 ms   60.0%      [truncated]\n"
                                                            "    20.0 ms   40.0%  p.A.a\n"
                                                            "    20.0 ms   40.0%    p.R.r\n");
}

TEST(a_unit_must_suit_the_view) {
    assert_refused("--unit bytes", 2,
                   "--unit bytes: is not a unit of the cpu view; use ns or samples");
    assert_refused("--unit ns --view alloc", 2, "use bytes or samples");
}

static void record_tagged(void) {
    draft_free(&draft);
    draft_tagged_shop(&draft, 1);
    file_save("a.jfr", draft.file.data, draft.file.size);
}

#define PAY "a.Shop.run;a.Shop.pay 400\n"
#define QUERY "a.Db.query 200\n"

TEST(samples_are_split_and_chosen_by_their_tags_and_traces) {
    record_tagged();
    assert_string_equal(collapse("--by tag"), "[no tag];a.Shop.run;a.Shop.tidy 300\n"
                                              "[tag=checkout];" PAY "[tag=query];" QUERY
                                              "[tag=search];a.Shop.run;a.Shop.search 300\n");
    assert_string_equal(collapse("--tag check* --tag query"), PAY QUERY);
    assert_int_equal(collapsed_total(collapse("--tag *")), 900);
    assert_string_equal(collapse("--trace " SHOP_TRACE), PAY QUERY);
    assert_string_equal(collapse("--trace AF7651916CD43DD8448EB211C80319C --thread db"), QUERY);
    assert_refused("--tag pay", 0, "that match --tag pay; --by tag shows those that there are");
    assert_refused("--trace xyz", 2, "--trace xyz: ");
}

TEST(a_slow_scope_takes_its_threads_samples_and_its_traces_meanwhile) {
    assert_refused("--slower-than 1s", 0, "record slow scopes with the agent's option slow=");
    record_tagged();
    assert_string_equal(collapse("--slower-than 1s"), PAY "a.Db.query 100\n");
    assert_string_equal(collapse("--slower-than 600ms --tag search"),
                        "a.Shop.run;a.Shop.search 60\n");
    assert_string_equal(collapse("--slower-than 601ms --tag search"), "");
    assert_refused("--slower-than 100ms", 0, "had slow=500ms, and so lacks shorter scopes");
}

TEST(the_report_lists_tags_slow_scopes_and_pauses_that_pass_the_filters) {
    record_tagged();
    const char *out = tool_run("report a.jfr").out;
    assert_contains(out, "  GC pauses    150 ms in 2, the longest 120 ms\n");
    assert_contains(out, "Tags\n     4.00 s   33.3%  #######               checkout\n");
    assert_contains(out, "     3.00 s   25.0%  #####                 (no tag)\n");
    assert_contains(out, "Slow scopes\n"
                         "     4.00 s  2023-11-14 23:13:20.000 CET  checkout on main, trace\n"
                         "             " SHOP_TRACE "\n"
                         "     600 ms  2023-11-14 23:13:24.000 CET  search on main\n");
    out = tool_run("report a.jfr --from +4s --to +8s").out;
    assert_null(strstr(out, "checkout"));
    assert_null(strstr(out, "GC pauses"));
    assert_null(strstr(tool_run("report a.jfr --thread db").out, "Slow scopes"));
}

/* Adds a scope on the thread, from and to those milliseconds. */
static void add_scope(uint64_t thread, const char *tag, const char *trace, uint64_t from,
                      uint64_t to) {
    draft.context = draft_context(&draft, tag, trace, trace ? "00f067aa0ba902b7" : NULL);
    draft.ticks = from * MS;
    draft_scope(&draft, thread, (to - from) * MS);
}

TEST(a_tag_and_a_span_that_are_entered_together_are_one_slow_scope) {
    draft_free(&draft);
    draft_chunk(&draft, 7, 10 * MS, 10 * MS);
    uint64_t main = draft_thread(&draft, "main", 11), db = draft_thread(&draft, "db", 12);
    add_scope(main, "tag-first", SHOP_TRACE, 1, 899);
    add_scope(db, "span-first", SHOP_TRACE, 1, 799);
    add_scope(main, "tag-first", NULL, 0, 900);
    add_scope(db, NULL, SHOP_TRACE, 0, 800);
    add_scope(main, "inner", NULL, 1001, 1699);
    add_scope(main, "outer", NULL, 1000, 1700);
    add_scope(db, "batch", SHOP_TRACE, 1000, 1200);
    add_scope(db, "batch", NULL, 1000, 1600);
    draft_flush(&draft);
    file_save("a.jfr", draft.file.data, draft.file.size);
    assert_contains(tool_run("report a.jfr").out,
                    "Slow scopes\n"
                    "     900 ms  2023-11-14 23:13:20.000 CET  tag-first on main, trace\n"
                    "             " SHOP_TRACE "\n"
                    "     800 ms  2023-11-14 23:13:20.000 CET  span-first on db, trace\n"
                    "             " SHOP_TRACE "\n"
                    "     700 ms  2023-11-14 23:13:21.000 CET  outer on main\n"
                    "     698 ms  2023-11-14 23:13:21.001 CET  inner on main\n"
                    "     600 ms  2023-11-14 23:13:21.000 CET  batch on db\n"
                    "     200 ms  2023-11-14 23:13:21.000 CET  batch on db, trace\n"
                    "             " SHOP_TRACE "\n");
}

TEST(a_slow_scope_is_listed_with_its_virtual_thread_and_not_the_carrier) {
    draft_free(&draft);
    draft_chunk(&draft, 7, 10 * MS, 10 * MS);
    uint64_t carrier = draft_thread(&draft, "carrier", 11);
    draft.mounted = draft_virtual_thread(&draft, "order-1", 50);
    add_scope(carrier, "pay", NULL, 0, 900);
    draft.mounted = draft_virtual_thread(&draft, "", 51);
    add_scope(carrier, "ship", NULL, 1000, 1800);
    draft_flush(&draft);
    file_save("a.jfr", draft.file.data, draft.file.size);
    const char *out = tool_run("report a.jfr").out;
    assert_contains(out, "pay on order-1\n");
    assert_contains(out, "ship on virtual #51\n");
}

TEST(a_recordings_counters_have_their_last_values) {
    record_tagged();
    assert_string_equal(tool_run("counters a.jfr").out, "name         kind      unit    value\n"
                                                        "shop.mode    variable  string  closed\n"
                                                        "shop.orders  counter   events  500\n"
                                                        "shop.queue   variable  none    -2\n");
}

TEST(a_filtered_copy_has_only_the_scopes_pauses_and_counters_that_pass) {
    record_tagged();
    tool_run("convert a.jfr -o b.jfr --tag search --from +3s --to +4.5s");
    const char *out = tool_run("report b.jfr").out;
    assert_contains(out, "search on main\n");
    assert_null(strstr(out, "checkout"));
    assert_null(strstr(out, "GC pauses"));
    assert_contains(tool_run("counters b.jfr shop.orders").out, " 400\n");

    tool_run("convert a.jfr -o b.jfr --slower-than 1s");
    assert_string_equal(tool_run("convert b.jfr --slower-than 1s --format collapsed -o -").out,
                        PAY "a.Db.query 100\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        fresh_test(a_thread_is_chosen_by_name_id_or_the_virtual_thread_that_it_carries),
        fresh_test(any_frame_includes_or_excludes_its_stack_and_exclusion_wins),
        fresh_test(a_glob_needs_no_parameters_where_names_have_them),
        fresh_test(a_filter_that_leaves_nothing_is_named_with_its_remedy),
        fresh_test(every_way_to_write_a_time_gives_the_same_samples),
        fresh_test(a_range_takes_its_part_of_a_wait_and_of_the_recorded_time),
        fresh_test(an_unclear_time_is_refused_with_its_cause),
        fresh_test(lines_and_signatures_tell_frames_apart),
        fresh_test(reversed_stacks_start_from_the_leaf_below_any_root_frames),
        fresh_test(a_unit_must_suit_the_view),
        fresh_test(samples_are_split_and_chosen_by_their_tags_and_traces),
        fresh_test(a_slow_scope_takes_its_threads_samples_and_its_traces_meanwhile),
        fresh_test(the_report_lists_tags_slow_scopes_and_pauses_that_pass_the_filters),
        fresh_test(a_tag_and_a_span_that_are_entered_together_are_one_slow_scope),
        fresh_test(a_slow_scope_is_listed_with_its_virtual_thread_and_not_the_carrier),
        fresh_test(a_recordings_counters_have_their_last_values),
        fresh_test(a_filtered_copy_has_only_the_scopes_pauses_and_counters_that_pass),
    };
    return cmocka_run_group_tests(tests, tool_enter_folder, tool_leave_folder);
}
