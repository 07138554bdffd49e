#include "agent/record/samples.h"

#include "agent/base/clock.h"
#include "agent/hotspot/jvm.h"
#include "agent/jfr/event.h"
#include "agent/model/tags.h"
#include "agent/probes/live.h"
#include "agent/record/call_events.h"
#include "agent/sampling/thread_discovery.h"
#include "agent/symbols/vm_tags.h"
#include "common/hash.h"
#include "common/jfr/encode.h"
#include <inttypes.h>

enum {
    SEED_CAPTURED_STACK = 64,
    SEED_VIRTUAL_THREAD,
    ROLE_BITS = 4,
    TID_LIMIT = SAMPLES_TID_BYTES * 8
};

/* Some viewers show a thread's pool id as its tid, so it is the tid whenever that is still free. */
static uint64_t new_thread_id(struct samples *samples, pid_t tid) {
    uint8_t *byte = &samples->tids_used[tid % TID_LIMIT / 8], bit = (uint8_t)(1U << tid % 8);
    if (tid >= TID_LIMIT || (*byte & bit))
        return TID_LIMIT + samples->names.pools->of[POOL_THREAD].last_id++;
    *byte |= bit;
    return (uint64_t)tid;
}

/* Looks at a thread's name once a flush, and when it has become a Java thread. Returns its id, or 0
 * if it is left out. */
static uint64_t thread_id(struct samples *samples, struct thread *thread, enum vm_tag role) {
    struct thread_record *record = &thread->record;
    if (record->flush == samples->flush && record->is_java == (thread->object != NULL))
        return record->id;
    record->flush = samples->flush;
    char name[THREAD_NAME_SIZE];
    int64_t number;
    bool is_java = record->is_java = thread_discovery_name(thread, name, &number);
    if (!options_select_thread(samples->options, name))
        return record->id = 0;
    record->vm_tag = is_java ? VM_TAG_COUNT : vm_tag_of_thread(name);
    /* JDK 8 gives the kernel no names, so its own threads all have the launcher's. */
    if (!is_java && strcmp(name, "java") == 0 && (role == VM_GC || role == VM_JIT))
        snprintf(name, sizeof name, "%s", role == VM_GC ? "GC thread" : "JIT thread");

    uint64_t name_hash = hash_bytes(is_java, name, strlen(name));
    if (!record->id || name_hash != record->name_hash)
        record->id = new_thread_id(samples, thread->tid);
    else if (record->chunk == samples->chunk)
        return record->id;
    record->name_hash = name_hash;
    record->chunk = samples->chunk;
    struct buffer *out = pools_add_as(samples->names.pools, POOL_THREAD, record->id);
    jfr_put_string(out, name);
    jfr_put(out, (uint64_t)thread->tid);
    jfr_put_string(out, is_java ? name : NULL);
    jfr_put(out, (uint64_t)number);
    jfr_put(out, 0);
    jfr_put(out, false);
    return record->id;
}

static uint64_t virtual_thread_id(struct pools *pools, const struct virtual_thread *mounted) {
    uint64_t key = hash_bytes(hash_word(SEED_VIRTUAL_THREAD, (uint64_t)mounted->id), mounted->name,
                              mounted->name_length * sizeof *mounted->name);
    uint64_t id = map_get(&pools->known, key);
    if (id)
        return id;
    id = TID_LIMIT + pools->of[POOL_THREAD].last_id++;
    struct buffer *out = pools_add_as(pools, POOL_THREAD, id);
    jfr_put_string(out, NULL);
    jfr_put(out, 0);
    jfr_put_utf16(out, mounted->name, mounted->name_length);
    jfr_put(out, (uint64_t)mounted->id);
    jfr_put(out, 0);
    jfr_put(out, true);
    return pools_remember(pools, key, id);
}

static uint64_t context_id(struct pools *pools, const struct context *context) {
    bool has_span = context_has_span(context);
    if (!context->tag && !has_span)
        return 0;
    uint64_t key = hash_bytes(POOL_CONTEXT, context, sizeof *context),
             id = map_get(&pools->known, key);
    if (id)
        return id;
    char trace[33], span[17];
    snprintf(trace, sizeof trace, "%016" PRIx64 "%016" PRIx64, context->span[0], context->span[1]);
    snprintf(span, sizeof span, "%016" PRIx64, context->span[2]);
    uint64_t tag = context->tag ? pools_symbol(pools, tags_name(context->tag)) : 0;
    struct buffer *out = pools_add(pools, POOL_CONTEXT, &id);
    jfr_put(out, tag);
    jfr_put_string(out, has_span ? trace : NULL);
    jfr_put_string(out, has_span ? span : NULL);
    return pools_remember(pools, key, id);
}

