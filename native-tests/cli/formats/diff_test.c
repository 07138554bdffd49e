#include "native-tests/cli/recording.h"
#include "native-tests/cli/tool.h"

#include "cli/profile/java_name.h"
#include "cli/profile/library_names.h"
#include <json-c/json.h>
#include <unistd.h>

struct part {
    const char *stack;
    uint64_t samples;
};

static void record(const char *path, uint64_t seconds, const struct part *parts) {
    static uint64_t pid;
    struct draft draft = {0};
    draft_chunk(&draft, ++pid, 10 * MS, 10 * MS);
    draft_set_header(&draft, HEADER_DURATION, seconds * 1000 * MS);
    uint64_t thread = draft_thread(&draft, "main", pid);
    for (; parts->stack; parts++) {
        uint64_t stack = draft_stack(&draft, parts->stack, false);
        for (uint64_t i = 0; i < parts->samples; i++)
            draft_sample(&draft, thread, stack, 10 * MS, VM_C2);
    }
    draft_flush(&draft);
    file_save(path, draft.file.data, draft.file.size);
    draft_free(&draft);
}

#define RECORD(path, seconds, ...) record(path, seconds, (const struct part[]){__VA_ARGS__, {0}})

static void record_change(void) {
    RECORD("a.jfr", 10, {"R.r|A.a", 600}, {"R.r|B.b", 300}, {"R.r|Old.x", 100});
    RECORD("b.jfr", 40, {"R.r|A.a", 600}, {"R.r|B.b", 1000}, {"R.r|New.y", 400});
}

TEST(methods_are_ranked_by_change_with_the_new_and_the_vanished) {
    record_change();
    struct outcome result = tool_run("diff a.jfr b.jfr");
    assert_int_equal(result.status, 0);
    assert_contains(result.out,
                    "Largest changes in self time\n"
                    "    change  error             before              after  method\n"
                    "     -30.0    5.6     6.00 s   60.0%     6.00 s   30.0%  A.a\n"
                    "     +20.0    5.5     3.00 s   30.0%     10.0 s   50.0%  B.b\n"
                    "     +20.0    2.7          -       -     4.00 s   20.0%  New.y  (new)\n"
                    "     -10.0    2.9     1.00 s   10.0%          -       -  Old.x  (gone)\n");
    assert_null(strstr(result.out, "R.r"));
}

static double change_of(const char *command, const char *method) {
    json_object *all = json_tokener_parse(tool_run(command).out), *methods, *name, *change = NULL;
    assert_int_equal(json_pointer_get(all, "/methods", &methods), 0);
    for (size_t i = 0; i < json_object_array_length(methods); i++)
        if (json_pointer_getf(methods, &name, "/%zu/method", i) == 0 &&
            strcmp(json_object_get_string(name), method) == 0)
            json_pointer_getf(methods, &change, "/%zu/total/change", i);
    assert_non_null(change);
    double points = json_object_get_double(change);
    json_object_put(all);
    return points;
}

TEST(each_way_to_normalize_scales_as_it_says) {
    record_change();
    assert_float_equal(change_of("diff a.jfr b.jfr --json", "B.b"), 20, 0.001);
    assert_float_equal(change_of("diff a.jfr b.jfr --json --normalize none", "B.b"), 70, 0.001);
    assert_float_equal(change_of("diff a.jfr b.jfr --json --normalize duration", "B.b"), -5, 0.001);
    assert_float_equal(change_of("diff a.jfr b.jfr --json --normalize none", "R.r"), 100, 0.001);
}

TEST(fail_above_counts_only_growth_beyond_the_error_and_still_writes_the_output) {
    record_change();
    struct outcome result = tool_run("diff a.jfr b.jfr --fail-above 17% -o d.html");
    assert_int_equal(result.status, 3);
    assert_contains(result.err, "--fail-above 17%: New.y grew by 20.0 points, give or take 2.7\n");
    assert_int_equal(access("d.html", F_OK), 0);
    assert_int_equal(tool_run("diff a.jfr b.jfr --fail-above 18").status, 0);
}

