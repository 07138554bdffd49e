/* Samples of virtual threads, and of very many of them. */
#include "native-tests/cli/recording.h"
#include "native-tests/cli/tool.h"

#include "cli/jfr/read.h"
#include "cli/profile/virtual_threads.h"

static struct draft draft;

static const char *collapse(const char *flags) { return tool_collapse(&draft.file, flags).out; }

static const char *report(const char *flags) {
    char arguments[128];
    snprintf(arguments, sizeof arguments, "report a.jfr %s", flags);
    file_save("a.jfr", draft.file.data, draft.file.size);
    return tool_run(arguments).out;
}

static uint64_t carrier, stack;

static void begin_chunk(void) {
    draft_chunk(&draft, 7, 10 * MS, 10 * MS);
    carrier = draft_thread(&draft, "carrier", 11);
    stack = draft_stack(&draft, "A.a", false);
}

static void run_virtual(const char *name, uint64_t id, uint64_t weight) {
    draft.mounted = draft_virtual_thread(&draft, name, id);
    draft_sample(&draft, carrier, stack, weight, VM_C2);
    draft.mounted = 0;
}

/* Records virtual threads whose names all differ in letters, so that each is a group of its own. */
static void record_unrelated(int count) {
    begin_chunk();
    for (int i = 0; i < count; i++)
        run_virtual(
            (char[]){(char)('a' + i % 26), (char)('a' + i / 26 % 26), (char)('a' + i / 676), '\0'},
            100 + i, MS);
    draft_flush(&draft);
}

TEST(by_thread_gives_the_carrier_and_then_the_virtual_thread) {
    begin_chunk();
    draft_sample(&draft, carrier, stack, 10 * MS, VM_C2);
    run_virtual("", 30, 20 * MS);
    run_virtual("a;b\n", 31, 30 * MS);
    draft.mounted = draft_virtual_thread(&draft, "pinned", 32);
    draft_blocked(&draft, carrier, stack, 40 * MS, STATE_IN_NATIVE);
    draft_flush(&draft);
    begin_chunk();
    run_virtual("", 30, 50 * MS);
    draft_flush(&draft);
    assert_string_equal(
        collapse("--view wall --by thread,state"),
        "[carrier tid=11];[state=running];A.a 1\n"
        "[carrier tid=11];[virtual a:b? id=31];[state=running];A.a 3\n"
        "[carrier tid=11];[virtual id=30];[state=running];A.a 7\n"
        "[carrier tid=11];[virtual pinned id=32];[state=blocked in native];A.a 4\n");
    assert_string_equal(collapse("--view wall"), "A.a 15\n");
}

TEST(the_report_adds_up_virtual_threads_whose_names_differ_only_in_numbers) {
    begin_chunk();
    for (int i = 0; i < 10000; i++) {
        char name[32];
        snprintf(name, sizeof name, "thread%d", i);
        run_virtual(i % 5 < 2 ? name : "", 100 + i, MS / 20);
    }
    run_virtual("feed-3fa85f64-b3fc", 31, 75 * MS);
    run_virtual("feed-c963f66a-5717", 32, 75 * MS);
    run_virtual("loner-7", 33, 50 * MS);
    run_virtual("loner-7", 33, 50 * MS);
    draft_sample(&draft, carrier, stack, 250 * MS, VM_C2);
    draft_flush(&draft);
    const char *tables = "Threads, by pool\n"
                         "               time  threads    busy  pool\n"
                         "     1.00 s  100.0%        1       -  carrier tid=11\n"
                         "\n"
                         "Virtual threads, by name\n"
                         "     300 ms   30.0%  ######                (unnamed)\n"
                         "     200 ms   20.0%  ####                  thread*\n"
                         "     150 ms   15.0%  ###                   feed-*-*\n"
                         "     100 ms   10.0%  ##                    loner-7 id=33\n\n";
    assert_contains(report(""), tables);
    assert_contains(report("--threads"), tables);
}

TEST(names_past_the_limit_share_a_row_and_known_ones_keep_theirs) {
    record_unrelated(VIRTUAL_GROUP_LIMIT + 500);
    run_virtual("aaa", 5, 99 * MS);
    draft_flush(&draft);
    assert_contains(report("--top 2"), "     500 ms   31.3%  ######                (other names)\n"
                                       "     100 ms    6.3%  #                     aaa\n"
                                       "  and 999 more names\n");
}

TEST(a_profile_does_not_grow_with_virtual_threads_unless_it_is_split_by_them) {
    record_unrelated(10000);
    file_save("a.jfr", draft.file.data, draft.file.size);
    struct profile profile = {.selection.view = views};
    struct error warning, err;
    FILE *file = fopen("a.jfr", "r");
    assert_true(read_recording(&profile, fileno(file), NULL, &warning, &err));
    fclose(file);
    assert_int_equal(profile.own_events, 10000);
    assert_int_equal(profile.rows.keys.count, 1);
    assert_int_equal(profile.threads.keys.count, 1);
    assert_in_range(profile.names.count, 1, 2 * VIRTUAL_GROUP_LIMIT);
    profile_free(&profile);
}

static int free_draft(void **state) {
    (void)state;
    draft_free(&draft);
    return 0;
}

#define CASE(name) cmocka_unit_test_teardown(name, free_draft)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(by_thread_gives_the_carrier_and_then_the_virtual_thread),
        CASE(the_report_adds_up_virtual_threads_whose_names_differ_only_in_numbers),
        CASE(names_past_the_limit_share_a_row_and_known_ones_keep_theirs),
        CASE(a_profile_does_not_grow_with_virtual_threads_unless_it_is_split_by_them),
    };
    return cmocka_run_group_tests(tests, tool_enter_folder, tool_leave_folder);
}
