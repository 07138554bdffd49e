/* Reading gzipped recordings, and writing filtered, repaired and portable ones. */
#include "native-tests/cli/recording.h"
#include "native-tests/cli/tool.h"

#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

static struct draft draft;
static struct buffer loaded;

/* Two JVMs with 200 samples each of 5, 10 and 15 ms, and some waits. */
static int set_up(void **state) {
    (void)state;
    draft.wait_interval = 20 * MS;
    for (uint64_t pid = 7; pid <= 8; pid++) {
        draft_chunk(&draft, pid, 10 * MS, 10 * MS);
        uint64_t main = draft_thread(&draft, "main", 11),
                 other = draft_thread(&draft, "private", 12);
        uint64_t open = draft_stack(&draft, "p/R.r|p/A.open|z.so:f", false),
                 secret = draft_stack(&draft, "[truncated]|p/B.secret", true);
        for (uint64_t i = 0; i < 200; i++) {
            draft.ticks = 10 * i * MS;
            draft_sample(&draft, i % 2 ? main : other, i % 2 ? open : secret, (5 + i % 3 * 5) * MS,
                         i % 2 ? VM_NATIVE : VM_C1);
            if (i % 50 == 0) {
                draft_blocked(&draft, main, open, 100 * MS,
                              i ? STATE_PARKED : STATE_WAITING_FOR_CPU);
                draft_flush(&draft);
            }
        }
        draft_health(&draft, (uint64_t[HEALTH_FIELD_COUNT]){[HEALTH_sampledTime] = 1995 * MS,
                                                            [HEALTH_blockedTime] = 400 * MS,
                                                            [HEALTH_processTime] = 2100 * MS});
        draft_flush(&draft);
    }
    file_save("a.jfr", draft.file.data, draft.file.size);
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    draft_free(&draft);
    buffer_free(&loaded);
    return 0;
}

static struct outcome run(const char *format, const char *path, const char *flags) {
    char line[256];
    snprintf(line, sizeof line, format, path, flags);
    return tool_run(line);
}

static struct outcome collapse(const char *path, const char *flags) {
    return run(
        "convert %s --view wall --by jvm,thread,state,vm --unit ns --format collapsed -o - %s",
        path, flags);
}

/* Frames are numbered as they are met, so the order of lines can differ. */
static void assert_same_samples(const char *path, const char *flags, const char *copy) {
    char *expected = strdup(collapse(path, flags).out);
    struct outcome result = collapse(copy, "");
    assert_null(strstr(result.err, "damaged"));
    assert_int_equal(strlen(result.out), strlen(expected));
    for (char *line = strtok(expected, "\n"); line; line = strtok(NULL, "\n"))
        assert_contains(result.out, line);
    free(expected);
}

static bool file_holds(const char *path, const char *text) {
    file_load(path, &loaded);
    return memmem(loaded.data, loaded.size, text, strlen(text)) != NULL;
}

static void save_gzipped(const char *path) {
    gzFile file = gzopen(path, "w1");
    gzwrite(file, draft.file.data, (unsigned)draft.file.size);
    assert_int_equal(gzclose(file), Z_OK);
}

TEST(a_gzipped_recording_reads_as_the_plain_one_whatever_its_name) {
    save_gzipped("b.jfr");
    assert_same_samples("a.jfr", "", "b.jfr");
    assert_int_equal(collapsed_total(collapse("b.jfr", "--from -1s --state running").out),
                     collapsed_total(collapse("a.jfr", "--from -1s --state running").out));
}

TEST(gzip_that_is_cut_short_gives_what_came_before_and_says_so) {
    save_gzipped("b.gz");
    file_load("b.gz", &loaded);
    file_save("b.gz", loaded.data, loaded.size - 200);
    struct outcome result = collapse("b.gz", "--jvm 7 --state running");
    assert_contains(result.err, "b.gz: its gzip data is cut short after ");
    assert_int_equal(collapsed_total(result.out), 1995 * MS);
    file_save("b.gz", loaded.data, 12);
    assert_int_equal(collapse("b.gz", "").status, 1);
}