TEST(chance_alone_hardly_ever_fails_and_a_planted_regression_does) {
    uint64_t seed = 3;
    int alarms = 0, catches = 0;
    for (int round = 0; round < 60; round++) {
        uint64_t hits[3] = {0};
        for (int i = 0; i < 3 * 500; i++)
            hits[i % 3] += next_random(&seed) % 100 < (i % 3 == 2 ? 55 : 30);
        static const char *const paths[] = {"a.jfr", "b.jfr", "c.jfr"};
        for (int i = 0; i < 3; i++)
            RECORD(paths[i], 5, {"R.r|A.a", hits[i]}, {"R.r|B.b", 500 - hits[i]});
        alarms += tool_run("diff a.jfr b.jfr --fail-above 0").status == 3;
        catches += tool_run("diff a.jfr c.jfr --fail-above 5%").status == 3;
    }
    assert_in_range(alarms, 0, 1);
    assert_int_equal(catches, 60);
}

TEST(ids_of_classes_threads_and_processes_make_no_difference) {
    RECORD("a.jfr", 1, {"p/A$$Lambda$14+0x00007f1.run|p/A.lambda$go$1", 50}, {"R.r", 50});
    RECORD("b.jfr", 1, {"p/A$$Lambda/0x00007f2.run|p/A.lambda$go$2", 50}, {"R.r", 50});
    struct outcome result = tool_run("diff a.jfr b.jfr --by jvm,thread --fail-above 0");
    assert_int_equal(result.status, 0);
    assert_contains(
        result.out,
        "total time\n    change  error             before              after  method\n  none\n");
}

TEST(a_glob_matches_a_name_as_recorded_or_as_shown) {
    RECORD("a.jfr", 1, {"A.lambda$go$0", 10}, {"A.lambda$go$1", 20}, {"R.r", 40});
    RECORD("b.jfr", 1, {"A.lambda$go$0|A.lambda$go$1", 10}, {"A.lambda$go$1", 30}, {"R.r", 40});
    assert_contains(tool_run("diff a.jfr b.jfr --exclude A.lambda$go$0").out, "a.jfr: 600 ms");
    assert_contains(tool_run("diff a.jfr b.jfr --exclude A.lambda$go").out, "a.jfr: 400 ms");
    assert_contains(tool_run("diff a.jfr b.jfr --include A.lambda$go$0 --signatures").out,
                    "a.jfr: 100 ms");
    assert_float_equal(
        change_of("diff a.jfr b.jfr --json --normalize none --include *$1", "A.lambda$go"), 100,
        0.001);
}

TEST(the_filters_show_as_they_were_typed) {
    record_change();
#define FILTERS "--jvm Main --state running --thread main --exclude B.b --to -1s"
    assert_contains(tool_run("diff a.jfr b.jfr " FILTERS).out, "\n  Selected     " FILTERS "\n");
    assert_contains(tool_run("diff a.jfr b.jfr --json " FILTERS).out, "\"" FILTERS "\"");
    assert_null(strstr(tool_run("diff a.jfr b.jfr").out, "Selected"));
}

TEST(a_merge_joins_generated_classes_and_a_glob_matches_either_name) {
    RECORD("a.jfr", 1, {"A$$Lambda/0x7f1.run|A.lambda$go$1", 10},
           {"A$$Lambda/0x7f2.run|A.lambda$go$2", 20});
    RECORD("b.jfr", 1, {"A$$Lambda/0x7f3.run|A.lambda$go$1", 40});
#define TO_TEXT " --format collapsed -o -"
    const char *merged = tool_run("convert a.jfr b.jfr" TO_TEXT).out;
    assert_contains(merged, "A$$Lambda.run;A.lambda$go$1 50\n");
    assert_contains(merged, "A$$Lambda.run;A.lambda$go$2 20\n");
    assert_int_equal(tool_run("convert a.jfr b.jfr -o both.jfr").status, 0);
    assert_contains(tool_run("convert both.jfr" TO_TEXT).out, "A$$Lambda.run;A.lambda$go$1 50\n");
    assert_string_equal(tool_run("convert both.jfr --include *0x7f3*" TO_TEXT).out,
                        "A$$Lambda.run;A.lambda$go$1 40\n");
    assert_contains(tool_run("convert a.jfr" TO_TEXT).out, "A$$Lambda.0x7f1.run;");
}

