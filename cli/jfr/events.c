#include "cli/jfr/events.h"

#include "cli/base/progress.h"
#include "cli/jfr/resolve.h"
#include "cli/profile/calls.h"
#include "cli/profile/io_waits.h"
#include "cli/profile/live_snapshot.h"
#include "cli/profile/lock_waits.h"
#include "cli/profile/locks.h"
#include "cli/profile/overlap.h"
#include "cli/profile/timeline_events.h"
#include "cli/profile/unmounted.h"
#include "cli/profile/unread.h"
#include "cli/profile/virtual_threads.h"
#include "common/hash.h"
#include "common/lock_class.h"
#include <stdlib.h>
#include <string.h>

static const uint64_t MAX_WEIGHT = (uint64_t)LIMIT_WEIGHT_DAYS * 24 * 3600 * 1000000000;

/* The events of one type that are not read as samples. */
struct skipped {
    uint64_t count;
    int stack_field;
    bool has_stacks;
};

struct reader {
    struct chunk *chunk;
    struct chunk_selection *selected;
    struct profile *profile;
    struct resolver resolver;
    struct map vm_tags; /* From a pool id to (name number + 1) << 8 | activity. */
    struct map states;
    struct map io_waits; /* From a hash of three pool ids to (io + 1) << 1 | is selected. */
    uint32_t cpu_wait;   /* The frame [waiting for CPU], plus one; 0 until it is needed. */
    uint64_t event_offset;
    uint64_t latest; /* The latest time that any sample covers. */
    bool has_added, has_samples;
    struct skipped *skipped; /* For each type. */
};

static void read_vm_tag(struct reader *reader, const struct record *event, int field,
                        struct row_key *key) {
    uint64_t id = field < 0 ? UINT64_MAX : value_number(event, field);
    uint64_t known = map_get(&reader->vm_tags, id);
    if (!known) {
        struct text text;
        pools_text(&reader->chunk->pools, event, field, &text);
        const char *name = text.size ? text.bytes : "unknown";
        known = (profile_add_name(reader->profile, name) + (uint64_t)1) << 8 |
                view_activity_of_tag(name);
        reader->resolver.out_of_memory |= !map_put(&reader->vm_tags, id, known);
    }
    key->vm_tag = (uint32_t)((known >> 8) - 1);
    key->activity = known & 0xff;
}

static uint32_t name_at(struct reader *reader, const struct record *event, int field) {
    struct text text;
    pools_text(&reader->chunk->pools, event, field, &text);
    return profile_add_name(reader->profile, text.bytes);
}

/* Returns whether --target takes the sample. */
static bool read_io_wait(struct reader *reader, const struct event_plan *plan,
                         const struct record *event, struct row_key *key) {
    struct profile *profile = reader->profile;
    const uint64_t ids[] = {value_number(event, plan->system_call),
                            value_number(event, plan->descriptor),
                            value_number(event, plan->target)};
    if (!(ids[0] | ids[1] | ids[2]))
        return selection_has_target(&profile->selection, "");
    uint64_t hash = hash_bytes(0, ids, sizeof ids), known = map_get(&reader->io_waits, hash);
    if (!known) {
        struct io_wait wait = {.call = name_at(reader, event, plan->system_call)};
        wait.descriptor = name_at(reader, event, plan->descriptor);
        wait.target = name_at(reader, event, plan->target);
        uint32_t io = io_waits_add(profile, wait);
        known = (io + (uint64_t)1) << 1 |
                selection_has_target(&profile->selection, io_waits_target(profile, io));
        reader->resolver.out_of_memory |= !map_put(&reader->io_waits, hash, known);
    }
    key->io = (uint32_t)((known >> 1) - 1);
    return known & 1;
}

/* Returns false if the sample is impossible. */
static bool weigh(struct reader *reader, const struct event_plan *plan, const struct record *event,
                  struct sample *sample) {
    static const char *const states[] = {THREAD_STATES(SCHEMA_AS_NAME)
                                             STATE_NATIVE_UNSPECIFIED_NAME};
    read_vm_tag(reader, event, plan->vm_tag, &sample->key);
    sample->key.state =
        (uint16_t)pools_choose(&reader->chunk->pools, event, plan->state, &reader->states, states,
                               sizeof states / sizeof *states, STATE_UNKNOWN);
    sample->start = chunk_time(reader->chunk, value_number(event, plan->start));
    plan->weigh(plan, event, sample);
    sample->span = sample->span < MAX_WEIGHT ? sample->span : MAX_WEIGHT;
    if (sample->amount.weight > MAX_WEIGHT) {
        damage_note(&reader->chunk->damage, reader->event_offset,
                    "a sample exceeds the limit of " LIMIT_TEXT(LIMIT_WEIGHT_DAYS) " days");
        return false;
    }
    uint64_t end = sample->start + sample->span;
    if (end > reader->latest && end - reader->chunk->extent.from < MAX_WEIGHT)
        reader->latest = end + 1;
    return true;
}

