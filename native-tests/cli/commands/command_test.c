/* Command lines, exit statuses, and the files that a conversion touches. */
#include "native-tests/cli/recording.h"
#include "native-tests/cli/tool.h"

#include "cli/base/output.h"
#include "common/version.h"
#include <glob.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static struct draft draft;

static void save_recording(void) {
    draft_chunk(&draft, 1, 10 * MS, 10 * MS);
    draft_sample(&draft, 0, draft_stack(&draft, "A.a|B.b", false), 20 * MS, VM_C2);
    draft_flush(&draft);
    file_save("a.jfr", draft.file.data, draft.file.size);
}

static void assert_refused(const char *arguments, int status, const char *part) {
    struct outcome result = tool_run(arguments);
    assert_contains(result.err, part);
    assert_string_equal(strchr(result.err, '\n'), "\n");
    assert_string_equal(result.out, "");
    assert_int_equal(result.status, status);
}

static void assert_file(const char *path, const char *text) {
    struct buffer bytes = {0};
    assert_string_equal(file_load(path, &bytes), text);
    buffer_free(&bytes);
}

static void assert_no_draft_is_left(void) {
    glob_t found;
    assert_int_equal(glob(".sampler-*", 0, NULL, &found), GLOB_NOMATCH);
}

TEST(help_lists_the_commands_their_flags_and_the_agents_options) {
    struct outcome result = tool_run("--help");
    assert_int_equal(result.status, 0);
    assert_contains(result.out, "  convert ");
    assert_contains(result.out, "  onerror ");
    assert_contains(tool_run("convert --help").out, "--format FORMAT");
    result = tool_run("help report");
    assert_contains(result.out, "--view VIEW");
    assert_null(strstr(result.out, "--format"));
    char version[64];
    snprintf(version, sizeof version, "sampler %s\n", version_string);
    assert_string_equal(tool_run("--version").out, version);
}

TEST(a_typo_gets_the_nearest_name_and_status_2) {
    assert_refused("reprot a.jfr", 2, "reprot: no such command; did you mean report?");
    assert_refused("--verison", 2, "did you mean --version?");
    assert_refused("report a.jfr --veiw=cpu", 2, "--veiw: no such flag; did you mean --view?");
    assert_refused("report a.jfr --threadz", 2, "did you mean --thread");
    assert_refused("report a.jfr --view nativ", 2, "did you mean native?");
    assert_refused("report a.jfr --by jvm,threads", 2, "did you mean thread?");
    assert_refused("report a.jfr --state asleep", 2, "use running or blocked");
    assert_refused("report a.jfr --unit furlongs", 2, "use ns, bytes or samples");
}

TEST(bad_usage_says_what_to_type_and_has_status_2) {
    assert_int_equal(tool_run("").status, 2);
    assert_refused("report", 2, "sampler report FILE...");
    assert_refused("report a.jfr -x", 2, "-x: no such flag");
    assert_refused("report a.jfr --view", 2, "--view: needs a value");
    assert_refused("report a.jfr --threads=2", 2, "takes no value");
    assert_refused("report a.jfr --top 0", 2, "--top 0");
    assert_refused("convert a.jfr", 2, "add -o");
    assert_refused("convert a.jfr -o -", 2, "add --format collapsed");
    assert_refused("convert a.jfr -o a.bmp", 2, ".collapsed");
    assert_refused("convert a.jfr -o b.jfr --by vm", 2, "--by: a .jfr keeps every sample");
}

/* No process has the pid 0. */
TEST(bad_usage_is_refused_before_a_jvm_is_looked_for) {
    assert_refused("record", 2, "sampler ps");
    assert_refused("record 0 -d 1.5", 2, "--duration 1.5:");
    assert_refused("record 0 intervall=1ms", 2, "interval");
    assert_refused("record 0 file=a.jfr", 2, "name the output with -o");
    assert_refused("top 0 ring=on", 2, "use sampler start");
    assert_refused("set 0", 2, "no option to change");
    assert_refused("set 0 depth=5", 2, "depth: cannot change");
    assert_refused("dump 0 --last 0", 2, "must be more than 0");
    assert_refused("stop 0 now", 2, "now: is one word too many");
    assert_refused("run java Main", 2, "needs -- and then a command");
    assert_refused("status 0", 1, "0: no such process");
    assert_refused("status 99999999999", 1, "is not one pid");
}

