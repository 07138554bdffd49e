#include "agent/record/samples.h"

#include "agent/api/tags.h"
#include "agent/clock/census.h"
#include "agent/clock/now.h"
#include "agent/record/event.h"
#include "agent/symbols/roles.h"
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
    bool is_java = record->is_java = census_name(thread, name, &number);
    if (!options_select_thread(samples->options, name))
        return record->id = 0;
    record->vm_tag = is_java ? VM_TAG_COUNT : roles_of_thread(name);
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

/* Of the native frames at the leaf, the one nearest the root says what they are all for. */
static enum vm_tag encode_stack(struct samples *samples, const struct sample *sample) {
    struct buffer *out = &samples->scratch;
    enum vm_tag role = VM_TAG_COUNT;
    bool at_leaf = true;
    buffer_clear(out);
    jfr_put(out, sample->frame_count && frame_marks_cut(sample->frames[sample->frame_count - 1]));
    jfr_put(out, sample->frame_count);
    for (uint32_t i = 0; i < sample->frame_count; i++) {
        struct named_frame frame = names_of_frame(&samples->names, sample->frames[i]);
        jfr_put(out, frame.method);
        jfr_put_int(out, frame.line);
        jfr_put_int(out, frame.index);
        jfr_put(out, frame.type);
        at_leaf = at_leaf && !frame_is_java(sample->frames[i]);
        if (at_leaf && frame.role != VM_TAG_COUNT && role != VM_AGENT)
            role = frame.role;
    }
    return role;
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
    enum vm_tag role = encode_stack(samples, sample);
    const struct buffer *bytes = &samples->scratch;
    pools->failed |= bytes->failed;
    uint64_t written_key = hash_bytes(POOL_STACK, bytes->data, bytes->size);
    uint64_t id = map_get(&pools->known, written_key);
    if (!id) {
        buffer_append(pools_add(pools, POOL_STACK, &id), bytes->data, bytes->size);
        pools_remember(pools, written_key, id);
    }
    return pools_remember(pools, key, id << ROLE_BITS | role);
}

static void put_event(const struct samples *samples, const struct sample *sample, uint64_t thread,
                      const struct sample_entries *entries, int64_t weight, struct buffer *events) {
    event_put_sample(events,
                     &(struct sample_event){.ticks = later(sample->time - samples->origin, 0),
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

static void encode_lasting(struct samples *samples, const struct sample *sample,
                           struct buffer *events) {
    struct pools *pools = samples->names.pools;
    struct sample_event event = {.ticks = later(sample->time - samples->origin, 0)};
    event.span = later(sample->time + sample->span - samples->origin - event.ticks, 0);
    if (sample->kind == SAMPLE_PAUSE) {
        event_put_pause(events, &event, sample->number);
    } else if ((event.thread = thread_id(samples, threads_at(sample->thread), VM_TAG_COUNT))) {
        event.virtual_thread = mounted_id(pools, sample);
        event.context = context_id(pools, &sample->context);
        event_put_span(events, &event);
    }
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
        encode_lasting(samples, sample, events);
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
