/* Collapsed stacks as input. */
#include "native-tests/cli/recording.h"
#include "native-tests/cli/tool.h"

#include "cli/jfr/parse/limits.h"
#include <sys/stat.h>
#include <zlib.h>

#define SAVE(path, literal) file_save(path, literal, sizeof(literal) - 1)
#define STACKS "main;caf\xc3\xa9 12\nmain;operator new(unsigned long) 5\n"

static struct outcome collapse(const char *text, const char *flags) {
    char command[128];
    file_save("in.txt", text, strlen(text));
    snprintf(command, sizeof command, "convert in.txt --format collapsed -o - %s", flags);
    return tool_run(command);
}

static void assert_refused(struct outcome result, const char *message) {
    assert_int_equal(result.status, 1);
    assert_contains(result.err, message);
}

static void save_shop(void) {
    struct draft draft = {0};
    draft_tagged_shop(&draft, 1);
    file_save("shop.jfr", draft.file.data, draft.file.size);
    draft_free(&draft);
}

TEST(stacks_are_read_however_they_were_saved) {
    static const char *const texts[] = {
        STACKS,
        "\xef\xbb\xbfmain;caf\xc3\xa9 12\r\n\r\n\xef\xbb\xbfmain;operator new(unsigned long) 5",
        "main;caf\xc3\xa9 12\rmain;operator new(unsigned long) 5\r",
        "\n# comment 1\n  main; caf\xc3\xa9 \t 12 \t\n \nmain;;operator new(unsigned "
        "long);\t5.0\n\n",
        "main;caf\xc3\xa9 2\nmain;idle 0\nmain;caf\xc3\xa9 10\nmain;operator new(unsigned long) "
        "05\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct outcome result = collapse(texts[i], "");
        assert_string_equal(result.err, "");
        assert_string_equal(result.out, STACKS);
    }
    SAVE("utf16.txt", "\xff\xfe"
                      "a\0;\0\xe9\0 \0"
                      "7\0\r\0\n\0");
    assert_string_equal(tool_run("convert utf16.txt --format collapsed -o -").out,
                        "a;\xc3\xa9 7\n");
}

TEST(utf16_has_either_byte_order_and_its_surrogates_come_in_pairs) {
    SAVE("big.txt", "\xfe\xff\x20\xac\0;\xd8\x3d\xde\x00\0 \0"
                    "7");
    assert_string_equal(tool_run("convert big.txt --format collapsed -o -").out,
                        "\xe2\x82\xac;\xf0\x9f\x98\x80 7\n");
    SAVE("lone.txt", "\xfe\xff\0a\0 \0"
                     "7\0\n\xd8\x3d\0 \0"
                     "7");
    assert_int_not_equal(tool_run("convert lone.txt --format collapsed -o -").status, 0);
}

TEST(a_long_gzipped_file_in_a_folder_loses_no_line_at_the_end_of_a_block) {
    mkdir("folder", 0700);
    gzFile file = gzopen("folder/a.folded.gz", "w");
    uint64_t seed = 1, sum = 0;
    for (int i = 0; i < 100000; i++) {
        unsigned count = next_random(&seed) % 1000;
        gzprintf(file, "a;f%u %u\r\n", count % 50, count);
        sum += count;
    }
    gzprintf(file, "cut;sho");
    gzclose(file);
    struct outcome result = tool_run("convert folder --format collapsed -o -");
    assert_int_equal(collapsed_total(result.out), sum);
    assert_contains(result.err, "left out line 100001, which does not end in a count");
}

TEST(what_would_be_a_guess_is_refused_with_its_line) {
    assert_refused(collapse("a 1\na;b 1,234\n", ""), "line 2: 1,234 is not a count");
    assert_refused(collapse("a;b 1.000\n", ""), "line 1: 1.000 is not a count");
    assert_refused(collapse("a;b 0.5\n", ""), "line 1: 0.5 is not a count");
    assert_refused(collapse("a;b -3\n", ""), "line 1: -3 is not a count");
    assert_refused(collapse("a;b 99999999999999999999\n", ""), "over the limit of 2^63");
    assert_refused(collapse("a;b 1 2\na;c 3 4\n", ""), "two counts on each line");
    assert_refused(collapse("\n \n", ""), "is not a JFR recording, pprof or collapsed stacks");
    assert_refused(collapse("a\nb\nc 1\nd\ne\nf\ng\n", ""), "line 1 does not end in a count");
    assert_refused(collapse("PK\3\4", ""), "unpack it with unzip");
}