/* A leaf that is a text becomes a marker, as in [unstable_if]. */
static uint32_t text_leaf(struct reader *reader, const struct record *event, int field) {
    struct text text;
    char marker[128];
    pools_text(&reader->chunk->pools, event, field, &text);
    snprintf(marker, sizeof marker, "[%.100s]", text.size ? text.bytes : "unknown");
    return profile_add_marker(reader->profile, marker) + 1;
}

/* Returns the frame to add at the leaf, plus one; or 0. A wait for a CPU gets a marker, so that it
 * does not count as self time of the stack's last method. */
static uint32_t leaf_of(struct reader *reader, const struct event_plan *plan,
                        const struct record *event, const struct sample *sample) {
    if (plan->leaf >= 0 && plan->activity == ACTIVITY_DEOPT)
        return text_leaf(reader, event, plan->leaf);
    if (plan->leaf >= 0)
        return resolve_class(&reader->resolver, event, plan->leaf);
    if (sample->key.state == STATE_WAITING_FOR_CARRIER && plan->activity == ACTIVITY_WAITING)
        return profile_add_marker(reader->profile, WAITING_FOR_CARRIER_MARKER) + 1;
    if (sample->key.state != STATE_WAITING_FOR_CPU || plan->activity != ACTIVITY_WAITING)
        return 0;
    if (!reader->cpu_wait)
        reader->cpu_wait = profile_add_marker(reader->profile, WAITING_FOR_CPU_MARKER) + 1;
    return reader->cpu_wait;
}

static bool is_idle_park(const struct profile *profile, struct row_key key, uint32_t leaf) {
    return key.activity == ACTIVITY_LOCK && key.state == STATE_PARKED &&
           (!leaf || profile_failed(profile) ||
            !lock_class_is_contended(profile_frame_name(profile, leaf - 1, NULL)));
}

/* Other profilers' addresses change as the object moves, and so tell no locks apart. */
static uint32_t name_lock(struct resolver *resolver, const struct event_plan *plan,
                          const struct record *event, uint32_t leaf) {
    uint64_t id = value_number(event, plan->address);
    if (plan->lock_class >= 0)
        leaf = resolve_class(resolver, event, plan->lock_class);
    else if (plan->waited_before < 0)
        return 0;
    return locks_add_name(resolver->profile, resolver->jvm, leaf, id);
}

/* Applies --slower-than. Samples of a slow scope's trace on other threads count too. Cuts the
 * amount down to its part within slow calls. */
static bool is_slow_enough(const struct resolver *resolver, struct sample *sample,
                           struct mounted mounted, struct trace_context context) {
    const struct buffer *index = resolver->profile->selection.slow_index;
    if (!index)
        return true;
    uint64_t time = sample->start + sample->span / 2,
             owner = resolve_owner_key(resolver, sample->key.thread, mounted);
    if (context.is_any && slow_index_has(index, owner, time))
        return true;
    const uint64_t whole = UINT64_C(1) << 32;
    uint64_t part =
        slow_index_part(index, slow_calls_key(owner),
                        (struct range){sample->start, saturating_add(sample->start, sample->span)},
                        sample->wait_length, whole);
    if (!part)
        return context.trace_key && slow_index_has(index, context.trace_key, time);
    sample->amount.weight = saturating_scale(sample->amount.weight, part, whole);
    sample->amount.uncounted = saturating_scale(sample->amount.uncounted, part, whole);
    return true;
}