TEST(the_agents_frames_are_told_from_the_applications_also_after_collapsed_stacks) {
    RECORD("a.jfr", 1, {"libc.so.6:start_thread|libsampler.so:run|libc.so.6:read", 10},
           {"libc.so.6:start_thread|libapp.so:run|libc.so.6:read", 20},
           {"A.go|libsampler.so:sampler_tag|libsampler.so:find|libc.so.6:read", 30});
    const char *stacks = tool_run("convert a.jfr" TO_TEXT).out;
    assert_contains(stacks, "sampler::start_thread;sampler::run;sampler::read 10\n");
    assert_contains(stacks, "start_thread;run;read 20\n");
    assert_contains(stacks, "A.go;sampler_tag;sampler::find;read 30\n");
    assert_string_equal(tool_run("convert a.jfr --exclude sampler::*" TO_TEXT).out,
                        "start_thread;run;read 20\n");
    assert_int_equal(tool_run("convert a.jfr -o a.collapsed").status, 0);
    assert_true(change_of("diff a.collapsed a.jfr --json", "sampler::read") == 0);
}

TEST(a_name_with_a_semicolon_is_the_same_after_collapsed_stacks) {
    RECORD("a.jfr", 1, {"A.go|libr.so:sum<[u8; 4]>", 10});
    assert_int_equal(tool_run("convert a.jfr -o a.collapsed").status, 0);
    assert_int_equal(tool_run("diff a.collapsed a.jfr --fail-above 5%").status, 0);
}

/* The rows are given to one table in turn: a file's name, its build id, and the name to show. */
TEST(an_unpacked_library_has_one_name_and_two_libraries_have_two) {
    static const char *const rows[][3] = {
        {"sqlite-3.45.1.0-0c9e5b1a-7d42-4f0e-9a77-12f3b4c5d6e7-libsqlitejdbc.so", NULL,
         "sqlite-3.45.1.0-*-libsqlitejdbc.so"},
        {"libzstd-jni-1.5.5-115482917364510298374.so", NULL, "libzstd-jni-1.5.5-*.so"},
        {"libfacade5482917364510298374.so", NULL, "libfacade*.so"},
        {"libx-0c9e5b1a7d424f0e9a7712f3b4c5d6e7.so", NULL, "libx-*.so"},
        {"libabsl_base.so.20220623", NULL, "libabsl_base.so.20220623"},
        {"lib5482917364510298374.so", NULL, "lib5482917364510298374.so"},
        {"lib5482917364510298374.so", "aa11", "lib*.so"},
        {"lib1111917364510298374.so", "bb22", "lib*.so#bb22"},
        {"lib2222917364510298374.so", "aa11", "lib*.so"},
        {"libshopXk3f9Q.so", "cc33", "libshopXk3f9Q.so"},
        {"libshop7hGt2a.so", "cc33", "libshopXk3f9Q.so"},
    };
    struct library_names known = {0};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct buffer out = {0};
        library_names_append(&known, &out, rows[i][0], strlen(rows[i][0]), rows[i][1]);
        buffer_append(&out, "", 1);
        assert_string_equal(out.data, rows[i][2]);
        buffer_free(&out);
    }
    library_names_free(&known);
}