TEST(a_line_without_end_meets_the_limit) {
    struct buffer text = {0};
    while (text.size <= (size_t)(LIMIT_LINE_MB + 1) << 20)
        buffer_append_text(&text, "some.Class.method;some.Class.method;");
    file_save("long.txt", text.data, text.size);
    buffer_free(&text);
    assert_refused(tool_run("report long.txt"), "line 1 is over the limit of 16 MB");
}

TEST(no_time_is_invented_for_counts) {
    assert_refused(collapse(STACKS, "--unit ns"), "use --unit samples");
    assert_refused(collapse(STACKS, "--view alloc --unit bytes"), "use --unit samples");
    assert_refused(collapse(STACKS, "--from +1s"), "no time for each sample");
    assert_refused(collapse(STACKS, "--state running"), "no thread states");
    assert_refused(tool_run("convert in.txt -o out.jfr"), "no time for each sample");
    assert_refused(tool_run("convert in.txt --portable -o out.jfr"), "no time for each sample");
    struct outcome result = tool_run("report in.txt --view wall");
    assert_string_equal(result.err, "");
    assert_contains(result.out, "File         in.txt\n  Samples      17 ");
    assert_contains(result.out, "plain counts");
    assert_null(strstr(result.out, "running"));
    assert_contains(tool_run("report in.txt --view lock").out, "Count        17 samples\n");
}

TEST(async_profilers_frames_match_those_of_a_recording) {
    save_shop();
    SAVE("async.txt", "a/Shop.run_[0];a/Shop.pay_[j] 40\na.Shop.run:7;a.Shop.search:7 30\n"
                      "a/Shop.run;a/Shop.tidy_[i] 30\na/Db.query_[1] 20\n");
    struct outcome result = tool_run("diff async.txt shop.jfr --fail-above 0");
    assert_int_equal(result.status, 0);
    assert_contains(result.out, "async.txt: 120 samples\n");
    assert_contains(result.out, "each 10.0 ms of time counts as one");
    assert_null(strstr(result.out, "Shop"));
    assert_refused(tool_run("diff async.txt shop.jfr --normalize none"), "no unit in common");
    assert_refused(tool_run("diff async.txt async.txt --normalize duration"), "how long it lasted");
}

TEST(other_languages_names_are_left_as_they_are) {
    static const char stacks[] = "/lib/libc.so.6;net/http.HandlerFunc.ServeHTTP;net/http.Get;"
                                 "run (app/Main.py:12);A::b;f.isra.0;[unknown] 1\n";
    assert_string_equal(collapse(stacks, "").out, stacks);
}

TEST(thread_ids_and_lambdas_addresses_make_no_difference) {
    SAVE("before.txt", "[main tid=7];a/B$$Lambda$1/0x0800.run 5\n[db tid=8];a/B.query 5\n");
    SAVE("after.txt", "[main tid=17];a/B$$Lambda$9.0x0900.run 5\n[db tid=18];a/B.query 5\n");
    assert_null(strstr(tool_run("diff before.txt after.txt").out, "(new)"));
    assert_string_equal(collapse("[main tid=7];f 5\n[db tid=8];g 5\n", "--thread db").out,
                        "[db tid=8];g 5\n");
    assert_string_equal(collapse("[db tid=8];g 5\n", "--threads").out, "[db tid=8];g 5\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stacks_are_read_however_they_were_saved),
        cmocka_unit_test(utf16_has_either_byte_order_and_its_surrogates_come_in_pairs),
        cmocka_unit_test(a_long_gzipped_file_in_a_folder_loses_no_line_at_the_end_of_a_block),
        cmocka_unit_test(what_would_be_a_guess_is_refused_with_its_line),
        cmocka_unit_test(a_line_without_end_meets_the_limit),
        cmocka_unit_test(no_time_is_invented_for_counts),
        cmocka_unit_test(async_profilers_frames_match_those_of_a_recording),
        cmocka_unit_test(other_languages_names_are_left_as_they_are),
        cmocka_unit_test(thread_ids_and_lambdas_addresses_make_no_difference),
    };
    return cmocka_run_group_tests(tests, tool_enter_folder, tool_leave_folder);
}
