#include "cli/analysis/pinning.h"

#include <stdlib.h>
#include <string.h>

const struct pin_reason pin_reasons[] = {
    {PINNED_BY_MONITOR, "synchronized", "by synchronized in",
     " Use a ReentrantLock there, or JDK 24 or later."},
    {PINNED_BY_NATIVE, "native frame", "by the native call",
     " Make that call on a platform thread."},
    {PINNED_BY_CLASS, "class initialisation", "by class initialisation in",
     " Do not block in a static initialiser."},
    {PINNED, "other", "in", ""},
    {0},
};

bool pinning_of_row(const struct profile *profile, const struct row *row, struct pin *pin) {
    if (!(1U << row->key.activity & OFF_CPU))
        return false;
    const struct frame *frames = profile_frames(profile, NULL);
    struct stack_walk walk = profile_walk(profile, row->key.stack);
    struct frame caller = {.method = NO_METHOD};
    for (uint32_t frame; stack_next(&walk, &frame);) {
        enum frame_kind kind = profile_frame_kind(profile, frame);
        caller = kind == KIND_JAVA ? frames[frame] : caller;
        for (uint32_t i = 0; kind == KIND_MARKER && pin_reasons[i].marker; i++) {
            if (caller.method != NO_METHOD &&
                !strcmp(profile_method_name(profile, frames[frame].method),
                        pin_reasons[i].marker)) {
                *pin = (struct pin){caller.method, caller.line, i, row->amount.weight};
                return true;
            }
        }
    }
    return false;
}

static int by_time(const void *a, const void *b) {
    uint64_t first = ((const struct pin *)a)->nanos, second = ((const struct pin *)b)->nanos;
    return (first < second) - (first > second);
}

struct pin *pinning_rank(const struct profile *profile, const bool *is_chosen, size_t *count) {
    size_t row_count;
    const struct row *rows = profile_rows(profile, &row_count);
    struct keyed_table table = {0};
    for (size_t i = 0; i < row_count && !keyed_failed(&table); i++) {
        struct pin pin;
        if ((is_chosen && !is_chosen[i]) || !pinning_of_row(profile, &rows[i], &pin))
            continue;
        const uint32_t key[] = {pin.method, pin.line, pin.reason};
        pin.nanos = 0;
        uint32_t number = keyed_add(&table, key, sizeof key, &pin, sizeof pin);
        if (keyed_failed(&table))
            break;
        struct pin *sum = (struct pin *)table.rows.data + number;
        sum->nanos = saturating_add(sum->nanos, rows[i].amount.weight);
    }
    const struct pin *sums = keyed_rows(&table, count);
    struct pin *pins = keyed_failed(&table) ? NULL : calloc(*count + 1, sizeof *pins);
    if (pins && *count) {
        memcpy(pins, sums, *count * sizeof *pins);
        qsort(pins, *count, sizeof *pins, by_time);
    }
    keyed_free(&table);
    return pins;
}
