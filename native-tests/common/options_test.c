#include "common/options.h"
#include "common/units.h"
#include "native-tests/testing.h"
#include <signal.h>
#include <stdlib.h>

static struct options options;

static void add(const char *text) {
    struct error err;
    if (!options_parse(&options, text, &err))
        fail_msg("%s", err.text);
}

static void parse(const char *text) {
    options_init(&options);
    add(text);
}

static const char *refusal_of(const char *text) {
    static struct error err;
    options_init(&options);
    if (options_parse(&options, text, &err))
        fail_msg("%s was accepted", text);
    return err.text;
}

TEST(no_options_give_the_defaults) {
    parse(NULL);
    assert_int_equal(options.java, 10 * MILLISECOND);
    assert_int_equal(options.native, 10 * MILLISECOND);
    assert_int_equal(options.flush, SECOND);
    assert_int_equal(options.depth, 2048);
    assert_int_equal(options.memory, 64 * MEGABYTE);
    assert_string_equal(options.file, "sampler-%p.jfr");
    assert_string_equal(options.thread, "");
    assert_false(options.duration || options.timer || options.signal || options.onerror ||
                 options.quiet || options.given);
}

TEST(case_spaces_quotes_and_spare_commas_change_nothing) {
    static const char *const texts[] = {
        " INTERVAL = 5 MS , File = My App.jfr , Timer=PERF, OnError=Warn, QUIET , ",
        "'\"interval=5ms,,file=My App.jfr,timer=perf,onerror=warn,quiet=true\"'",
        "interval='5ms',file=\"My App.jfr\",timer=perf,onerror=warn,quiet=on\r\n",
        "\uFEFFinterval=5\u00A0ms,\u00A0file=My App.jfr\u00A0,timer=perf,onerror=warn,quiet"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        parse(texts[i]);
        assert_int_equal(options.java, 5 * MILLISECOND);
        assert_string_equal(options.file, "My App.jfr");
        assert_int_equal(options.timer, TIMER_PERF);
        assert_int_equal(options.onerror, ON_ERROR_WARN);
        assert_int_equal(options.quiet, 1);
    }
}

TEST(a_path_may_hold_equals_signs_apostrophes_and_quoted_commas) {
    parse("file=/env=prod/o'neil.jfr,depth=3");
    assert_string_equal(options.file, "/env=prod/o'neil.jfr");
    parse("file=\"a,b.jfr\",depth=3");
    assert_string_equal(options.file, "a,b.jfr");
    assert_int_equal(options.depth, 3);
}

TEST(java_and_native_beat_interval_in_any_order_and_across_calls) {
    parse("java=1ms,interval=5ms");
    assert_int_equal(options.java, MILLISECOND);
    assert_int_equal(options.native, 5 * MILLISECOND);
    add("interval=7ms");
    assert_int_equal(options.java, MILLISECOND);
    assert_int_equal(options.native, 7 * MILLISECOND);
    add("java=2ms,java=3ms");
    assert_int_equal(options.java, 3 * MILLISECOND);
    assert_int_equal(options.native, 7 * MILLISECOND);
}

TEST(off_and_zero_switch_things_off) {
    parse("java=OFF,native=0,file=off,duration=1s,duration=off,quiet,quiet=no");
    assert_false(options.java || options.native || options.duration || options.quiet);
    assert_string_equal(options.file, "");
}

TEST(both_ends_of_each_range_are_allowed) {
    parse("java=100us,native=1h,flush=10ms,depth=1,memory=8m");
    assert_int_equal(options.memory, 8 * MEGABYTE);
    parse("flush=60m,depth=65536,memory=64gb");
    assert_int_equal(options.flush, HOUR);
}