TEST(a_filtered_copy_holds_what_the_filter_shows_of_the_original) {
    static const char *const filters[] = {
        "", "--jvm 8", "--thread main", "--exclude f", "--state blocked", "--from +0.5s --to +1s"};
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        assert_int_equal(run("convert %s -o b.jfr %s", "a.jfr", filters[i]).status, 0);
        assert_same_samples("a.jfr", filters[i], "b.jfr");
    }
    assert_contains(tool_run("report b.jfr").out, "Recorded     500 ms");
    tool_run("convert a.jfr -o b.jfr --view wait");
    assert_same_samples("a.jfr", "--state blocked", "b.jfr");
}

TEST(a_filtered_copy_says_so_and_claims_no_coverage) {
    tool_run("convert a.jfr -o b.jfr --jvm 7");
    const char *out = tool_run("report b.jfr").out;
    assert_contains(out, "cover 95.0%");
    assert_null(strstr(out, "Partial"));
    assert_null(strstr(tool_run("report a.jfr --from +1s --thread main").out, "Partial"));

    tool_run("convert a.jfr -o b.jfr --jvm 7 --from +1.9s");
    out = tool_run("report b.jfr").out;
    assert_contains(out, "Partial      filtered or damaged: holds 100 ms of the 2.40 s that were");
    assert_null(strstr(out, "Coverage"));
}

TEST(what_a_filter_leaves_out_is_not_named_in_the_copy) {
    tool_run("convert a.jfr -o b.jfr --thread main");
    assert_true(file_holds("b.jfr", "open"));
    assert_false(file_holds("b.jfr", "secret") || file_holds("b.jfr", "private"));
}

TEST(a_copy_of_nothing_is_refused_and_leaves_no_file) {
    struct outcome result = tool_run("convert a.jfr -o none.jfr --from +1h");
    assert_int_equal(result.status, 1);
    assert_contains(result.err, "nothing is selected");
    assert_int_not_equal(access("none.jfr", F_OK), 0);
}

TEST(a_repaired_copy_has_no_damage_and_all_the_stacks_that_could_be_read) {
    uint64_t seed = 5;
    for (int round = 0; round < 150; round++) {
        buffer_clear(&loaded);
        buffer_append(&loaded, draft.file.data, draft.file.size);
        size_t at = draft.chunk + CHUNK_HEADER_SIZE +
                    next_random(&seed) % (loaded.size - draft.chunk - CHUNK_HEADER_SIZE - 8);
        if (round % 2)
            loaded.size = at;
        else
            memset(loaded.data + at, 0, 8);
        file_save("broken.jfr", loaded.data, loaded.size);
        assert_int_equal(tool_run("convert broken.jfr -o b.jfr").status, 0);
        assert_same_samples("broken.jfr", "", "b.jfr");
    }
}

/* Each pool entry of the stack is lost in turn, by changing its id. */
TEST(a_repaired_stack_keeps_the_names_that_it_has_left) {
    static const struct {
        enum jfr_type type;
        uint8_t id;
        const char *stack;
    } losses[] = {{JFR_SYMBOL, 1, "p.R.r();p.A.a 1\n"},
                  {JFR_SYMBOL, 2, "p.R.r();a 1\n"},
                  {JFR_SYMBOL, 3, "p.R.r();[unknown method] 1\n"},
                  {JFR_CLASS, 4, "p.R.r();a 1\n"},
                  {JFR_METHOD, 5, "p.R.r();[unknown method] 1\n"}};
    for (size_t i = 0; i < COUNT_OF(losses); i++) {
        draft_free(&draft);
        draft_chunk(&draft, 7, 10 * MS, 10 * MS);
        draft_sample(&draft, 0, draft_stack(&draft, "p/R.r|p/A.a(I)V", false), 10 * MS, VM_C2);
        uint8_t *entry = memmem(draft.pools.data, draft.pools.size,
                                (uint8_t[]){losses[i].type, 1, losses[i].id}, 3);
        entry[2] = 99;
        draft_flush(&draft);
        buffer_append_text(&draft.file, "stray bytes");
        assert_string_equal(tool_collapse(&draft.file, "--signatures").out, losses[i].stack);
        tool_run("convert a.jfr -o b.jfr");
        struct outcome result = tool_run("convert b.jfr --signatures --format collapsed -o -");
        assert_string_equal(result.out, losses[i].stack);
        assert_string_equal(result.err, "");
    }
}

