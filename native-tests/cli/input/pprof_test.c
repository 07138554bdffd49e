/* pprof as input. The files are encoded here, field by field, as profile.proto has them. */
#include "native-tests/cli/recording.h"
#include "native-tests/cli/tool.h"

#include <stdlib.h>
#include <zlib.h>

enum { SAMPLE_TYPE = 1, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING, PERIOD_TYPE = 11, PERIOD };

static const uint64_t BIG_ID = (uint64_t)1 << 40;

static struct buffer file;
static uint64_t string_count;

static void put_varint(struct buffer *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        buffer_append(out, &(uint8_t){(uint8_t)(value | 0x80)}, 1);
    buffer_append(out, &(uint8_t){(uint8_t)value}, 1);
}

static void put_bytes(struct buffer *out, unsigned field, const void *bytes, size_t count) {
    put_varint(out, field << 3 | 2);
    put_varint(out, count);
    buffer_append(out, bytes, count);
}

/* Encodes pairs of a field and a number. */
static struct buffer encode(const uint64_t *pairs, size_t count) {
    struct buffer out = {0};
    for (size_t i = 0; i < count; i++)
        put_varint(&out, i % 2 ? pairs[i] : pairs[i] << 3);
    return out;
}

#define FIELDS(...) \
    encode((uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

static void put_message(struct buffer *out, unsigned field, struct buffer message) {
    put_bytes(out, field, message.data, message.size);
    buffer_free(&message);
}

static uint64_t add_string(const char *text) {
    put_bytes(&file, STRING, text, strlen(text));
    return string_count++;
}

static void add_type(unsigned field, const char *type, const char *unit) {
    uint64_t name = add_string(type);
    put_message(&file, field, FIELDS(1, name, 2, add_string(unit)));
}

static void add_period(const char *type, const char *unit, uint64_t period) {
    add_type(PERIOD_TYPE, type, unit);
    put_varint(&file, PERIOD << 3);
    put_varint(&file, period);
}

/* Location BIG_ID is main.T.Spin inlined into main.main, and location 2 has only an address. */
static int set_up(void **state) {
    (void)state;
    string_count = 0;
    add_string("");
    uint64_t source = add_string("/src/main.go");
    put_message(&file, FUNCTION, FIELDS(1, 1, 2, add_string("main.T.Spin"), 4, source));
    put_message(&file, FUNCTION, FIELDS(1, 2, 2, add_string("main.main"), 4, source));
    put_message(&file, MAPPING, FIELDS(1, 1, 2, 0x7000, 4, 0x100, 5, add_string("/lib/libx.so")));
    struct buffer location = FIELDS(1, BIG_ID);
    put_message(&location, 4, FIELDS(1, 1, 2, 5));
    put_message(&location, 4, FIELDS(1, 2, 2, 9));
    put_message(&file, LOCATION, location);
    put_message(&file, LOCATION, FIELDS(1, 2, 2, 1, 3, 0x7020));
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    buffer_free(&file);
    return 0;
}

static struct outcome run(const char *command) {
    file_save("in", file.data, file.size);
    return tool_run(command);
}

static void assert_refused(struct outcome result, const char *message) {
    assert_int_equal(result.status, 1);
    assert_contains(result.err, message);
}

TEST(a_cpu_profile_has_its_inlined_frames_lines_and_time) {
    add_type(SAMPLE_TYPE, "samples", "count");
    add_type(SAMPLE_TYPE, "cpu", "microseconds");
    put_message(&file, SAMPLE, FIELDS(1, 2, 1, BIG_ID, 2, 3, 2, 30000));
    assert_string_equal(run("convert in --lines --unit ns --format collapsed -o -").out,
                        "main.main (main.go:9);main.T.Spin (main.go:5);libx.so+0x120 30000000\n");
    struct outcome result = run("report in");
    assert_string_equal(result.err, "");
    assert_contains(result.out, "CPU time     30.0 ms in 3 samples\n");
    assert_contains(result.out, "%  main.T.Spin\n");
    assert_contains(run("report in --json").out, "\"main.T.Spin\",\n      \"kind\": \"native\"");
}

TEST(a_heap_profile_fills_two_views_and_its_error_goes_by_its_period) {
    add_type(SAMPLE_TYPE, "alloc_objects", "count");
    add_type(SAMPLE_TYPE, "alloc_space", "bytes");
    add_type(SAMPLE_TYPE, "inuse_objects", "count");
    add_type(SAMPLE_TYPE, "inuse_space", "bytes");
    add_type(SAMPLE_TYPE, "frees", "count");
    add_period("space", "bytes", 1 << 19);
    put_message(&file, SAMPLE, FIELDS(1, BIG_ID, 2, 65536, 2, 1 << 20, 2, 2, 2, 32, 2, 1));
    struct outcome result = run("report in --view alloc");
    assert_contains(result.out, "Allocated    1.00 MB in 65,536 objects\n");
    assert_contains(result.err, "also has sample types that sampler does not read: frees (count)");
    assert_contains(run("report in --view live").out, "Reachable    32 B in 2 objects\n");
    assert_contains(run("report in").err, "use --view alloc");

    file_save("before", file.data, file.size);
    put_message(&file, SAMPLE, FIELDS(1, 2, 2, 32768, 2, 1 << 19, 2, 0, 2, 0, 2, 0));
    assert_int_equal(run("diff before in --view alloc --fail-above 0").status, 0);
}

TEST(counts_alone_get_no_bytes) {
    add_type(SAMPLE_TYPE, "allocations", "count");
    put_message(&file, SAMPLE, FIELDS(1, 2, 2, 7));
    assert_contains(run("report in --view alloc").out, "Count        7 samples\n");
    assert_refused(run("report in --view alloc --unit bytes"), "use --unit samples");
    run("convert in --view alloc -o out.pb.gz");
    assert_contains(tool_run("report out.pb.gz --view alloc").out, "Count        7 samples\n");
}

TEST(bytes_alone_get_no_counts) {
    add_type(SAMPLE_TYPE, "allocations", "bytes");
    put_message(&file, SAMPLE, FIELDS(1, 2, 2, 700));
    assert_contains(run("report in --view alloc").out, "Allocated    700 B\n");
    assert_refused(run("report in --view alloc --unit samples"), "no counts");
    run("convert in --view alloc -o out.pb.gz");
    assert_contains(tool_run("report out.pb.gz --view alloc").out, "Allocated    700 B\n");
}

TEST(plain_counts_are_compared_with_bytes_only_if_the_user_says_what_they_are) {
    add_type(SAMPLE_TYPE, "samples", "count");
    add_type(SAMPLE_TYPE, "alloc_space", "bytes");
    put_message(&file, SAMPLE, FIELDS(1, 2, 2, 7, 2, 700));
    run("convert in --view alloc -o bytes.collapsed");
    assert_refused(run("diff in bytes.collapsed --view alloc"), "samples or bytes");
    assert_int_equal(run("diff in bytes.collapsed --view alloc --unit samples").status, 0);
}

TEST(counts_have_a_time_only_with_a_period) {
    add_type(SAMPLE_TYPE, "samples", "count");
    put_message(&file, SAMPLE, FIELDS(1, 2, 2, 7));
    assert_refused(run("report in --unit ns"), "use --unit samples");
    add_period("cpu", "milliseconds", 10);
    assert_contains(run("report in").out, "CPU time     70.0 ms in 7 samples\n");
}

TEST(a_file_of_unknown_values_names_them) {
    add_type(SAMPLE_TYPE, "energy", "joules");
    put_message(&file, SAMPLE, FIELDS(1, 2, 2, 7));
    assert_contains(run("report in").err, "no samples that sampler reads; its sample types are "
                                          "energy (joules)");
}

TEST(impossible_samples_are_refused) {
    add_type(SAMPLE_TYPE, "cpu", "nanoseconds");
    size_t size = file.size;
    put_message(&file, SAMPLE, FIELDS(1, 2, 2, (uint64_t)-5));
    assert_refused(run("report in"), "a value is negative");
    file.size = size;
    put_message(&file, SAMPLE, FIELDS(1, 3, 2, 5));
    assert_refused(run("report in"), "location 3, which the file lacks");
    file.size = size;
    put_message(&file, SAMPLE, FIELDS(1, 2, 2, 5, 2, 5));
    assert_refused(run("report in"), "2 values for 1 sample types");
    file.size = size;
    put_varint(&file, SAMPLE << 3 | 2);
    put_varint(&file, (uint64_t)1 << 60);
    assert_refused(run("report in"), "over the limit of 4 MB");
}

TEST(stacks_that_multiply_one_deep_location_meet_the_limit) {
    add_type(SAMPLE_TYPE, "cpu", "nanoseconds");
    struct buffer location = FIELDS(1, 3);
    for (int i = 0; i < 10000; i++)
        put_message(&location, 4, FIELDS(1, 1));
    put_message(&file, LOCATION, location);
    for (int i = 0; i < 10000; i++)
        put_message(&file, SAMPLE, FIELDS(1, 3, 2, 5));
    assert_refused(run("report in"), "frames for each of its bytes");
}

static void save_shop(void) {
    struct draft draft = {.wait_interval = 50 * MS};
    draft_tagged_shop(&draft, 1);
    uint64_t thread = draft_thread(&draft, "pool", 13);
    draft_blocked(&draft, thread, draft_stack(&draft, "a/Pool.take", false), 3 * MS, STATE_PARKED);
    draft_blocked(&draft, thread, draft_stack(&draft, "libc.so:read", false), 70 * MS,
                  STATE_IN_NATIVE);
    draft_flush(&draft);
    file_save("shop.jfr", draft.file.data, draft.file.size);
    draft_free(&draft);
    tool_run("convert shop.jfr --view wall -o shop.pb.gz");
}

TEST(our_own_file_of_the_wall_view_gives_back_every_view_of_time) {
    static const char *const flags[] = {"--view wall", "--view cpu --tag check*", "--view native",
                                        ("--view java --trace " SHOP_TRACE), "--view wait"};
    save_shop();
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        char *outputs[2], command[200];
        for (int side = 0; side < 2; side++) {
            snprintf(command, sizeof command,
                     "convert shop.%s %s --by thread,tag,state,vm --lines --unit ns --format "
                     "collapsed -o -",
                     side ? "pb.gz" : "jfr", flags[i]);
            outputs[side] = strdup(tool_run(command).out);
        }
        assert_true(*outputs[0]);
        assert_string_equal(outputs[1], outputs[0]);
        free(outputs[0]);
        free(outputs[1]);
    }
    assert_null(strstr(tool_run("diff shop.jfr shop.pb.gz --normalize duration").out, "Shop"));
}

TEST(a_file_that_is_cut_anywhere_is_refused_or_loses_nothing) {
    save_shop();
    uint8_t bytes[4096];
    gzFile packed = gzopen("shop.pb.gz", "r");
    size_t size = (size_t)gzread(packed, bytes, sizeof bytes);
    gzclose(packed);
    assert_in_range(size, 100, sizeof bytes - 1);
    for (size_t cut = 1; cut <= size; cut++) {
        file_save("cut", bytes, cut);
        struct outcome result =
            tool_run("convert cut --view wall --unit ns --format collapsed -o -");
        if (result.status == 0 || cut == size) {
            assert_int_equal(collapsed_total(result.out), 12073 * MS);
            assert_null(strstr(result.out, "[unknown"));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        fresh_test(a_cpu_profile_has_its_inlined_frames_lines_and_time),
        fresh_test(a_heap_profile_fills_two_views_and_its_error_goes_by_its_period),
        fresh_test(counts_alone_get_no_bytes),
        fresh_test(bytes_alone_get_no_counts),
        fresh_test(plain_counts_are_compared_with_bytes_only_if_the_user_says_what_they_are),
        fresh_test(counts_have_a_time_only_with_a_period),
        fresh_test(a_file_of_unknown_values_names_them),
        fresh_test(impossible_samples_are_refused),
        fresh_test(stacks_that_multiply_one_deep_location_meet_the_limit),
        fresh_test(our_own_file_of_the_wall_view_gives_back_every_view_of_time),
        fresh_test(a_file_that_is_cut_anywhere_is_refused_or_loses_nothing),
    };
    return cmocka_run_group_tests(tests, tool_enter_folder, tool_leave_folder);
}
