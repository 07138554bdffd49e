#include "cli/profile/calls.h"

#include <stdlib.h>

void calls_add(struct profile *profile, const struct symbol *symbol, struct call counts) {
    struct call fresh = {.method = profile_add_method(profile, symbol)};
    fresh.descriptor = profile_add_name(profile, symbol->descriptor);
    const uint32_t key[] = {fresh.method, fresh.descriptor};
    uint32_t number = keyed_add(&profile->calls.methods, key, sizeof key, &fresh, sizeof fresh);
    if (keyed_failed(&profile->calls.methods))
        return;
    struct call *call = (struct call *)profile->calls.methods.rows.data + number;
    call->entries = saturating_add(call->entries, counts.entries);
    call->backedges = saturating_add(call->backedges, counts.backedges);
    call->skipped = counts.skipped ? counts.skipped : call->skipped;
    call->is_hot |= counts.is_hot;
}

void calls_add_pattern(struct profile *profile, const char *pattern) {
    uint32_t name = profile_add_name(profile, pattern);
    profile->calls.varies |= profile->calls.pattern && name && name != profile->calls.pattern;
    profile->calls.pattern = name ? name : profile->calls.pattern;
}

void calls_add_sample(struct profile *profile, const struct sample *sample) {
    struct map *stacks = &profile->calls.cpu;
    uint64_t sum = saturating_add(map_get(stacks, sample->key.stack), sample->amount.weight);
    if (sum && 1U << sample->key.activity & views[VIEW_CPU].activities)
        profile->calls.failed |= !map_put(stacks, sample->key.stack, sum);
}

const char *calls_cpu_mismatch(const struct profile *profile) {
    const struct selection *selection = &profile->selection;
    if (profile->calls.varies)
        return "the pattern changed during the recording";
    if (profile_thread_filter(profile) || profile->intervals[INTERVAL_JAVA].was_off)
        return "all Java code was counted, but not all was sampled";
    if (profile->held.running < profile_health_value(profile, "sampledTime"))
        return "the file was filtered or damaged, and lacks some samples";
    if (selection->threads.count || selection->tags.count || selection->includes.count ||
        selection->excludes.count || selection->slower_than || selection->trace[0] ||
        selection->state || selection->targets.count)
        return "the filters apply to the samples alone";
    return NULL;
}

uint64_t *calls_cpu(const struct profile *profile) {
    size_t count;
    profile_methods(profile, &count);
    const struct frame *frames = profile_frames(profile, NULL);
    const struct map *stacks = &profile->calls.cpu;
    uint64_t *nanos = calloc(2 * count + 1, sizeof *nanos),
             *last_stack = nanos + (nanos ? count : 0);
    for (size_t i = 0; nanos && i < stacks->capacity; i++) {
        if (!stacks->entries[i].value)
            continue;
        struct stack_walk walk = profile_walk(profile, (uint32_t)stacks->entries[i].key);
        for (uint32_t frame; stack_next(&walk, &frame);) {
            uint32_t method = frames[frame].method;
            if (last_stack[method] != i + 1) /* A recursive method counts once. */
                nanos[method] = saturating_add(nanos[method], stacks->entries[i].value);
            last_stack[method] = i + 1;
        }
    }
    return nanos;
}