static uint64_t mounted_id(struct pools *pools, const struct sample *sample) {
    return sample->is_virtual
               ? virtual_thread_id(pools, (const void *)(sample->frames + sample->frame_count))
               : 0;
}

/* What the counting code calls goes with it. Of the native frames at the leaf, the one nearest the
 * root says what they are all for. Returns how many frames are left in `scratch`. */
static uint32_t encode_frames(struct samples *samples, const struct sample *sample,
                              enum vm_tag *role) {
    struct buffer *out = &samples->scratch;
    uint32_t count = 0;
    bool at_leaf = true;
    buffer_clear(out);
    for (uint32_t i = 0; i < sample->frame_count; i++) {
        struct named_frame frame = frame_names_of_frame(&samples->names, sample->frames[i]);
        at_leaf = at_leaf && !frame_is_java(sample->frames[i]);
        if (frame.is_hidden && frame_is_java(sample->frames[i]))
            out->size = count = 0;
        if (frame.is_hidden)
            continue;
        jfr_put(out, frame.method);
        jfr_put_int(out, frame.line);
        jfr_put_int(out, frame.index);
        jfr_put(out, frame.type);
        count++;
        if (at_leaf && frame.role != VM_TAG_COUNT && *role != VM_AGENT)
            *role = frame.role;
    }
    return count;
}

/* Stacks are known by their 64-bit hashes alone, first as captured and then as written, since
 * different addresses can have the same names. Returns the id, and below it the role. */
static uint64_t stack_entry(struct samples *samples, const struct sample *sample) {
    struct pools *pools = samples->names.pools;
    uint64_t key = hash_bytes(SEED_CAPTURED_STACK, sample->frames,
                              sample->frame_count * sizeof *sample->frames);
    uint64_t entry = map_get(&pools->known, key);
    if (entry)
        return entry;
    enum vm_tag role = VM_TAG_COUNT;
    uint32_t count = encode_frames(samples, sample, &role);
    const struct buffer *bytes = &samples->scratch;
    pools->failed |= bytes->failed;
    uint64_t written_key = hash_bytes(POOL_STACK, bytes->data, bytes->size);
    uint64_t id = map_get(&pools->known, written_key);
    if (!id) {
        struct buffer *out = pools_add(pools, POOL_STACK, &id);
        jfr_put(out, count && frame_marks_cut(sample->frames[sample->frame_count - 1]));
        jfr_put(out, count);
        buffer_append(out, bytes->data, bytes->size);
        pools_remember(pools, written_key, id);
    }
    return pools_remember(pools, key, id << ROLE_BITS | role);
}

static void put_event(const struct samples *samples, const struct sample *sample, uint64_t thread,
                      const struct sample_entries *entries, int64_t weight, struct buffer *events) {
    event_put_sample(events,
                     &(struct sample_event){.ticks = max_i64(sample->time - samples->origin, 0),
                                            .weight = weight,
                                            .span = sample->span,
                                            .thread = thread,
                                            .virtual_thread = entries->mounted,
                                            .stack = entries->stack,
                                            .context = entries->context,
                                            .state = sample->state,
                                            .vm_tag = entries->vm_tag});
}

/* A thread that waits for a CPU may start at any moment, so its stack cannot be read. The one in
 * which it was last seen running stands in or, if that was long ago, the one it was blocked in. */
static int64_t encode_cpu_wait(struct samples *samples, const struct sample *sample,
                               struct buffer *events) {
    struct thread *thread = threads_at(sample->thread);
    struct thread_record *record = &thread->record;
    int64_t weight = record->cpu_wait += sample->weight;
    uint64_t id =
        record->last.chunk == samples->chunk ? thread_id(samples, thread, VM_TAG_COUNT) : 0;
    if (!id)
        return 0;
    record->cpu_wait = 0;
    struct sample_entries entries = record->last;
    /* It may have gone on to another task since. That of a virtual thread cannot be looked up. */
    if (entries.context && !entries.mounted &&
        entries.context != context_id(samples->names.pools, &sample->context))
        entries.context = 0;
    put_event(samples, sample, id, &entries, weight, events);
    return weight;
}

