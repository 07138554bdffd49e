/* Recordings that are live, cut short or damaged. */
#include "native-tests/cli/recording.h"
#include "native-tests/cli/tool.h"

#include <stdlib.h>
#include <string.h>

enum { FLUSHES = 3, PER_FLUSH = 10, SAMPLES = FLUSHES * PER_FLUSH };

static struct draft draft;
static size_t checkpoints[FLUSHES], events[FLUSHES], event_size;

/* Each flush has samples of a stack of its own. */
static void record(void) {
    static const char *const stacks[FLUSHES] = {"A.run|A.one", "A.run|l.so:two", "A.run|A.three"};
    draft_chunk(&draft, draft.file.size ? 2 : 1, 10 * MS, 10 * MS);
    uint64_t thread = draft_thread(&draft, "work", 5);
    for (int flush = 0; flush < FLUSHES; flush++) {
        uint64_t stack = draft_stack(&draft, stacks[flush], false);
        for (int i = 0; i < PER_FLUSH; i++)
            draft_sample(&draft, thread, stack, 10 * MS, VM_C2);
        event_size = draft.events.size / PER_FLUSH;
        events[flush] = draft_flush(&draft);
        checkpoints[flush] = draft.checkpoint;
    }
}

static const char EVERYTHING[] = "A.run;A.one 10\nA.run;two 10\nA.run;A.three 10\n";

static struct outcome assert_damaged_from(size_t offset) {
    char where[64];
    snprintf(where, sizeof where, "a.jfr: damaged from byte %zu: ", offset);
    struct outcome result = tool_collapse(&draft.file, "");
    assert_contains(result.err, where);
    assert_int_equal(result.status, 0);
    return result;
}

static void assert_sound(const char *collapsed) {
    struct outcome result = tool_collapse(&draft.file, "");
    assert_string_equal(result.err, "");
    assert_string_equal(result.out, collapsed);
}

TEST(a_file_cut_at_any_byte_gives_every_whole_sample_with_its_names) {
    record();
    const size_t size = draft.file.size;
    for (size_t cut = 1; cut < size; cut += cut < checkpoints[0] - 400 ? 97 : 1) {
        uint64_t whole = 0;
        for (int i = 0; i < SAMPLES; i++)
            whole += events[i / PER_FLUSH] + (i % PER_FLUSH + 1) * event_size <= cut;
        draft.file.size = cut;
        struct outcome result = tool_collapse(&draft.file, "");
        assert_int_equal(collapsed_total(result.out), whole);
        assert_null(strchr(result.out, '['));
        assert_contains(result.err, cut < 4 ? "not a JFR" : "cut short");
        assert_true(result.status == 0 || cut < checkpoints[0]);
    }
}

TEST(an_event_of_size_zero_costs_only_itself) {
    record();
    size_t victim = events[1] + 4 * event_size;
    draft.file.data[victim] = 0;
    struct outcome result = assert_damaged_from(victim);
    assert_contains(result.err, "size zero");
    assert_string_equal(result.out, "A.run;A.one 10\nA.run;two 9\nA.run;A.three 10\n");
}

TEST(a_size_that_swallows_later_events_does_not_hide_them) {
    record();
    draft.file.data[events[0]] = (uint8_t)(4 * event_size);
    assert_int_equal(collapsed_total(assert_damaged_from(events[0]).out), SAMPLES - 1);
}

TEST(a_checkpoint_with_a_damaged_size_still_gives_its_names) {
    record();
    draft.file.data[checkpoints[1]] ^= 0x15;
    assert_string_equal(assert_damaged_from(checkpoints[1]).out, EVERYTHING);
}

TEST(samples_whose_checkpoint_is_wiped_out_are_kept_and_marked) {
    record();
    memset(draft.file.data + checkpoints[1], 0, events[1] - checkpoints[1]);
    struct outcome result = assert_damaged_from(checkpoints[1]);
    assert_contains(result.err, "the stacks of 10 samples are lost");
    assert_string_equal(result.out, "A.run;A.one 10\nA.run;A.three 10\n"
                                    "[incomplete: lost from the file] 10\n");
}

TEST(a_wrong_number_in_the_header_loses_nothing) {
    const size_t fields[] = {HEADER_CHUNK_SIZE, HEADER_LAST_CHECKPOINT, HEADER_METADATA};
    const uint64_t values[] = {0, 100, 1 << 30, INT64_MAX, UINT64_MAX};
    for (size_t field = 0; field < COUNT_OF(fields); field++) {
        for (size_t value = 0; value < COUNT_OF(values); value++) {
            draft_free(&draft);
            record();
            draft_set_header(&draft, fields[field], values[value]);
            assert_string_equal(tool_collapse(&draft.file, "").out, EVERYTHING);
        }
    }
}