TEST(a_refusal_names_the_value_the_cause_and_the_remedy) {
    static const char *const cases[][2] = {
        {"interval=99us", "interval=99us: too small; use 100us to 1h, or off"},
        {"java=10", "java=10: ambiguous without a unit; use 100us"},
        {"native=61m", "too large"},
        {"flush=0", "flush=0: too small; use 10ms to 1h"},
        {"flush=off", "flush=off: not a number"},
        {"depth=0", "too small"},
        {"depth=65537", "too large"},
        {"depth=99999999999999999999", "too large"},
        {"depth=1.5", "not a whole number"},
        {"memory=7mb", "too small; use 8mb to 64gb"},
        {"timer=or", "timer=or: no such choice; use auto, posix or perf"},
        {"timer=auto posix", "no such choice"},
        {"quiet=maybe", "no such choice"},
        {"file=", "file=: the value is empty; use a path, or off"},
        {"thread=+", "names no thread"},
        {"interval", "'\"interval=10ms,file=a.jfr\"'"},
        {"interval=0,5ms,quiet", "interval=0,5ms: a comma ends an option; write interval=0.5ms"},
        {"file=a.jfr interval=1ms", "separate them with commas"},
        {"interval=1ms;file=a.jfr", "separate them with commas"},
        {"thread=main,worker", "thread=main+worker"},
        {"file=x.HTML", "use file=x.jfr, then run: sampler convert x.jfr -o x.html"},
        {"intreval=1ms", "intreval=1ms: no such option; did you mean interval?"},
        {"--file=a", "did you mean file?"},
        {"fiel=a", "did you mean file?"},
        {"threads=a", "did you mean thread?"},
        {"colour=red", "colour=red: no such option; use one of interval, java,"},
        {"interval=10", "ambiguous without a unit"},
        {"event=cycles", "event=cycles: no such event; use cpu, wall, alloc or lock"},
        {"event=a.B.c", "calls=a.B.c"},
        {"event=nativemem", "nativemem: is async-profiler's; sampler has no equivalent"},
        {"start,timeout=30", "timeout=30: is async-profiler's; use -d 30s, or the option duration"},
        {"threads", "use --threads"},
        {"filename=a.jfr", "filename=a.jfr: is jcmd's; use the option file="},
        {"=5", "=5: no such option"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *refusal = refusal_of(cases[i][0]);
        assert_contains(refusal, cases[i][1]);
    }
}

TEST(async_profilers_spellings_mean_what_they_do_there) {
    static const char *const cases[][2] = {
        {"start,event=cpu,jfr", "interval=10ms"},
        {"event=itimer,interval=1m", "interval=1ms"},
        {"interval=1m", "interval=60s"},
        {"interval=500000", "interval=500us"},
        {"event=wall", "interval=50ms,wait=50ms"},
        {"interval=5ms,event=wall", "interval=5ms,wait=5ms"},
        {"event=cpu,interval=5ms,wall", "interval=5ms,wait=50ms"},
        {"event=cpu,wall=100m", "wait=100ms"},
        {"event=alloc", "interval=off,alloc=512k"},
        {"alloc=2097152,event=alloc", "interval=off,alloc=2mb"},
        {"event=lock", "interval=off,lock=10us"},
        {"event=cpu,alloc=0,lock=5000", "alloc=512k,lock=5us"},
        {"alloc,lock", "alloc=512k,lock=10us"},
        {"alloc=0,lock=0", "interval=10ms"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        parse(cases[i][1]);
        struct options ours = options;
        parse(cases[i][0]);
        if (options.java != ours.java || options.native != ours.native ||
            options.wait != ours.wait || options.alloc != ours.alloc || options.lock != ours.lock)
            fail_msg("%s is not %s", cases[i][0], cases[i][1]);
    }
    struct error err;
    parse("java=1ms");
    assert_true(options_change(&options, "event=alloc", &err));
    assert_true(options.java == MILLISECOND && options.alloc == 512 * KILOBYTE);
}

TEST(a_value_that_is_too_long_still_leaves_room_for_the_remedy) {
    static char text[PATH_MAX + 16];
    snprintf(text, sizeof text, "file=%0*d", PATH_MAX, 0);
    const char *refusal = refusal_of(text);
    assert_contains(refusal, "too long; use at most 4095 bytes");
}

TEST(signals_go_by_name_or_number) {
    static const char *const texts[] = {"signal=SIGPROF", "signal=prof", "signal=27"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        parse(texts[i]);
        assert_int_equal(options.signal, SIGPROF);
    }
    add("signal=SIGRTMIN+3");
    assert_int_equal(options.signal, SIGRTMIN + 3);
    add("signal=Auto");
    assert_int_equal(options.signal, 0);
}

TEST(signals_that_others_need_are_refused) {
    static const char *const names[] = {"KILL", "STOP", "SEGV", "BUS",    "ILL",  "FPE",  "TRAP",
                                        "ABRT", "QUIT", "INT",  "TERM",   "HUP",  "PIPE", "XFSZ",
                                        "USR2", "CHLD", "CONT", "TSTP",   "TTIN", "TTOU", "11",
                                        "32",   "33",   "62",   "RTMAX-2"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char text[32];
        snprintf(text, sizeof text, "signal=%s", names[i]);
        const char *refusal = refusal_of(text);
        assert_contains(refusal, "that signal");
    }
    assert_non_null(strstr(refusal_of("signal=65"), "not a signal"));
    assert_non_null(strstr(refusal_of("signal=RTMAX-40"), "not a signal"));
}

TEST(threads_are_selected_by_any_of_the_globs) {
    parse("");
    assert_true(options_select_thread(&options, "any"));
    parse("thread=http-* + main+pool[1]+C? Compiler*");
    assert_true(options_select_thread(&options, "http-nio/8080"));
    assert_true(options_select_thread(&options, "main"));
    assert_true(options_select_thread(&options, "pool[1]"));
    assert_true(options_select_thread(&options, "C2 CompilerThread0"));
    assert_false(options_select_thread(&options, "main2"));
    assert_false(options_select_thread(&options, ""));
}

TEST(any_jumble_is_either_in_range_or_refused_without_a_change) {
    static const char *const pieces[] = {"java=", "depth=", "file=", "thread=", "quiet", "=",
                                         ",",     ",",      " ",     "\"",      "'",     "1",
                                         "0",     ".",      "ms",    "off",     "+",     "\xff"};
    uint64_t seed = 3;
    struct options before;
    options_init(&before);
    for (int i = 0; i < 20000; i++) {
        char text[128], *end = text;
        for (int count = 1 + i % 9; count > 0; count--)
            end = stpcpy(end, pieces[next_random(&seed) % COUNT_OF(pieces)]);
        struct error err;
        memcpy(&options, &before, sizeof before);
        if (options_parse(&options, text, &err)) {
            assert_in_range(options.depth, 1, 65536);
            assert_true(options.java == 0 || options.java >= 100 * MICROSECOND);
        } else {
            assert_memory_equal(&options, &before, sizeof before);
            assert_contains(err.text, "; ");
        }
    }
}

TEST(a_ring_is_a_time_or_a_count_and_implies_no_file) {
    parse("ring=10m");
    assert_int_equal(options.ring.nanos, 10 * MINUTE);
    assert_string_equal(options.file, "");
    parse("file=a.jfr,ring=ON");
    assert_int_equal(options.ring.amount, 120000);
    assert_string_equal(options.file, "a.jfr");
}

TEST(in_a_rotation_m_is_minutes) {
    parse("rotate=5m");
    assert_int_equal(options.rotate.nanos, 5 * MINUTE);
    parse("rotate=5mb");
    assert_int_equal(options.rotate.amount, 5 * MEGABYTE);
    assert_contains(refusal_of("rotate=5"), "ambiguous");
}

TEST(options_that_make_no_sense_together_are_refused) {
    struct error err;
    parse("keep=3");
    assert_false(options_check(&options, &err));
    assert_contains(err.text, "add rotate");
    parse("ring=on,rotate=1h");
    assert_false(options_check(&options, &err));
    assert_contains(err.text, "no file to rotate");
}

TEST(a_change_touches_only_what_it_names) {
    struct error err;
    parse("java=1ms,native=2ms,wait=3ms");
    assert_true(options_change(&options, "native=off", &err));
    assert_true(options.java == MILLISECOND && !options.native && options.wait == 3 * MILLISECOND);
    assert_true(options_change(&options, "interval=7ms", &err));
    assert_true(options.java == 7 * MILLISECOND && options.native == 7 * MILLISECOND);
    assert_false(options_change(&options, "java=9ms,flush=2s", &err));
    assert_contains(err.text, "flush: cannot change");
    assert_int_equal(options.java, 7 * MILLISECOND);
}

TEST(the_table_in_the_docs_is_current) {
    static char page[16384];
    FILE *docs = fopen(SOURCE_DIR "/docs/options.md", "r");
    assert_non_null(docs);
    assert_in_range(fread(page, 1, sizeof page - 1, docs), 1, sizeof page - 2);
    fclose(docs);

    char *table;
    size_t size;
    FILE *out = open_memstream(&table, &size);
    fputs("--- |\n", out);
    options_print(out, true);
    fputs("\n", out);
    fclose(out);
    bool is_whole = strstr(page, table) != NULL;
    for (char *rest = table, *row; (row = strsep(&rest, "\n")) != NULL;)
        if (!strstr(page, row))
            fail_msg("docs/options.md lacks this row:\n%s", row);
    if (!is_whole)
        fail_msg("docs/options.md must have just the rows of option_table.h, in that order");
    free(table);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_options_give_the_defaults),
        cmocka_unit_test(case_spaces_quotes_and_spare_commas_change_nothing),
        cmocka_unit_test(a_path_may_hold_equals_signs_apostrophes_and_quoted_commas),
        cmocka_unit_test(java_and_native_beat_interval_in_any_order_and_across_calls),
        cmocka_unit_test(off_and_zero_switch_things_off),
        cmocka_unit_test(both_ends_of_each_range_are_allowed),
        cmocka_unit_test(a_refusal_names_the_value_the_cause_and_the_remedy),
        cmocka_unit_test(async_profilers_spellings_mean_what_they_do_there),
        cmocka_unit_test(a_value_that_is_too_long_still_leaves_room_for_the_remedy),
        cmocka_unit_test(signals_go_by_name_or_number),
        cmocka_unit_test(signals_that_others_need_are_refused),
        cmocka_unit_test(threads_are_selected_by_any_of_the_globs),
        cmocka_unit_test(any_jumble_is_either_in_range_or_refused_without_a_change),
        cmocka_unit_test(a_ring_is_a_time_or_a_count_and_implies_no_file),
        cmocka_unit_test(in_a_rotation_m_is_minutes),
        cmocka_unit_test(options_that_make_no_sense_together_are_refused),
        cmocka_unit_test(a_change_touches_only_what_it_names),
        cmocka_unit_test(the_table_in_the_docs_is_current),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
