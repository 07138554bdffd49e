#include "common/jfr/encode.h"
#include "native-tests/testing.h"
#include "native-tests/varint.h"
#include <stdio.h>
#include <stdlib.h>

TEST(values_have_the_bytes_that_jfr_defines) {
    static const uint8_t expected[] = {0x7f, 0x80, 1, 0xff, 0xff, 0xff, 0xff, 0x0f,
                                       0,    3,    0, 3,    2,    'h',  'i'};
    struct buffer out = {0};
    jfr_put(&out, 127);
    jfr_put(&out, 128);
    jfr_put_int(&out, -1);
    jfr_put_string(&out, NULL);
    jfr_put_string(&out, "");
    jfr_put_string(&out, "hi");
    assert_int_equal(out.size, sizeof expected);
    assert_memory_equal(out.data, expected, sizeof expected);
    buffer_free(&out);
}

TEST(integers_of_every_width_decode_again) {
    struct buffer out = {0};
    uint64_t seed = 4;
    for (int i = 0; i < 6400; i++) {
        uint64_t value = next_random(&seed) >> i % 64;
        buffer_clear(&out);
        jfr_put(&out, value);
        const uint8_t *at = out.data;
        assert_int_equal(take_varint(&at), value);
        assert_ptr_equal(at, out.data + out.size);
    }
    buffer_free(&out);
}

TEST(an_events_size_counts_its_own_bytes) {
    static const size_t cases[][2] = {
        {0, 2}, {125, 127}, {126, 129}, {16380, 16383}, {16381, 16385}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer out = {0};
        jfr_put(&out, 9);
        size_t start = jfr_begin_event(&out, JFR_CHECKPOINT);
        for (size_t k = 0; k < cases[i][0]; k++)
            jfr_put(&out, k % 100);
        jfr_end_event(&out, start);

        const uint8_t *at = out.data + 1;
        assert_int_equal(out.size, 1 + cases[i][1]);
        assert_int_equal(take_varint(&at), cases[i][1]);
        assert_int_equal(take_varint(&at), JFR_CHECKPOINT);
        for (size_t k = 0; k < cases[i][0]; k++)
            assert_int_equal(*at++, k % 100);
        buffer_free(&out);
    }
}

TEST(fixed_pools_are_keyed_by_their_enums) {
    struct buffer out = {0};
    assert_int_equal(jfr_put_fixed_pools(&out, FRAME_TYPE_COUNT), 3);
    const uint8_t start[] = {JFR_FRAME_TYPE, FRAME_TYPE_COUNT, FRAME_INTERPRETED, 3, 11, 'I'};
    const uint8_t end[] = {VM_AGENT, 3, 5, 'a', 'g', 'e', 'n', 't'};
    assert_memory_equal(out.data, start, sizeof start);
    assert_memory_equal(out.data + out.size - sizeof end, end, sizeof end);
    buffer_free(&out);
}

/* The metadata as text: a line for each class, with its name and those of its fields. */
struct outline {
    char strings[2048][96];
    bool declared[256], used[256], has_region;
    FILE *text;
    uint64_t id;
};

static void outline_element(struct outline *outline, const uint8_t **at) {
    const char *element = outline->strings[take_varint(at)];
    outline->has_region |= strcmp(element, "region") == 0;
    for (uint64_t count = take_varint(at); count > 0; count--) {
        const char *key = outline->strings[take_varint(at)];
        const char *value = outline->strings[take_varint(at)];
        if (strcmp(key, "name") == 0)
            fprintf(outline->text, "%s%s", strcmp(element, "class") == 0 ? "\n" : " ", value);
        if (strcmp(key, "id") == 0)
            outline->declared[strtol(value, NULL, 10)] = true;
        if (strcmp(key, "class") == 0)
            outline->used[strtol(value, NULL, 10)] = true;
    }
    for (uint64_t count = take_varint(at); count > 0; count--)
        outline_element(outline, at);
}

static char *outline_of(void (*put)(struct buffer *), struct outline *outline) {
    struct buffer out = {0};
    put(&out);
    const uint8_t *at = out.data;
    assert_int_equal(take_varint(&at), out.size);
    assert_int_equal(take_varint(&at), JFR_METADATA);
    at += 2;
    outline->id = take_varint(&at);
    uint64_t count = take_varint(&at);
    assert_in_range(count, 1, COUNT_OF(outline->strings));
    for (uint64_t i = 0; i < count; i++) {
        assert_int_equal(*at++, 3);
        int length = (int)take_varint(&at);
        snprintf(outline->strings[i], sizeof *outline->strings, "%.*s", length, at);
        at += length;
    }
    char *text;
    size_t size;
    outline->text = open_memstream(&text, &size);
    outline_element(outline, &at);
    fclose(outline->text);
    assert_ptr_equal(at, out.data + out.size);
    assert_true(outline->has_region);
    buffer_free(&out);
    return text;
}

static void put_metadata(struct buffer *out) { jfr_put_metadata(out, 0); }

TEST(the_metadata_declares_every_type_that_it_uses) {
    static struct outline outline;
    free(outline_of(put_metadata, &outline));
    assert_true(outline.used[JFR_STACK_FRAME]);
    for (int id = 0; id < 256; id++)
        assert_true(outline.declared[id] || !outline.used[id]);
    assert_false(outline.declared[JFR_PADDING] || outline.declared['L']);
}

TEST(fields_that_other_readers_take_by_position_are_in_their_order) {
    static struct outline outline;
    char *text = outline_of(put_metadata, &outline);
    assert_contains(text, "\njdk.ExecutionSample startTime sampledThread stackTrace state "
                          "extensionSize extensionType ");
    assert_contains(text, "\njava.lang.Thread osName osThreadId javaName javaThreadId ");
    assert_contains(text, "\njava.lang.Class classLoader name package modifiers ");
    assert_contains(text, "\njdk.types.Method type name descriptor modifiers hidden\n");
    assert_contains(text, "\njdk.types.StackFrame method lineNumber bytecodeIndex type\n");
    assert_contains(text, "\njdk.types.StackTrace truncated frames\n");
    free(text);
}

TEST(blank_metadata_declares_one_primitive_and_has_another_id) {
    static struct outline full, blank;
    free(outline_of(put_metadata, &full));
    char *text = outline_of(jfr_put_blank_metadata, &blank);
    assert_string_equal(text, "\nboolean");
    assert_int_not_equal(blank.id, full.id);
    free(text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_have_the_bytes_that_jfr_defines),
        cmocka_unit_test(integers_of_every_width_decode_again),
        cmocka_unit_test(an_events_size_counts_its_own_bytes),
        cmocka_unit_test(fixed_pools_are_keyed_by_their_enums),
        cmocka_unit_test(the_metadata_declares_every_type_that_it_uses),
        cmocka_unit_test(fields_that_other_readers_take_by_position_are_in_their_order),
        cmocka_unit_test(blank_metadata_declares_one_primitive_and_has_another_id),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