TEST(a_chunk_after_one_cut_short_is_read_whole) {
    record();
    size_t cut_event = events[2] + 5 * event_size;
    draft.file.size = cut_event + 3;
    record();
    assert_int_equal(collapsed_total(assert_damaged_from(cut_event).out), 2 * SAMPLES - 5);
}

TEST(a_chunk_that_lost_its_metadata_uses_that_of_the_one_before) {
    record();
    record();
    memset(draft.file.data + draft.chunk + CHUNK_HEADER_SIZE, 0xff, 200);
    assert_int_equal(collapsed_total(assert_damaged_from(draft.chunk + CHUNK_HEADER_SIZE).out),
                     2 * SAMPLES);
}

TEST(stray_bytes_after_the_last_chunk_get_a_warning_and_zeros_none) {
    record();
    draft_zeros(&draft, 20000);
    assert_sound(EVERYTHING);
    size_t end = draft.file.size;
    buffer_append(&draft.file, "stray bytes", 11);
    assert_string_equal(assert_damaged_from(end).out, EVERYTHING);
}

TEST(a_flush_that_the_header_does_not_cover_is_recovered) {
    record();
    draft_set_header(&draft, HEADER_CHUNK_SIZE, checkpoints[2]);
    draft_set_header(&draft, HEADER_LAST_CHECKPOINT, checkpoints[1]);
    assert_string_equal(assert_damaged_from(checkpoints[2]).out, EVERYTHING);
}

TEST(a_chunk_marked_unfinished_is_read_with_a_warning) {
    record();
    draft.file.data[HEADER_STATE] = 3;
    struct outcome result = tool_collapse(&draft.file, "");
    assert_contains(result.err, "never finished");
    assert_string_equal(result.out, EVERYTHING);
}

TEST(a_flush_that_padding_still_hides_is_no_damage) {
    record();
    size_t padding = draft.file.size;
    draft_padding(&draft, 1000);
    draft_sample(&draft, 0, draft_stack(&draft, "A.hidden", false), 10 * MS, VM_C2);
    draft_flush(&draft);
    draft_zeros(&draft, padding + 1000 - draft.file.size);
    draft_set_header(&draft, HEADER_CHUNK_SIZE, draft.file.size);
    assert_sound(EVERYTHING);
}

TEST(padding_may_reach_past_its_chunk_and_over_the_next) {
    record();
    draft_padding(&draft, 1 << 20);
    draft_zeros(&draft, 100);
    draft_set_header(&draft, HEADER_CHUNK_SIZE, draft.file.size);
    assert_sound(EVERYTHING);
    record();
    assert_sound("A.run;A.one 20\nA.run;two 20\nA.run;A.three 20\n");
}

TEST(damage_that_reads_as_padding_does_not_hide_the_flushes_after_it) {
    record();
    memcpy(draft.file.data + events[0], (uint8_t[]){0xff, 0x7f, JFR_PADDING}, 3);
    assert_int_equal(collapsed_total(assert_damaged_from(events[0]).out), SAMPLES - 1);
}

TEST(samples_cut_off_from_the_checkpoint_behind_them_are_kept_and_marked) {
    record();
    const uint64_t entries_of_one_frame = 6;
    draft_sample(&draft, 0, draft.last_id + entries_of_one_frame, 10 * MS, VM_C2);
    draft_flush(&draft);
    size_t cut = draft.file.size;
    draft_stack(&draft, "A.late", false);
    draft_flush(&draft);
    assert_contains(tool_collapse(&draft.file, "").out, "A.late 1\n");
    draft.file.size = cut;
    assert_contains(assert_damaged_from(cut).out, "[incomplete: lost from the file] 1\n");
}

TEST(a_chunk_may_start_inside_one_that_is_yet_to_be_shortened) {
    record();
    record();
    draft.chunk = 0;
    draft_set_header(&draft, HEADER_CHUNK_SIZE, draft.file.size);
    assert_sound("A.run;A.one 20\nA.run;two 20\nA.run;A.three 20\n");
}

TEST(a_blank_chunk_is_a_recording_of_nothing) {
    draft_header(&draft);
    jfr_put_blank_metadata(&draft.file);
    draft_flush(&draft);
    struct outcome result = tool_collapse(&draft.file, "");
    assert_int_equal(result.status, 0);
    assert_null(strstr(result.err, "damaged"));
    record();
    assert_sound(EVERYTHING);
}

