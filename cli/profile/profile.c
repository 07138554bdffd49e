#include "cli/profile/profile.h"

#include "cli/base/name.h"
#include "cli/profile/latency.h"
#include <string.h>

bool profile_failed(const struct profile *profile) {
    return profile->names.failed || profile->stacks.failed || profile->scratch.failed ||
           profile->stack_filter_cache.failed || keyed_failed(&profile->methods) ||
           keyed_failed(&profile->frames) || keyed_failed(&profile->threads) ||
           keyed_failed(&profile->jvms) || keyed_failed(&profile->rows) ||
           keyed_failed(&profile->virtual_groups) || keyed_failed(&profile->health) ||
           keyed_failed(&profile->series) || profile->scopes.failed || profile->pauses.failed ||
           keyed_failed(&profile->pause_sums.by_operation) ||
           keyed_failed(&profile->pause_sums.by_cause) || profile->pause_sums.safepoints.failed ||
           profile->pause_sums.collections.failed || profile->points.failed ||
           profile->counted_times.failed || keyed_failed(&profile->io_waits) ||
           profile->cpu_loads.failed || profile->cpu_readings.failed ||
           profile->overlap.extents.failed || keyed_failed(&profile->deadlocked) ||
           keyed_failed(&profile->calls.methods) || profile->calls.failed ||
           profile->latency.failed || profile->live_snapshot.held.failed;
}

void profile_free(struct profile *profile) {
    library_names_free(&profile->library_names);
    intern_free(&profile->names);
    intern_free(&profile->stacks);
    keyed_free(&profile->methods);
    keyed_free(&profile->frames);
    keyed_free(&profile->threads);
    keyed_free(&profile->virtual_groups);
    keyed_free(&profile->jvms);
    map_free(&profile->jvm_index.numbers);
    map_free(&profile->jvm_index.namesakes);
    keyed_free(&profile->unread);
    keyed_free(&profile->io_waits);
    buffer_free(&profile->cpu_loads);
    buffer_free(&profile->cpu_readings);
    keyed_free(&profile->rows);
    keyed_free(&profile->health);
    keyed_free(&profile->series);
    keyed_free(&profile->deadlocked);
    map_free(&profile->lock_names);
    buffer_free(&profile->scopes);
    buffer_free(&profile->pauses);
    keyed_free(&profile->pause_sums.by_operation);
    keyed_free(&profile->pause_sums.by_cause);
    buffer_free(&profile->pause_sums.safepoints);
    buffer_free(&profile->pause_sums.collections);
    buffer_free(&profile->points);
    buffer_free(&profile->counted_times);
    map_free(&profile->latest_scopes);
    map_free(&profile->listed_virtual);
    keyed_free(&profile->unmounted_stacks);
    map_free(&profile->unmounted_index);
    map_free(&profile->overlap.chunks);
    map_free(&profile->latest_waits);
    buffer_free(&profile->overlap.extents);
    keyed_free(&profile->calls.methods);
    map_free(&profile->calls.cpu);
    latency_free(profile);
    map_free(&profile->live_snapshot.times);
    buffer_free(&profile->live_snapshot.held);
    buffer_free(&profile->stack_filter_cache);
    buffer_free(&profile->warnings);
    buffer_free(&profile->scratch);
}

const char *profile_take_scratch(struct profile *profile) {
    if (profile->names.count == 0)
        intern_add(&profile->names, "", 0);
    buffer_append(&profile->scratch, "", 1);
    profile->scratch.size = 0;
    if (profile->scratch.failed)
        return "";
    name_clean((char *)profile->scratch.data);
    return (const char *)profile->scratch.data;
}

uint32_t profile_add_name(struct profile *profile, const char *text) {
    buffer_append_text(&profile->scratch, text ? text : "");
    const char *name = profile_take_scratch(profile);
    return intern_add(&profile->names, name, strlen(name));
}

uint32_t profile_add_thread(struct profile *profile, struct thread thread) {
    return keyed_add(&profile->threads, &thread, sizeof thread, &thread, sizeof thread);
}