/* Returns whether the selection takes the event. */
static bool read_sample(struct reader *reader, const struct event_plan *plan,
                        const struct record *event) {
    struct profile *profile = reader->profile;
    struct resolver *resolver = &reader->resolver;
    struct sample sample = {0};
    if (!weigh(reader, plan, event, &sample))
        return false;
    uint32_t leaf = leaf_of(reader, plan, event, &sample);
    bool is_redundant = plan->is_redundant || is_idle_park(profile, sample.key, leaf) ||
                        !datadog_exclude(plan->chunk_context->datadog, &sample);
    unsigned activity = 1U << sample.key.activity;
    reader->has_samples = true;
    profile->activities_seen |= is_redundant ? 0 : activity;
    profile->activities_undersampled |= plan->is_undersampled && !is_redundant ? activity : 0;
    uint64_t *held =
        sample.key.state == STATE_RUNNING ? &profile->held.running : &profile->held.blocked;
    *held = saturating_add(*held, sample.amount.uncounted);
    if (!(selection_activities(&profile->selection) & activity) || !sample_clip(&sample, profile))
        return false;
    if (plan->is_in_snapshot) {
        if (!live_snapshot_note(profile, resolver->jvm, sample.start) || !sample.amount.weight)
            return true;
        sample.key.vm_tag = profile_add_name(profile, live_snapshot_age_bucket(sample.age));
    }
    if (plan->detail >= 0) {
        struct text text;
        pools_text(&reader->chunk->pools, event, plan->detail, &text);
        sample.key.vm_tag = profile_add_name(profile, text.size ? text.bytes : "");
    }

    bool is_selected, missing;
    struct mounted mounted = resolve_mounted(resolver, event, plan->mounted);
    bool is_unmounted =
        mounted.group && value_number(event, plan->thread) == value_number(event, plan->mounted);
    sample.key.thread = is_unmounted ? resolve_unmounted(resolver, &is_selected)
                                     : resolve_thread(resolver, event, plan->thread, &is_selected);
    struct trace_context context = resolve_context(resolver, event, plan->context);
    if ((!is_selected && !mounted.is_selected) || !context.is_selected ||
        !is_slow_enough(resolver, &sample, mounted, context) ||
        !read_io_wait(reader, plan, event, &sample.key))
        return false;
    sample.key.tag = context.tag;
    sample.key.ids = context.ids;
    sample.trace_key = context.trace_key;
    sample.key.mounted = mounted.thread;
    sample.key.stack = resolve_stack(resolver, event, plan->stack, &missing);
    if (leaf)
        sample.key.stack = resolve_leaf(resolver, sample.key.stack, leaf - 1);
    if (plan->uneven >= 0 && value_number(event, plan->uneven))
        sample.key.stack = resolve_uneven(resolver, sample.key.stack);
    if (!sample_select(&sample, profile))
        return false;
    if (is_redundant)
        return true;
    sample.key.lock = name_lock(resolver, plan, event, leaf);
    if (plan->activity == ACTIVITY_BLAME && !value_number(event, plan->thread))
        sample.key.thread = profile_add_thread(
            profile, (struct thread){resolver->jvm, profile_add_name(profile, "[no owner]"), 0});
    if (plan->waited_before >= 0)
        lock_waits_count_once(profile, &sample, resolver->jvm, is_unmounted ? mounted.id : 0,
                              value_number(event, plan->start),
                              value_number(event, plan->waited_before));
    if (plan->is_in_snapshot)
        live_snapshot_hold(profile, &sample);
    else
        sample_add(&sample, profile);
    if (profile->keeps & KEEP_CALLS && plan->chunk_context->recording->counts_calls)
        calls_add_sample(profile, &sample);
    if (is_unmounted && sample.key.activity == ACTIVITY_WAITING)
        unmounted_add_sample(profile, &sample, mounted.id);
    if (mounted.group)
        virtual_threads_add_sample(profile, mounted.group - 1U, sample.amount);
    reader->selected->stacks_missing += missing;
    reader->has_added = true;
    return true;
}

static void skip_event(struct reader *reader, const struct type *type) {
    struct skipped *skipped = &reader->skipped[type - reader->chunk->metadata.types];
    struct record event;
    if (skipped->count++ == 0)
        skipped->stack_field =
            event_kinds_find(type->name) ? -1 : metadata_field(type, "stackTrace");
    if (!skipped->has_stacks && skipped->stack_field >= 0 &&
        value_read_record(reader->chunk->in, type, &event))
        skipped->has_stacks = value_number(&event, skipped->stack_field) != 0;
}

/* The JDK's old objects are candidates for a leak, and its default settings record them. */
static bool names_samples(const char *type) {
    return (strcasestr(type, "sample") && strcmp(type, "jdk.OldObjectSample") != 0) ||
           strstr(type, "profiler.") == type || strstr(type, "datadog.Native") == type;
}

