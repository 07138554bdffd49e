/* Rewrites the classes that rewrite_test builds, and keeps what came of it. */
#pragma once
#include "agent/bytecode/rewrite.h"
#include "native-tests/agent/bytecode/class_builder.h"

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
    bool unsaved; /* Keeps the class out of seed_folder. */
} the;

/* If set, each class that is built is saved there, as a seed for the fuzzer. */
static const char *seed_folder;

static inline int32_t choose(void *context, const struct method_view *method) {
    assert_ptr_equal(context, &the);
    unsigned turn = the.asked++ % METHODS_MAX;
    the.views[turn] = *method;
    the.why[turn] = ACCEPTED;
    return the.numbers[turn];
}

static inline void refuse(void *context, int32_t number, enum refusal why) {
    assert_ptr_equal(context, &the);
    unsigned turn = (the.asked - 1) % METHODS_MAX;
    assert_int_equal(number, the.numbers[turn]);
    the.why[turn] = (int)why;
    the.refused++;
}

/* Works on a copy of just that size, so that AddressSanitizer sees a read past the end. */
static inline enum rewritten rewrite_bytes(struct span bytes) {
    static const struct rewrite_plan plan = {"a/Helper", "count", choose, refuse, &the};
    static uint8_t *copy;
    free(copy);
    copy = malloc(bytes.size + !bytes.size);
    assert_non_null(copy);
    memcpy(copy, bytes.data, bytes.size);
    the.asked = the.refused = 0;
    struct utf8 name;
    bool named = rewrite_class_name(copy, bytes.size, &name);
    enum rewritten result = rewrite_class(copy, bytes.size, &plan, &the.output);
    assert_true(result == REWRITE_UNREADABLE ? the.asked == 0 : named);
    assert_int_equal(the.output.size > 0, result == REWRITTEN);
    return result;
}

static inline void save_seed(void) {
    static unsigned saved;
    char path[4096];
    snprintf(path, sizeof path, "%s/%u.class", seed_folder, saved++);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_int_equal(fwrite(the.input.data, 1, the.input.size, file), the.input.size);
    assert_int_equal(fclose(file), 0);
}

static inline enum rewritten rewrite_before(void) {
    build_class(&the.before, &the.input);
    if (seed_folder && !the.unsaved)
        save_seed();
    enum rewritten result = rewrite_bytes(span_of(&the.input));
    if (result == REWRITTEN)
        take_class(span_of(&the.output), &the.after);
    return result;
}

/* Rewrites a class of that one method, and returns the refusal or ACCEPTED. */
static inline int verdict(struct method method) {
    the.before.methods[0] = method;
    the.before.method_count = 1;
    enum rewritten result = rewrite_before();
    assert_int_equal(result, the.refused ? REWRITE_UNCHANGED : REWRITTEN);
    return the.why[0];
}

static inline const struct method *rewritten(struct method method) {
    assert_int_equal(verdict(method), ACCEPTED);
    return &the.after.methods[0];
}

static inline int reset(void **state) {
    (void)state;
    buffer_free(&the.input);
    buffer_free(&the.output);
    buffer_free(&the.code);
    buffer_free(&the.table);
    memset(&the, 0, sizeof the);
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