TEST(another_tools_words_get_our_equivalent) {
    assert_refused("-d 30 -j 64 0", 2, "-j: is async-profiler's; use the option depth=");
    assert_refused("record 0 --sig", 2, "use --signatures");
    assert_refused("record 0 --nativemem=1m", 2, "sampler has no equivalent");
    assert_refused("-o collapsed -f a.txt 0", 2, "-o collapsed: names a file here");
    assert_refused("convert a.jfr -o flamegraph", 2, "use -o FILE.html");
    assert_refused("-o flat=10 0", 2, "print the report");
    assert_refused("-f a.html -o b.html 0", 2, "leave one of them out");
    assert_refused("-f a-%p.html 0", 2, "only start fills in");
    assert_refused("stop -f a.html 0", 2, "after stop, use sampler report");
    assert_refused("start -f a.html 0", 2, "the agent writes only JFR");
    assert_refused("--trace a.B.c:5ms 0", 2, "latency=a.B.c\n");
    assert_refused("-e cycles 0", 2, "use cpu, wall, alloc or lock");
    assert_refused("report a.jfr -e alloc", 2, "use --view");
    assert_refused("resume 0", 2, "use sampler start");
    assert_refused("-v", 2, "use sampler --version");
    assert_refused("0 JFR.dump filename=a.jfr", 2, "JFR.dump: is jcmd's; use sampler dump");
    assert_refused("shop JFR.stop", 2, "use sampler stop");
    assert_refused("-d 30 -e wall -i 5ms -t -f a.folded 0", 1, "0: no such process");
}

TEST(a_time_that_stands_alone_gets_the_flag_that_it_lacks) {
    assert_refused("record 0 30s", 2, "did you mean -d 30s?");
    assert_refused("top 0 java=1ms 30", 2, "did you mean -d 30s?");
    assert_refused("stream 0 1m", 2, "did you mean -d 1m?");
    assert_refused("record 0 5ms", 2, "did you mean interval=5ms?");
    assert_refused("dump 0 30s", 2, "did you mean --last 30s?");
    assert_refused("run 30s -- true", 2, "did you mean duration=30s?");
    assert_refused("set 0 java = 5ms wait= 0", 1, "0: no such process");
}

TEST(a_file_that_is_no_recording_gets_one_line_and_status_1) {
    file_save("empty.jfr", "", 0);
    file_save("text.jfr", "hello, world\n", 13);
    file_save("future.jfr", "FLR\0\0\11\0\0", 8);
    file_save("stub.jfr", "FLR\0\0\2\0\0", 8);
    assert_refused("report missing.jfr", 1, "missing.jfr: No such file");
    assert_refused("report empty.jfr", 1, "empty.jfr: is empty");
    assert_refused("report text.jfr", 1, "text.jfr: is not a JFR recording");
    assert_refused("report future.jfr", 1, "version 9.0");
    assert_refused("report stub.jfr", 1, "cut short");
    assert_int_equal(mkdir("bare", 0700), 0);
    assert_refused("report bare", 1, "is a folder with no .jfr file");
    assert_int_equal(rmdir("bare"), 0);
    assert_refused("report /dev/zero", 1, "is not a JFR recording");
}

TEST(a_recording_can_come_through_a_pipe) {
    save_recording();
    int ends[2], real_in = dup(STDIN_FILENO);
    assert_int_equal(pipe(ends), 0);
    draft_set_header(&draft, HEADER_START_NANOS, 1700000002000 * MS);
    assert_int_equal(write(ends[1], draft.file.data, draft.file.size), draft.file.size);
    close(ends[1]);
    dup2(ends[0], STDIN_FILENO);
    struct outcome result = tool_run("convert - a.jfr --format collapsed -o -");
    dup2(real_in, STDIN_FILENO);
    assert_string_equal(result.out, "A.a;B.b 4\n");
}

TEST(the_ending_picks_the_format_and_a_link_is_written_through) {
    save_recording();
    file_save("real.txt", "old", 3);
    assert_int_equal(symlink("real.txt", "link.collapsed"), 0);
    assert_int_equal(tool_run("convert a.jfr -o link.collapsed").status, 0);
    assert_file("real.txt", "A.a;B.b 2\n");
    assert_no_draft_is_left();
}

TEST(our_own_links_and_descriptors_are_followed_anywhere_in_a_path) {
    save_recording();
    assert_int_equal(
        mkdir("deep", 0700) || mkdir("deep/er", 0700) || symlink("deep/er/", "short") ||
            symlink("../made.txt", "deep/er/ahead.collapsed") || symlink("loop", "loop"),
        0);
    assert_int_equal(tool_run("convert a.jfr -o short/ahead.collapsed").status, 0);
    assert_file("deep/made.txt", "A.a;B.b 2\n");
    assert_refused("convert a.jfr -o loop/a.collapsed", 1, "levels of symbolic links");
    assert_refused("convert a.jfr -o deep/ --format collapsed", 1, "Is a directory");

    char arguments[64], text[16] = "";
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    snprintf(arguments, sizeof arguments, "convert a.jfr --format collapsed -o /dev/fd/%d",
             ends[1]);
    assert_int_equal(tool_run(arguments).status, 0);
    close(ends[1]);
    assert_true(read(ends[0], text, sizeof text - 1) > 0);
    close(ends[0]);
    assert_string_equal(text, "A.a;B.b 2\n");
}

