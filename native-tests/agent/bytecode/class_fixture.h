/* Rewrites the classes that a test builds, and keeps the results in `fixture`. */
#pragma once
#include "agent/bytecode/rewrite.h"
#include "native-tests/agent/bytecode/class_builder.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { ACCEPTED = -1 };

static struct fixture {
    struct class before, after;
    struct buffer input, output, code, table;
    int32_t numbers[METHODS_MAX]; /* What `choose` answers, in turn. */
    unsigned asked, refused;
    struct method_view views[METHODS_MAX]; /* Their texts last until the next rewrite. */
    int why[METHODS_MAX];
    enum purpose purpose;
    bool unsaved; /* Keeps the class out of seed_folder. */
} fixture;

/* If set, each class that is built is saved there, as a seed for the fuzzer. */
static const char *seed_folder;

static inline int32_t choose(void *context, const struct method_view *method) {
    assert_ptr_equal(context, &fixture);
    unsigned turn = fixture.asked++ % METHODS_MAX;
    fixture.views[turn] = *method;
    fixture.why[turn] = ACCEPTED;
    return fixture.numbers[turn];
}

static inline void refuse(void *context, int32_t number, enum refusal why) {
    assert_ptr_equal(context, &fixture);
    unsigned turn = (fixture.asked - 1) % METHODS_MAX;
    assert_int_equal(number, fixture.numbers[turn]);
    fixture.why[turn] = (int)why;
    fixture.refused++;
}

/* Works on a copy of just that size, so that AddressSanitizer sees a read past the end. */
static inline enum rewritten rewrite_bytes(struct span bytes) {
    const struct rewrite_plan plan = {"a/Helper", "count",  choose,
                                      refuse,     &fixture, fixture.purpose};
    static uint8_t *copy;
    free(copy);
    copy = malloc(bytes.size + !bytes.size);
    assert_non_null(copy);
    memcpy(copy, bytes.data, bytes.size);
    fixture.asked = fixture.refused = 0;
    struct utf8 name;
    bool named = rewrite_class_name(copy, bytes.size, &name);
    enum rewritten result = rewrite_class(copy, bytes.size, &plan, &fixture.output);
    assert_true(result == REWRITE_UNREADABLE ? fixture.asked == 0 : named);
    assert_int_equal(fixture.output.size > 0, result == REWRITTEN);
    return result;
}

static inline void save_seed(void) {
    static unsigned saved;
    char path[4096];
    snprintf(path, sizeof path, "%s/%s-%u.class", seed_folder, program_invocation_short_name,
             saved++);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_int_equal(fwrite(fixture.input.data, 1, fixture.input.size, file), fixture.input.size);
    assert_int_equal(fclose(file), 0);
}

static inline enum rewritten rewrite_before(void) {
    build_class(&fixture.before, &fixture.input);
    if (seed_folder && !fixture.unsaved)
        save_seed();
    enum rewritten result = rewrite_bytes(span_of(&fixture.input));
    if (result == REWRITTEN)
        take_class(span_of(&fixture.output), &fixture.after);
    return result;
}

/* Rewrites a class of that one method, and returns the refusal or ACCEPTED. */
static inline int refusal_of(struct method method) {
    fixture.before.methods[0] = method;
    fixture.before.method_count = 1;
    enum rewritten result = rewrite_before();
    assert_int_equal(result, fixture.refused ? REWRITE_UNCHANGED : REWRITTEN);
    return fixture.why[0];
}

static inline const struct method *rewritten(struct method method) {
    assert_int_equal(refusal_of(method), ACCEPTED);
    assert_int_equal(fixture.after.methods[0].added_locals,
                     fixture.purpose == PURPOSE_TIME ? 2 : 0);
    return &fixture.after.methods[0];
}

static inline int reset(void **state) {
    (void)state;
    buffer_free(&fixture.input);
    buffer_free(&fixture.output);
    buffer_free(&fixture.code);
    buffer_free(&fixture.table);
    memset(&fixture, 0, sizeof fixture);
    return 0;
}

/* The helper's Methodref in a class of one method, and the calls of method number 0. */
enum { HELPER = FIRST_METHOD_NAME + 2 + 5 };
#define ENTRY SIPUSH, U2(0), INVOKESTATIC, U2(HELPER)
#define STUB SIPUSH, U2(1), INVOKESTATIC, U2(HELPER)

#define assert_at(pointer, ...) \
    assert_memory_equal(pointer, BYTES(__VA_ARGS__).data, BYTES(__VA_ARGS__).size)
#define assert_span(span, ...)                                  \
    do {                                                        \
        assert_int_equal((span).size, BYTES(__VA_ARGS__).size); \
        assert_at((span).data, __VA_ARGS__);                    \
    } while (0)