TEST(a_portable_copy_has_even_weights_and_each_threads_time_to_within_one) {
    assert_int_equal(tool_run("convert a.jfr -o b.jfr --portable --view wall --jvm 7").status, 0);
    assert_string_equal(collapse("b.jfr", "--thread private").out,
                        "[jvm=Main pid=7];[private "
                        "tid=12];[state=running];[vm=c1];[truncated];p.B.secret 1000000000\n");
    assert_contains(collapse("b.jfr", "").out,
                    "[state=parked];[vm=native];p.R.r;p.A.open;f 300000000\n");
    assert_contains(collapse("b.jfr", "").out, ";f;[waiting for CPU] 100000000\n");
    assert_contains(tool_run("report b.jfr").out, "2.00 s in 200 samples");
    assert_string_equal(tool_run("report b.jfr").err, "");
    assert_false(file_holds("b.jfr", "C1 compiled") || file_holds("b.jfr", "C++"));
}

TEST(a_portable_copy_of_thousands_of_idle_threads_stays_small_and_keeps_the_totals) {
    draft_free(&draft);
    draft = (struct draft){.wait_interval = 10 * MS};
    draft_chunk(&draft, 7, 10 * MS, 10 * MS);
    uint64_t thread = draft_thread(&draft, "main", 11);
    draft_wait(&draft, thread, draft_stack(&draft, "p/A.idle", false), 99000000 * MS, 5000 * MS,
               STATE_SLEEPING);
    draft_wait(&draft, thread, draft_stack(&draft, "p/A.work", false), 820000 * MS, 5000 * MS,
               STATE_SLEEPING);
    draft_flush(&draft);
    file_save("c.jfr", draft.file.data, draft.file.size);

    assert_contains(tool_run("convert c.jfr -o b.jfr --portable --view wall").err,
                    "each event stands for 400 ms");

    file_load("b.jfr", &loaded);
    assert_in_range(loaded.size, 1, 8 << 20);
    assert_contains(collapse("b.jfr", "").out, "p.A.work 820000000000\n");
    assert_string_equal(
        tool_run("convert c.jfr -o b.jfr --portable --view wall --exclude p.A.idle").err, "");
}

TEST(portable_is_refused_where_it_means_nothing) {
    assert_contains(tool_run("convert a.jfr -o b.html --portable").err, "add -o FILE.jfr");
    assert_contains(tool_run("convert a.jfr -o b.jfr --portable --view alloc").err,
                    "the alloc view is not");
}

TEST(gzip_that_unpacks_past_the_limit_is_refused) {
    save_gzipped("b.gz");
    gzFile file = gzopen("zeros.gz", "w9");
    static const char zeros[1 << 22];
    gzwrite(file, zeros, sizeof zeros);
    gzclose(file);
    struct buffer member = {0};
    file_load("zeros.gz", &member);
    file_load("b.gz", &loaded);
    for (int i = 0; i < 10000; i++)
        buffer_append(&loaded, member.data, member.size);
    buffer_free(&member);
    file_save("b.gz", loaded.data, loaded.size);
    assert_contains(collapse("b.gz", "").err, "over the limit of 200 times its size");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        fresh_test(a_gzipped_recording_reads_as_the_plain_one_whatever_its_name),
        fresh_test(gzip_that_is_cut_short_gives_what_came_before_and_says_so),
        fresh_test(a_filtered_copy_holds_what_the_filter_shows_of_the_original),
        fresh_test(a_filtered_copy_says_so_and_claims_no_coverage),
        fresh_test(what_a_filter_leaves_out_is_not_named_in_the_copy),
        fresh_test(a_copy_of_nothing_is_refused_and_leaves_no_file),
        fresh_test(a_repaired_copy_has_no_damage_and_all_the_stacks_that_could_be_read),
        fresh_test(a_repaired_stack_keeps_the_names_that_it_has_left),
        fresh_test(a_portable_copy_has_even_weights_and_each_threads_time_to_within_one),
        fresh_test(a_portable_copy_of_thousands_of_idle_threads_stays_small_and_keeps_the_totals),
        fresh_test(portable_is_refused_where_it_means_nothing),
        fresh_test(gzip_that_unpacks_past_the_limit_is_refused),
    };
    return cmocka_run_group_tests(tests, tool_enter_folder, tool_leave_folder);
}