TEST(another_users_link_is_followed_nowhere_in_a_path) {
    save_recording();
    file_save("victim.collapsed", "old", 3);
    assert_int_equal(symlink("victim.collapsed", "theirs.collapsed") ||
                         symlink(".", "their-folder") ||
                         symlink("theirs.collapsed", "ours.collapsed"),
                     0);
    if (geteuid() != 0 || lchown("theirs.collapsed", 65534, 0) ||
        lchown("their-folder", 65534, 0)) {
        print_message("only root can make another user's link\n");
        skip();
    }
    assert_refused("convert a.jfr -o theirs.collapsed", 1, "another user's link");
    assert_refused("convert a.jfr -o ours.collapsed", 1, "theirs.collapsed is another user's link");
    assert_refused("convert a.jfr -o their-folder/victim.collapsed", 1, "their-folder is another");
    assert_file("victim.collapsed", "old");
}

TEST(a_folder_that_is_swapped_for_a_link_while_we_write_does_not_redirect_the_output) {
    struct output output;
    struct error err;
    assert_int_equal(mkdir("first", 0700) || mkdir("second", 0700), 0);
    assert_true(output_open(&output, "first/out", NULL, 0, &err));
    assert_int_equal(rename("first", "moved") || symlink("second", "first"), 0);
    fputs("new", output.stream);
    assert_true(output_commit(&output, &err));
    assert_file("moved/out", "new");
    assert_int_equal(rmdir("second"), 0);
}

TEST(a_failed_conversion_leaves_the_output_as_it_was) {
    save_recording();
    file_save("old.collapsed", "old", 3);
    assert_refused("convert a.jfr missing.jfr -o old.collapsed", 1, "missing.jfr");
    assert_refused("convert a.jfr missing.jfr -o new.collapsed", 1, "missing.jfr");
    assert_refused("convert a.jfr -o nowhere/a.collapsed", 1, "nowhere/a.collapsed: cannot write");
    assert_file("old.collapsed", "old");
    assert_int_equal(access("new.collapsed", F_OK), -1);
    assert_no_draft_is_left();
}

TEST(a_write_that_fails_halfway_leaves_no_file) {
    save_recording();
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){5, before.rlim_max});
    int status = tool_run("convert a.jfr -o half.collapsed").status;
    setrlimit(RLIMIT_FSIZE, &before);
    assert_int_equal(status, 1);
    assert_int_equal(access("half.collapsed", F_OK), -1);
    assert_no_draft_is_left();
}

TEST(an_input_is_never_overwritten_under_any_name) {
    save_recording();
    assert_int_equal(symlink("a.jfr", "alias.collapsed"), 0);
    assert_refused("convert a.jfr --format collapsed -o ./a.jfr", 1, "is also an input");
    assert_refused("convert a.jfr -o alias.collapsed", 1, "is also an input");
    struct stat status;
    assert_int_equal(stat("a.jfr", &status), 0);
    assert_int_equal(status.st_size, draft.file.size);
}

static int free_draft(void **state) {
    (void)state;
    draft_free(&draft);
    return 0;
}

#define CASE(name) cmocka_unit_test_teardown(name, free_draft)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(help_lists_the_commands_their_flags_and_the_agents_options),
        CASE(a_typo_gets_the_nearest_name_and_status_2),
        CASE(bad_usage_says_what_to_type_and_has_status_2),
        CASE(bad_usage_is_refused_before_a_jvm_is_looked_for),
        CASE(another_tools_words_get_our_equivalent),
        CASE(a_time_that_stands_alone_gets_the_flag_that_it_lacks),
        CASE(a_file_that_is_no_recording_gets_one_line_and_status_1),
        CASE(a_recording_can_come_through_a_pipe),
        CASE(the_ending_picks_the_format_and_a_link_is_written_through),
        CASE(our_own_links_and_descriptors_are_followed_anywhere_in_a_path),
        CASE(another_users_link_is_followed_nowhere_in_a_path),
        CASE(a_folder_that_is_swapped_for_a_link_while_we_write_does_not_redirect_the_output),
        CASE(a_failed_conversion_leaves_the_output_as_it_was),
        CASE(a_write_that_fails_halfway_leaves_no_file),
        CASE(an_input_is_never_overwritten_under_any_name),
    };
    return cmocka_run_group_tests(tests, tool_enter_folder, tool_leave_folder);
}
