#include "cli/profile/unmounted.h"

#include "common/units.h"
#include <string.h>

#define STRETCH (500 * MILLISECOND)
#define LASTING_WAIT (700 * MILLISECOND)

bool unmounted_is(const struct profile *profile, uint32_t thread) {
    const struct thread *known = profile_threads(profile, NULL) + thread;
    return !known->id && strcmp(profile_name(profile, known->name), UNMOUNTED_THREAD) == 0;
}

static void note_id(struct unmounted_stack *stack, uint64_t start, uint64_t id) {
    if (start < stack->first_start + STRETCH && id > stack->first_newest)
        stack->first_newest = id;
    if (start >= stack->last_start + STRETCH) {
        stack->last_start = start;
        stack->last_oldest[1] = stack->last_oldest[0];
        stack->last_oldest[0] = id;
    }
    stack->last_oldest[0] = min_nonzero(stack->last_oldest[0], id);
}

void unmounted_add_sample(struct profile *profile, const struct sample *sample, uint64_t id) {
    struct keyed_table *table = &profile->unmounted_stacks;
    struct unmounted_stack new = {.first_start = sample->start, .last_start = sample->start};
    uint32_t number = keyed_add(table, &sample->key.stack, sizeof(uint32_t), &new, sizeof new);
    if (keyed_failed(table) || !map_put(&profile->unmounted_index, sample->key.stack, number + 1)) {
        profile->rows.rows.failed = true;
        return;
    }
    struct unmounted_stack *stack = (struct unmounted_stack *)table->rows.data + number;
    stack->weight = saturating_add(stack->weight, sample->amount.weight);
    if (sample->wait_length >= LASTING_WAIT)
        stack->lasting = saturating_add(stack->lasting, sample->amount.weight);
    note_id(stack, sample->start, id);
}

const struct unmounted_stack *unmounted_find_stack(const struct profile *profile, uint32_t stack) {
    uint64_t place = map_get(&profile->unmounted_index, stack);
    return place ? (const struct unmounted_stack *)keyed_rows(&profile->unmounted_stacks, NULL) +
                       place - 1
                 : NULL;
}

uint32_t unmounted_count(const struct profile *profile, uint32_t thread, uint64_t nanos) {
    uint32_t jvm = profile_threads(profile, NULL)[thread].jvm;
    uint64_t recorded = profile_jvms(profile, NULL)[jvm].recorded_nanos;
    uint64_t count = recorded ? saturating_add(nanos, recorded / 10 * 9) / recorded : 1;
    return count > INT32_MAX ? INT32_MAX : count ? (uint32_t)count : nanos > 0;
}
