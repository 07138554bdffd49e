#include "cli/profile/profile.h"

#include "cli/profile/name.h"
#include <string.h>

enum { PACKED_FRAME_MAX_BYTES = 5 };

const char *const kind_names[] = {
    [KIND_JAVA] = "java", [KIND_NATIVE] = "native", [KIND_MARKER] = ""};

bool profile_failed(const struct profile *profile) {
    return profile->names.failed || profile->stacks.failed || profile->scratch.failed ||
           keyed_failed(&profile->frames) || keyed_failed(&profile->threads) ||
           keyed_failed(&profile->jvms) || keyed_failed(&profile->rows) ||
           keyed_failed(&profile->families) || keyed_failed(&profile->health);
}

void profile_free(struct profile *profile) {
    intern_free(&profile->names);
    intern_free(&profile->stacks);
    keyed_free(&profile->frames);
    keyed_free(&profile->threads);
    keyed_free(&profile->families);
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
static uint8_t *pack_frame(uint8_t *at, uint32_t frame) {
    for (; frame >= 0x80; frame >>= 7)
        *at++ = (uint8_t)(frame | 0x80);
    *at++ = (uint8_t)frame;
    return at;
}

uint32_t profile_add_stack(struct profile *profile, const uint32_t *leaf_first, size_t depth) {
    uint8_t *packed = buffer_reserve(&profile->scratch, depth * PACKED_FRAME_MAX_BYTES);
    if (!packed)
        return 0;
    uint8_t *at = packed;
    while (depth > 0)
        at = pack_frame(at, leaf_first[--depth]);
    return intern_add(&profile->stacks, packed, (size_t)(at - packed));
}

uint32_t profile_add_leaf(struct profile *profile, uint32_t stack, uint32_t leaf) {
    size_t size;
    const char *callers = intern_get(&profile->stacks, stack, &size);
    uint8_t *packed = buffer_reserve(&profile->scratch, size + PACKED_FRAME_MAX_BYTES);
    if (!packed)
        return 0;
    memcpy(packed, callers, size);
    return intern_add(&profile->stacks, packed, (size_t)(pack_frame(packed + size, leaf) - packed));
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

void profile_add_interval(struct profile *profile, enum interval interval, uint64_t nanos) {
    uint64_t *smallest = &profile->intervals[interval].smallest;
    profile->intervals[interval].was_off |= nanos == 0;
    if (nanos && (!*smallest || nanos < *smallest))
        *smallest = nanos;
}

void profile_add_thread_filter(struct profile *profile, char *globs) {
    uint32_t name = *globs && strcmp(globs, "*") != 0 ? profile_add_name(profile, globs) + 1 : 0;
    profile->thread_filter.varies |=
        profile->thread_filter.is_known && name != profile->thread_filter.globs;
    profile->thread_filter.is_known = true;
    if (!profile->thread_filter.globs)
        profile->thread_filter.globs = name;
}

const char *profile_thread_filter(const struct profile *profile) {
    uint32_t name = profile->thread_filter.globs;
    return name ? profile_name(profile, name - 1) : NULL;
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
    for (int i = 0; i < INTERVAL_COUNT; i++) {
        uint64_t interval = profile->intervals[i].smallest;
        if (interval_specs[i].activities & profile->selection.view->activities && interval &&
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