static void note_skipped(const struct reader *reader, struct file_reading *file) {
    const struct metadata *metadata = &reader->chunk->metadata;
    for (size_t i = 0; i < metadata->type_count; i++) {
        const char *type = metadata->types[i].name;
        struct skipped skipped = reader->skipped[i];
        if (!skipped.count)
            continue;
        enum unread_kind kind = !skipped.has_stacks   ? UNREAD_ANY
                                : names_samples(type) ? UNREAD_SAMPLES
                                                      : UNREAD_STACKS;
        unread_add(&file->unread, type, skipped.count, kind);
        if (kind != UNREAD_ANY)
            unread_add(&reader->profile->unread, type, skipped.count, kind);
    }
}

static void read_events(struct reader *reader, const struct event_plan *plans) {
    struct chunk *chunk = reader->chunk;
    struct chunk_cursor cursor = {0};
    for (const struct type *type;
         !input_exhausted(chunk->in) && (type = chunk_next_event(chunk, &cursor));) {
        const struct event_plan *plan = &plans[type - chunk->metadata.types];
        struct record event;
        reader->event_offset = cursor.event;
        progress_step(cursor.event, chunk->in->size);
        if (!plan->weigh)
            skip_event(reader, type);
        if ((!plan->weigh && !plan->read) || !value_read_record(chunk->in, type, &event))
            continue;
        bool is_kept = plan->read ? plan->read(&reader->resolver, chunk, &event)
                                  : read_sample(reader, plan, &event);
        if (!is_kept && reader->selected->is_for_copy)
            buffer_append(&reader->selected->dropped, &cursor.event, sizeof cursor.event);
    }
}

/* Fills in the selected time, and notes it for the warning about overlaps. */
static void finish_extent(const struct reader *reader, struct identity *identity,
                          struct range shared) {
    struct chunk *chunk = reader->chunk;
    struct profile *profile = reader->profile;
    struct chunk_selection *selected = reader->selected;
    /* async-profiler gives a chunk's duration only when it finishes it. */
    if (chunk->extent.to == chunk->extent.from && reader->latest) {
        chunk->extent.to = identity->jvm.extent.to = reader->latest;
        profile_add_jvm(profile, identity->jvm, shared);
    }
    selected->extent = range_clip(profile->selection.range, chunk->extent);
    selected->is_wanted =
        selected->extent.from < selected->extent.to || chunk->extent.from == chunk->extent.to;
    if (reader->has_added && (identity->jvm.pid || jvm_start(&identity->jvm)))
        overlap_add(profile, reader->resolver.jvm, shared.to != 0, selected->extent);
}

bool events_read(struct chunk *chunk, struct file_reading *file, struct profile *profile,
                 struct chunk_selection *selected) {
    struct recording_info *recording = &file->recording;
    struct identity *identity = &recording->identity;
    recording_info_read_jvm(recording, chunk, profile);
    if (!selection_has_jvm(&profile->selection, profile_name(profile, identity->jvm.name),
                           identity->jvm.pid))
        return !profile_failed(profile);
    recording_info_read_settings(recording, chunk, profile);
    selected->is_repeat = overlap_is_repeat(
        profile, hash_word(chunk_fingerprint(chunk), identity->jvm.pid ^ identity->jvm.id));
    if (selected->is_repeat)
        return !profile_failed(profile);
    const struct metadata *metadata = &chunk->metadata;
    struct event_plan *plans = calloc(metadata->type_count, sizeof *plans);
    struct reader reader = {.chunk = chunk,
                            .selected = selected,
                            .profile = profile,
                            .skipped = calloc(metadata->type_count, sizeof *reader.skipped)};
    struct datadog datadog;
    datadog_begin(&datadog, chunk, identity, &file->survey, profile);
    const struct chunk_context chunk_context = {chunk, recording, &datadog,
                                                selected->is_for_copy ? ~0U : profile->keeps};
    struct range shared = identity_shared_time(identity);
    resolve_begin(&reader.resolver, profile, &chunk->pools,
                  profile_add_jvm(profile, identity->jvm, shared));
    bool fits = plans && reader.skipped;
    if (fits) {
        for (size_t i = 0; i < metadata->type_count; i++)
            plans[i] = event_kinds_plan(&chunk_context, &metadata->types[i]);
        read_events(&reader, plans);
        note_skipped(&reader, file);
        finish_extent(&reader, identity, shared);
    }
    file->is_understood |= reader.has_samples || identity->recorder == RECORDER_AGENT;
    map_free(&reader.vm_tags);
    map_free(&reader.states);
    map_free(&reader.io_waits);
    free(reader.skipped);
    free(plans);
    fits &= datadog_end(&datadog);
    return resolve_end(&reader.resolver) && fits && !profile_failed(profile) &&
           !selected->dropped.failed;
}