void amount_add(struct amount *sum, struct amount more) {
    sum->weight = saturating_add(sum->weight, more.weight);
    sum->counted = saturating_add(sum->counted, more.counted);
    sum->uncounted = saturating_add(sum->uncounted, more.uncounted);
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
        known->value = saturating_add(known->value, value);
    else if (value > known->value)
        known->value = value;
}

void profile_add_interval(struct profile *profile, enum interval interval, uint64_t nanos) {
    uint64_t *smallest = &profile->intervals[interval].smallest;
    profile->intervals[interval].was_off |= nanos == 0;
    *smallest = min_nonzero(*smallest, nanos);
}

void profile_add_thread_filter(struct profile *profile, const char *globs) {
    uint32_t name = strcmp(globs, "*") != 0 ? profile_add_name(profile, globs) : 0;
    profile->thread_filter.varies |=
        profile->thread_filter.is_known && name != profile->thread_filter.globs;
    profile->thread_filter.is_known = true;
    if (!profile->thread_filter.globs)
        profile->thread_filter.globs = name;
}

const char *profile_thread_filter(const struct profile *profile) {
    uint32_t name = profile->thread_filter.globs;
    return name ? profile_name(profile, name) : NULL;
}

const char *profile_name(const struct profile *profile, uint32_t name) {
    return intern_get(&profile->names, name, NULL);
}

const char *profile_tag_name(const struct profile *profile, uint32_t tag) {
    return tag ? profile_name(profile, tag) : NO_TAG;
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

const struct jvm *profile_jvm_of(const struct profile *profile, struct row_key key) {
    return profile_jvms(profile, NULL) + profile_threads(profile, NULL)[key.thread].jvm;
}

/* Allows 1%, because intervals that are measured in ticks differ a little between JVMs. */
static bool intervals_differ(const struct profile *profile, unsigned activities) {
    uint64_t smallest = 0, largest = 0;
    for (int i = 0; i < ACTIVITY_COUNT; i++) {
        if (!(activities & 1U << i))
            continue;
        smallest = min_nonzero(smallest, profile->foreign_intervals[i].smallest);
        if (profile->foreign_intervals[i].largest > largest)
            largest = profile->foreign_intervals[i].largest;
    }
    return largest - smallest > smallest / 100;
}

/* The JDK always samples native code at another interval than Java code. That alone does not count
 * as mixed: those samples skip so many threads that their time is no better than their count. */
bool profile_has_mixed_intervals(const struct profile *profile) {
    bool differ = profile->own_events || intervals_differ(profile, WITH(IN_NATIVE));
    for (const struct view *view = views; view->name; view++)
        differ |= intervals_differ(profile, view->activities & ~WITH(IN_NATIVE));
    return differ && profile->foreign_samples && !profile->untimed;
}

uint64_t profile_interval(const struct profile *profile, const struct view *view) {
    uint64_t smallest = 0;
    for (int i = 0; i < INTERVAL_COUNT; i++)
        if (interval_specs[i].activities & view->activities)
            smallest = min_nonzero(smallest, profile->intervals[i].smallest);
    for (int i = 0; i < ACTIVITY_COUNT; i++)
        if (view->activities & 1U << i && !profile->untimed)
            smallest = min_nonzero(smallest, profile->foreign_intervals[i].smallest);
    if (!smallest && profile->own_events)
        smallest = profile->total.uncounted / profile->own_events;
    return smallest ? smallest : 1;
}

uint64_t profile_health_value(const struct profile *profile, const char *name) {
    size_t count;
    const struct health *all = profile_health(profile, &count);
    for (size_t i = 0; i < count; i++)
        if (strcmp(profile_name(profile, all[i].name), name) == 0)
            return all[i].value;
    return 0;
}

uint64_t profile_dropped(const struct profile *profile) {
    size_t count;
    uint64_t sum = 0;
    const struct health *all = profile_health(profile, &count);
    for (size_t i = 0; i < count; i++)
        if (strncmp(profile_name(profile, all[i].name), "dropped", strlen("dropped")) == 0)
            sum = saturating_add(sum, all[i].value);
    return sum;
}