static struct sample_event describe(struct samples *samples, const struct sample *sample) {
    struct pools *pools = samples->names.pools;
    struct sample_event event = {.ticks = max_i64(sample->time - samples->origin, 0),
                                 .weight = sample->weight,
                                 .virtual_thread = mounted_id(pools, sample),
                                 .context = context_id(pools, &sample->context)};
    event.span = max_i64(sample->time + sample->span - samples->origin - event.ticks, 0);
    /* What began before the recording counts only from there on. */
    if (sample->span && sample->kind != SAMPLE_LIVE)
        event.weight = sample->weight / sample->span * event.span;
    if (sample->frame_count)
        event.stack = stack_entry(samples, sample) >> ROLE_BITS;
    if (sample->kind >= SAMPLE_ALLOCATION) {
        char name[CLASS_NAME_SIZE];
        stpcpy(name, sample_class_name(sample));
        jvm_mend_text(name);
        event.object_class = frame_names_of_class(pools, name);
    }
    return event;
}

static void encode_other(struct samples *samples, const struct sample *sample,
                         struct buffer *events) {
    struct sample_event event = describe(samples, sample);
    if (sample->kind != SAMPLE_PAUSE)
        event.thread = thread_id(samples, threads_at(sample->thread), VM_TAG_COUNT);
    if (sample->kind == SAMPLE_PAUSE)
        event_put_pause(events, &event, sample->number);
    else if (sample->kind == SAMPLE_HOT)
        call_events_put_crossed(samples->names.pools, events, &event, sample->number);
    else if (event.thread && sample->kind == SAMPLE_SPAN)
        event_put_span(events, &event);
    else if (event.thread && sample->kind == SAMPLE_ALLOCATION)
        event_put_object(events, JFR_ALLOCATION, &event);
    else if (event.thread)
        event_put_lock(events, sample->kind == SAMPLE_PARK ? JFR_THREAD_PARK : JFR_MONITOR_ENTER,
                       &event);
}

struct census {
    struct samples *samples;
    struct buffer *events;
    int64_t ticks;
};

static void put_live(void *context, const struct sample *sample) {
    const struct census *census = context;
    if (sample->time < census->samples->origin) /* Of a recording that ended in a stuck JVM. */
        return;
    struct sample_event event = describe(census->samples, sample);
    event.ticks = census->ticks;
    event_put_object(census->events, JFR_LIVE_OBJECT, &event);
}

void samples_encode_live(struct samples *samples, struct buffer *events) {
    struct census census = {samples, events, now() - samples->origin};
    event_put_object(events, JFR_LIVE_OBJECT, &(struct sample_event){.ticks = census.ticks});
    live_list(put_live, &census);
}

bool samples_want_name(const struct samples *samples, const struct sample *sample) {
    struct thread *thread = threads_at(sample->thread);
    bool is_due = thread->object && thread->record.flush != samples->flush;
    if (is_due)
        thread->wants_name = true;
    return is_due;
}

int64_t samples_encode(struct samples *samples, const struct sample *sample,
                       struct buffer *events) {
    if (sample->kind != SAMPLE_TIME) {
        encode_other(samples, sample, events);
        return 0;
    }
    if (sample->state == STATE_WAITING_FOR_CPU)
        return encode_cpu_wait(samples, sample, events);
    struct thread *thread = threads_at(sample->thread);
    struct thread_record *record = &thread->record;
    uint64_t stack = stack_entry(samples, sample);
    enum vm_tag role = stack & ((1U << ROLE_BITS) - 1);
    uint64_t id = thread_id(samples, thread, role);
    if (!id)
        return 0;
    if (role == VM_TAG_COUNT)
        role = record->vm_tag;
    bool is_native = sample->vm_tag == VM_NATIVE || sample->vm_tag == VM_RUNTIME;
    struct sample_entries entries = {
        .stack = stack >> ROLE_BITS,
        .mounted = mounted_id(samples->names.pools, sample),
        .context = context_id(samples->names.pools, &sample->context),
        .running_at = sample->state == STATE_RUNNING ? sample->time : 0,
        .chunk = samples->chunk,
        .vm_tag = is_native && role != VM_TAG_COUNT ? role : sample->vm_tag,
    };
    if (entries.running_at || record->last.chunk != samples->chunk ||
        sample->time - record->last.running_at > SECOND)
        record->last = entries;
    put_event(samples, sample, id, &entries, sample->weight, events);
    return sample->weight;
}