TEST(generated_classes_lose_their_numbers_and_others_keep_theirs) {
    static const char *const names[][2] = {
        {"a/B$$Lambda$1/1234567", "a.B$$Lambda"},
        {"a.B$$Lambda$14+0x0000000800c01234.1556956098", "a.B$$Lambda"},
        {"java/lang/invoke/LambdaForm$MH/0x00007f", "java.lang.invoke.LambdaForm$MH"},
        {"java/lang/invoke/LambdaForm$DMH.0x00007f", "java.lang.invoke.LambdaForm$DMH"},
        {"jdk/proxy2/$Proxy17", "jdk.proxy.$Proxy"},
        {"sun/reflect/GeneratedMethodAccessor12", "sun.reflect.GeneratedMethodAccessor"},
        {"a/B$$EnhancerBySpringCGLIB$$9f1c2", "a.B$$EnhancerBySpringCGLIB$$"},
        {"a/B$$EnhancerByCGLIB$$9f$$FastClassByCGLIB$$c2",
         "a.B$$EnhancerByCGLIB$$$$FastClassByCGLIB$$"},
        {"a/B$MockitoMock$x1Y$auxiliary$Zq8", "a.B$MockitoMock$$auxiliary$"},
        {"a/B_$$_jvst4f1_2", "a.B_$$_"},
        {"com/sun/proxy/jdk/proxy1/$Proxy0", "com.sun.proxy.jdk.proxy.$Proxy"},
        {"org/h2/$Proxy3", "org.h2.$Proxy"},
        {"$Proxy3", "$Proxy"},
        {"a/B$Proxy$1", "a.B$Proxy$1"},
        {"a/B$Proxy2", "a.B$Proxy2"},
        {"org/h2/Sha256$1", "org.h2.Sha256$1"},
        {"a/B$ProxyFactory", "a.B$ProxyFactory"},
        {"[[Ljava/lang/String;", "java.lang.String[][]"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct buffer out = {0};
        java_name_class(&out, names[i][0], true);
        buffer_append(&out, "", 1);
        assert_string_equal(out.data, names[i][1]);
        buffer_free(&out);
    }
}

TEST(a_short_name_keeps_the_suffix_of_a_class_lock_and_the_address_of_a_hidden_class) {
    static const char *const names[][2] = {
        {"com.shop.Cache.class #3", "Cache.class #3"},
        {"com.shop.Cache.class", "Cache.class"},
        {"com.shop.Cache.0x7f00.class", "Cache.0x7f00.class"},
        {"com.classes.Cache #3 in JVM 2", "Cache #3 in JVM 2"},
        {"com.shop.classy", "classy"},
    };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_string_equal(java_name_last_parts(names[i][0], strchr(names[i][0], '\0'), 1),
                            names[i][1]);
}

TEST(a_diff_that_cannot_judge_never_passes) {
    static const struct {
        const char *command;
        int status;
        const char *message;
    } cases[] = {
        {"diff a.jfr b.jfr --include New.y", 1, "a.jfr: has no samples to compare"},
        {"diff a.jfr b.jfr -o b.jfr --format text", 1, "b.jfr: is also an input"},
        {"diff a.jfr", 2, "needs two recordings"},
        {"diff - -", 2, "can be only one of the two"},
        {"diff a.jfr b.jfr -o d.svg", 2, "end it in .txt, .json, .html"},
        {"diff a.jfr b.jfr --json -o d.html", 2, "--json: the output's format is html"},
        {"diff a.jfr b.jfr --fail-above 0.05", 2, "is ambiguous without a unit; use 0.05% or 5%"},
        {"diff a.jfr b.jfr --fail-above 2,5%", 2, "not a number of points"},
    };
    record_change();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct outcome result = tool_run(cases[i].command);
        assert_contains(result.err, cases[i].message);
        assert_int_equal(result.status, cases[i].status);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(methods_are_ranked_by_change_with_the_new_and_the_vanished),
        cmocka_unit_test(each_way_to_normalize_scales_as_it_says),
        cmocka_unit_test(
            fail_above_counts_only_growth_beyond_the_error_and_still_writes_the_output),
        cmocka_unit_test(chance_alone_hardly_ever_fails_and_a_planted_regression_does),
        cmocka_unit_test(ids_of_classes_threads_and_processes_make_no_difference),
        cmocka_unit_test(a_glob_matches_a_name_as_recorded_or_as_shown),
        cmocka_unit_test(the_filters_show_as_they_were_typed),
        cmocka_unit_test(a_merge_joins_generated_classes_and_a_glob_matches_either_name),
        cmocka_unit_test(
            the_agents_frames_are_told_from_the_applications_also_after_collapsed_stacks),
        cmocka_unit_test(an_unpacked_library_has_one_name_and_two_libraries_have_two),
        cmocka_unit_test(generated_classes_lose_their_numbers_and_others_keep_theirs),
        cmocka_unit_test(a_name_with_a_semicolon_is_the_same_after_collapsed_stacks),
        cmocka_unit_test(
            a_short_name_keeps_the_suffix_of_a_class_lock_and_the_address_of_a_hidden_class),
        cmocka_unit_test(a_diff_that_cannot_judge_never_passes),
    };
    return cmocka_run_group_tests(tests, tool_enter_folder, tool_leave_folder);
}