TEST(a_sample_with_an_impossible_weight_is_left_out) {
    record();
    draft_sample(&draft, 0, 0, UINT64_MAX, VM_C2);
    size_t offset = draft_flush(&draft);
    assert_string_equal(assert_damaged_from(offset).out, EVERYTHING);
}

TEST(a_flipped_byte_in_a_sample_costs_at_most_its_neighbours) {
    record();
    uint64_t seed = 1;
    for (size_t at = events[1]; at < checkpoints[2]; at++) {
        uint8_t flip = (uint8_t)(next_random(&seed) % 255 + 1);
        draft.file.data[at] ^= flip;
        const char *out = tool_collapse(&draft.file, "--unit ns").out;
        /* A flipped byte can turn a sample into a valid one with another stack or weight. */
        assert_in_range(strtoull(strstr(out, "A.one ") + strlen("A.one "), NULL, 10), 100 * MS,
                        110 * MS);
        assert_in_range(strtoull(strstr(out, "A.three ") + strlen("A.three "), NULL, 10), 100 * MS,
                        110 * MS);
        assert_contains(out, "A.run;two ");
        draft.file.data[at] ^= flip;
    }
}

TEST(random_damage_never_crashes_or_prints_a_control_character) {
    record();
    draft_health(&draft, (uint64_t[HEALTH_FIELD_COUNT]){1, 2, 3});
    draft_flush(&draft);
    struct buffer copy = {0};
    uint64_t seed = 2;
    int with_samples = 0;
    for (int round = 0; round < 1500; round++) {
        buffer_clear(&copy);
        buffer_append(&copy, draft.file.data, draft.file.size);
        /* Most of the file is metadata, so two rounds in three damage only the rest. */
        size_t from = round % 3 ? checkpoints[0] - 300 : 0;
        for (uint64_t flips = 1 + next_random(&seed) % 6; flips > 0; flips--)
            copy.data[from + next_random(&seed) % (copy.size - from)] = (uint8_t)next_random(&seed);
        if (round % 5 == 0)
            copy.size -= next_random(&seed) % 500;
        file_save("a.jfr", copy.data, copy.size);
        struct outcome result =
            tool_run(round % 2 ? "report a.jfr --by vm"
                               : "convert a.jfr --by jvm,thread --format collapsed -o -");
        assert_in_range(result.status, 0, 1);
        for (const char *at = result.out; *at; at++)
            assert_true(*at == '\n' || (uint8_t)*at >= ' ');
        with_samples += strstr(result.out, "A.run") != NULL;
    }
    buffer_free(&copy);
    assert_in_range(with_samples, 1000, 1500);
}

static int free_draft(void **state) {
    (void)state;
    draft_free(&draft);
    return 0;
}

#define CASE(name) cmocka_unit_test_teardown(name, free_draft)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_file_cut_at_any_byte_gives_every_whole_sample_with_its_names),
        CASE(an_event_of_size_zero_costs_only_itself),
        CASE(a_size_that_swallows_later_events_does_not_hide_them),
        CASE(a_checkpoint_with_a_damaged_size_still_gives_its_names),
        CASE(samples_whose_checkpoint_is_wiped_out_are_kept_and_marked),
        CASE(a_wrong_number_in_the_header_loses_nothing),
        CASE(a_chunk_after_one_cut_short_is_read_whole),
        CASE(a_chunk_that_lost_its_metadata_uses_that_of_the_one_before),
        CASE(stray_bytes_after_the_last_chunk_get_a_warning_and_zeros_none),
        CASE(a_flush_that_the_header_does_not_cover_is_recovered),
        CASE(a_chunk_marked_unfinished_is_read_with_a_warning),
        CASE(a_flush_that_padding_still_hides_is_no_damage),
        CASE(padding_may_reach_past_its_chunk_and_over_the_next),
        CASE(damage_that_reads_as_padding_does_not_hide_the_flushes_after_it),
        CASE(samples_cut_off_from_the_checkpoint_behind_them_are_kept_and_marked),
        CASE(a_chunk_may_start_inside_one_that_is_yet_to_be_shortened),
        CASE(a_blank_chunk_is_a_recording_of_nothing),
        CASE(a_sample_with_an_impossible_weight_is_left_out),
        CASE(a_flipped_byte_in_a_sample_costs_at_most_its_neighbours),
        CASE(random_damage_never_crashes_or_prints_a_control_character),
    };
    return cmocka_run_group_tests(tests, tool_enter_folder, tool_leave_folder);
}
