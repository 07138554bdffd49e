#include "cli/profile/profile.h"

#include "cli/profile/name.h"
#include <string.h>

enum { PACKED_FRAME_MAX_BYTES = 5 };

static bool keyed_failed(const struct keyed *table) {
    return table->keys.failed || table->rows.failed;
}

/* Returns the key's number. A new key gets a copy of `row`. */
static uint32_t keyed_add(struct keyed *table, const void *key, size_t key_size, const void *row,
                          size_t row_size) {
    uint32_t before = table->keys.count, number = intern_add(&table->keys, key, key_size);
    if (table->keys.count > before)
        buffer_append(&table->rows, row, row_size);
    return number;
}

static const void *keyed_rows(const struct keyed *table, size_t *count) {
    if (count)
        *count = table->keys.count;
    return table->rows.data;
}

static void keyed_free(struct keyed *table) {
    intern_free(&table->keys);
    buffer_free(&table->rows);
}

bool profile_failed(const struct profile *profile) {
    return profile->names.failed || profile->stacks.failed || profile->scratch.failed ||
           keyed_failed(&profile->frames) || keyed_failed(&profile->threads) ||
           keyed_failed(&profile->jvms) || keyed_failed(&profile->rows) ||
           keyed_failed(&profile->health);
}

void profile_free(struct profile *profile) {
    intern_free(&profile->names);
    intern_free(&profile->stacks);
    keyed_free(&profile->frames);
    keyed_free(&profile->threads);
    keyed_free(&profile->jvms);
    keyed_free(&profile->rows);
    keyed_free(&profile->health);
    buffer_free(&profile->scratch);
}

uint32_t profile_add_name(struct profile *profile, char *text) {
    name_clean(text);
    return intern_add(&profile->names, text, strlen(text));
}

uint32_t profile_add_frame(struct profile *profile, char *text, enum frame_kind kind) {
    name_clean(text);
    return keyed_add(&profile->frames, text, strlen(text), &kind, sizeof kind);
}

/* Frames are packed seven bits a byte, which takes one or two bytes for most. */
uint32_t profile_add_stack(struct profile *profile, const uint32_t *leaf_first, size_t depth) {
    uint8_t *packed = buffer_reserve(&profile->scratch, depth * PACKED_FRAME_MAX_BYTES);
    if (!packed)
        return 0;
    uint8_t *at = packed;
    while (depth > 0) {
        uint32_t frame = leaf_first[--depth];
        for (; frame >= 0x80; frame >>= 7)
            *at++ = (uint8_t)(frame | 0x80);
        *at++ = (uint8_t)frame;
    }
    return intern_add(&profile->stacks, packed, (size_t)(at - packed));
}

uint32_t profile_add_thread(struct profile *profile, struct thread thread) {
    return keyed_add(&profile->threads, &thread, sizeof thread, &thread, sizeof thread);
}

uint32_t profile_add_jvm(struct profile *profile, struct jvm jvm) {
    const uint64_t key[] = {jvm.name, jvm.pid}, recorded_nanos = jvm.recorded_nanos;
    jvm.recorded_nanos = 0;
    uint32_t number = keyed_add(&profile->jvms, key, sizeof key, &jvm, sizeof jvm);
    if (!keyed_failed(&profile->jvms)) {
        struct jvm *known = (struct jvm *)profile->jvms.rows.data + number;
        known->recorded_nanos = add_capped(known->recorded_nanos, recorded_nanos);
        if (jvm.start_nanos < known->start_nanos)
            known->start_nanos = jvm.start_nanos;
    }
    return number;
}

void amount_add(struct amount *sum, struct amount more) {
    sum->nanos = add_capped(sum->nanos, more.nanos);
    sum->events = add_capped(sum->events, more.events);
    sum->untimed = add_capped(sum->untimed, more.untimed);
}

void profile_add_sample(struct profile *profile, struct row_key key, struct amount amount) {
    struct row empty = {.key = key};
    uint32_t number = keyed_add(&profile->rows, &key, sizeof key, &empty, sizeof empty);
    if (!keyed_failed(&profile->rows))
        amount_add(&((struct row *)profile->rows.rows.data)[number].amount, amount);
    amount_add(&profile->total, amount);
}

void profile_add_health(struct profile *profile, struct health health) {
    uint64_t value = health.value;
    health.value = 0;
    uint32_t number =
        keyed_add(&profile->health, &health.name, sizeof health.name, &health, sizeof health);
    if (keyed_failed(&profile->health))
        return;
    struct health *known = (struct health *)profile->health.rows.data + number;
    if (known->unit != HEALTH_IN_BYTES)
        known->value = add_capped(known->value, value);
    else if (value > known->value)
        known->value = value;
}

void profile_add_interval(struct profile *profile, enum activity activity, uint64_t nanos) {
    if (nanos && (!profile->intervals[activity] || nanos < profile->intervals[activity]))
        profile->intervals[activity] = nanos;
}

const char *profile_name(const struct profile *profile, uint32_t name) {
    return intern_get(&profile->names, name, NULL);
}

const char *profile_frame_name(const struct profile *profile, uint32_t frame, size_t *size) {
    return intern_get(&profile->frames.keys, frame, size);
}

enum frame_kind profile_frame_kind(const struct profile *profile, uint32_t frame) {
    return ((const enum frame_kind *)profile->frames.rows.data)[frame];
}

const struct thread *profile_threads(const struct profile *profile, size_t *count) {
    return keyed_rows(&profile->threads, count);
}

const struct jvm *profile_jvms(const struct profile *profile, size_t *count) {
    return keyed_rows(&profile->jvms, count);
}

const struct row *profile_rows(const struct profile *profile, size_t *count) {
    return keyed_rows(&profile->rows, count);
}

const struct health *profile_health(const struct profile *profile, size_t *count) {
    return keyed_rows(&profile->health, count);
}

uint64_t profile_interval(const struct profile *profile) {
    uint64_t smallest = 0, timed = profile->total.events - profile->total.untimed;
    for (int activity = 0; activity < ACTIVITY_COUNT; activity++) {
        uint64_t interval = profile->intervals[activity];
        if (view_includes(profile->view, activity) && interval &&
            (!smallest || interval < smallest))
            smallest = interval;
    }
    if (!smallest && timed)
        smallest = profile->total.nanos / timed;
    return smallest ? smallest : 1;
}

struct stack_walk profile_walk(const struct profile *profile, uint32_t stack) {
    size_t size;
    const uint8_t *packed = (const uint8_t *)intern_get(&profile->stacks, stack, &size);
    return (struct stack_walk){packed, packed + size};
}

int profile_compare_stacks(const struct profile *profile, uint32_t a, uint32_t b) {
    if (a == b)
        return 0;
    size_t a_size, b_size;
    const char *a_bytes = intern_get(&profile->stacks, a, &a_size);
    const char *b_bytes = intern_get(&profile->stacks, b, &b_size);
    int order = memcmp(a_bytes, b_bytes, a_size < b_size ? a_size : b_size);
    return order ? order : (a_size > b_size) - (a_size < b_size);
}
