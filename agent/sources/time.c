/* The options `java`, `native` and `wait`: samples of where threads spend their time. The samples
 * come from agent/sampling, which the recording runs itself. This source also runs
 * probes/virtual_waits.h, for itself and for `lock`. */
#include "agent/base/clock.h"
#include "agent/model/threads.h"
#include "agent/probes/virtual_waits.h"
#include "agent/recompile/recompile.h"
#include "agent/record/downsample.h"
#include "agent/record/pinning.h"
#include "agent/record/running_stacks.h"
#include "agent/sampling/io_probe.h"
#include "agent/sources/source.h"
#include "common/hash.h"
#include <stdlib.h>

/* Each of these is downsampled on its own, so that each has the right total. */
enum time_kind {
    TIME_JAVA,
    TIME_NATIVE,
    TIME_BLOCKED_IN_NATIVE,
    TIME_WAIT,
    TIME_CPU_WAIT,
    TIME_KINDS
};

/* An event that is ready to be written, with what Health says of it. */
struct time_event {
    struct sample_event fields;
    uint8_t walk_counter, flaw;
};

struct time_thread {
    struct running_stacks stacks;
    int64_t unplaced; /* Time for which it was preempted, and that waits for a stack that fits. */
};

/* The state of one thread that is needed only while the agent samples for other consumers too. */
struct shared_thread {
    struct downsampler downsamplers[TIME_KINDS];
    /* Each consumer's flush cuts every blocked thread's time into one more sample. So this event is
     * held back until its own consumer's flush, and takes in the samples that continue it. */
    struct time_event blocked;
    uint64_t blocked_key; /* Or 0 if none is held back. */
};

struct time_state {
    struct shared_thread *threads; /* NULL until it is needed. */
    struct downsampler unmounted;  /* For all virtual threads that have no carrier. */
    uint32_t held_back;
    int unplaced;       /* The threads that have such time. */
    int64_t changed_at; /* When the consumer's options last changed. */
};

static enum time_kind kind_of(const struct sample *sample) {
    if (sample->state == STATE_RUNNING)
        return sample->vm_tag == VM_NATIVE || sample->vm_tag == VM_RUNTIME ? TIME_NATIVE
                                                                           : TIME_JAVA;
    if (sample->state == STATE_IN_NATIVE)
        return TIME_BLOCKED_IN_NATIVE;
    return sample->state == STATE_WAITING_FOR_CPU ? TIME_CPU_WAIT : TIME_WAIT;
}

static int64_t interval_of(const struct options *options, enum time_kind kind) {
    if (kind == TIME_JAVA)
        return options->java;
    return kind == TIME_NATIVE || kind == TIME_BLOCKED_IN_NATIVE ? options->native : options->wait;
}

static void put(struct encoder *encoder, const struct time_event *event) {
    enum health_field flaw_counter = sample_flaw_counter(event->flaw);
    bool is_running = event->fields.state == STATE_RUNNING;
    event_put_sample(&encoder->events, &event->fields);
    encoder->samples++;
    encoder->health[HEALTH_samples]++;
    encoder->health[event->walk_counter]++;
    if (flaw_counter != HEALTH_FIELD_COUNT)
        encoder->health[flaw_counter]++;
    encoder->health[is_running ? HEALTH_sampledTime : HEALTH_blockedTime] += event->fields.weight;
    if (is_running && event->fields.is_uneven)
        encoder->health[HEALTH_unevenTime] += event->fields.weight;
}

static struct time_event begin_event(const struct encoder *encoder, const struct sample *sample,
                                     int64_t weight) {
    return (struct time_event){{.ticks = encoder_ticks(encoder, sample->time),
                                .weight = weight,
                                .span = sample->span,
                                .waits = sample->state == STATE_WAITING_FOR_CPU ? 0 : sample->waits,
                                .state = sample->state,
                                .vm_tag = sample->vm_tag,
                                .is_uneven = sample->is_uneven},
                               sample->walk_counter,
                               sample->flaw};
}

static struct time_thread *thread_of(const struct source_context *context, uint32_t thread) {
    return (struct time_thread *)context->thread_states + thread;
}

static void set_unplaced(struct source_context *context, uint32_t thread, int64_t time) {
    int64_t *unplaced = &thread_of(context, thread)->unplaced;
    ((struct time_state *)context->state)->unplaced += (time > 0) - (*unplaced > 0);
    *unplaced = time;
}

/* Gives a wait for a CPU the stack of a sample of the running thread, or holds it back until there
 * is one. Returns false if the wait is better off with its own frames. */
static bool place_cpu_wait(struct source_context *context, const struct sample *sample,
                           int64_t weight) {
    struct encoder *encoder = context->encoder;
    const struct time_thread *thread = thread_of(context, sample->thread);
    const struct running_stack *stack =
        running_stacks_find(&thread->stacks, sample, encoder->chunk);
    if (!stack && sample->frame_count)
        return false;
    if (!stack) {
        set_unplaced(context, sample->thread, thread->unplaced + weight);
        return true;
    }
    struct time_event event = begin_event(encoder, sample, weight);
    event.flaw = MARKER_NONE;
    event.fields.thread = encoder_thread(encoder, sample->thread, &(enum vm_tag){VM_TAG_COUNT});
    event.fields.stack = stack->stack;
    event.fields.vm_tag = stack->vm_tag;
    event.fields.virtual_thread = stack->virtual_thread;
    /* A virtual thread's scope cannot be looked up. A thread that no poll has found preempted may
     * have been in another scope then. */
    struct event_context scope = encoder_context(encoder, &sample->context);
    if (stack->virtual_thread)
        event.fields.context = stack->context;
    else if (sample->place != PLACE_UNKNOWN || event_context_equals(scope, stack->context))
        event.fields.context = scope;
    put(encoder, &event);
    return true;
}

/* Takes the time that is held back for the thread, as a wait that ends at `end`. */
static struct sample take_unplaced(struct source_context *context, uint32_t thread, int64_t end) {
    int64_t time = thread_of(context, thread)->unplaced;
    set_unplaced(context, thread, 0);
    return (struct sample){.time = end - time,
                           .weight = time,
                           .span = time,
                           .thread = thread,
                           .walk_counter = HEALTH_walkedFromOutside,
                           .state = STATE_WAITING_FOR_CPU};
}

static void note_running(struct source_context *context, const struct sample *sample,
                         const struct sample_event *event) {
    running_stacks_add(&thread_of(context, sample->thread)->stacks, sample, event,
                       context->encoder->chunk);
    struct sample wait = take_unplaced(context, sample->thread, sample->time);
    if (wait.weight)
        place_cpu_wait(context, &wait, wait.weight);
}

static struct time_event describe(struct source_context *context, const struct sample *sample,
                                  int64_t weight) {
    struct encoder *encoder = context->encoder;
    struct time_event event = begin_event(encoder, sample, weight);
    struct sample_event *fields = &event.fields;
    struct sample *pinned = pinning_mark(sample);
    struct encoded_stack stack = encoder_stack(encoder, pinned ? pinned : sample);
    free(pinned);
    fields->stack = stack.id;
    fields->virtual_thread = encoder_virtual_thread(encoder, sample);
    fields->thread = sample->is_unmounted ? fields->virtual_thread
                                          : encoder_thread(encoder, sample->thread, &stack.vm_tag);
    fields->context = encoder_context(encoder, &sample->context);
    fields->io = encoder_io(encoder, sample->io);
    if ((sample->vm_tag == VM_NATIVE || sample->vm_tag == VM_RUNTIME) &&
        stack.vm_tag != VM_TAG_COUNT)
        fields->vm_tag = stack.vm_tag;
    if (stack.is_truncated)
        event.flaw = MARKER_TRUNCATED;

    bool is_running = sample->state == STATE_RUNNING;
    /* New timers start just before the event that records the new settings. A sample from that
     * moment must not seem to have been taken under the old ones. */
    int64_t changed_at = ((const struct time_state *)context->state)->changed_at;
    if (is_running && sample->time < changed_at)
        fields->ticks = encoder_ticks(encoder, changed_at);
    if (is_running && context->options->wait && sample->flaw != MARKER_UNSEEN)
        note_running(context, sample, fields);
    return event;
}

/* For time that has found no sample of the running thread. */
static void put_unplaced(struct source_context *context, uint32_t thread) {
    _Alignas(struct sample) char memory[sizeof(struct sample) + sizeof(uint64_t)];
    struct sample *wait = (struct sample *)memory;
    *wait = take_unplaced(context, thread, now());
    if (!wait->weight)
        return;
    wait->flaw = MARKER_UNSEEN;
    wait->frames[wait->frame_count++] = frame_make(KIND_MARKER, MARKER_UNSEEN);
    struct time_event event = describe(context, wait, wait->weight);
    put(context->encoder, &event);
}

/* Returns NULL when out of memory. The consumer then gets more samples than it asked for, with the
 * right weights. */
static struct shared_thread *find_shared(struct source_context *context, uint32_t thread) {
    struct time_state *state = context->state;
    if (!state->threads)
        state->threads = calloc(threads_capacity(), sizeof *state->threads);
    return state->threads ? &state->threads[thread] : NULL;
}

static void put_held_back(struct source_context *context, struct shared_thread *shared) {
    if (!shared->blocked_key)
        return;
    put(context->encoder, &shared->blocked);
    shared->blocked_key = 0;
    ((struct time_state *)context->state)->held_back--;
}

/* Equal for samples whose events would differ only in their times. Never 0. */
static uint64_t key_of(const struct sample *sample) {
    uint64_t key = hash_word(sample->state,
                             sample->is_virtual ? (uint64_t)sample_virtual_thread(sample)->id : 0);
    key = hash_bytes(hash_word(key, io_wait_key(sample->io)), &sample->context,
                     sizeof sample->context);
    return hash_bytes(key, sample->frames, sample->frame_count * sizeof *sample->frames) | 1;
}

/* Merges the sample into the held-back event, with `weight`, if the two have the same key and the
 * sample starts within `gap` of the event's end. Returns whether it did. */
static bool extend_held_back(const struct encoder *encoder, struct shared_thread *shared,
                             const struct sample *sample, int64_t weight, uint64_t key,
                             int64_t gap) {
    struct sample_event *held = &shared->blocked.fields;
    int64_t start = encoder_ticks(encoder, sample->time);
    if (key != shared->blocked_key || start > held->ticks + held->span + gap)
        return false;
    held->span = max_i64(held->span, start + sample->span - held->ticks);
    held->weight += weight;
    held->waits += sample->waits;
    return true;
}

static bool encode_unmounted(struct source_context *context, const struct sample *sample) {
    struct time_state *state = context->state;
    int64_t interval = context->options->wait, weight = sample->weight;
    if (!interval || !encoder_selects_sample(context->encoder, sample))
        return false;
    if (interval > context->environment->combined.wait)
        weight = downsample(&state->unmounted, weight, interval, (uint64_t)sample->time);
    if (!weight)
        return false;
    struct time_event event = describe(context, sample, weight);
    put(context->encoder, &event);
    return true;
}

static bool encode(struct source_context *context, const struct sample *sample) {
    if (sample->is_unmounted)
        return encode_unmounted(context, sample);
    struct encoder *encoder = context->encoder;
    enum time_kind kind = kind_of(sample);
    int64_t interval = interval_of(context->options, kind), weight = sample->weight;
    if (!encoder_selects(encoder, sample->thread))
        return false;
    if (sample->ends_preemption && context->options->wait)
        describe(context, sample,
                 0); /* Keeps its stack, even if the sample itself is not wanted. */
    if (!interval || !weight)
        return false;

    /* The agent can sample more finely than a lone consumer too, just after the others have left.
     */
    bool agent_is_finer = interval > interval_of(&context->environment->combined, kind);
    struct shared_thread *shared = agent_is_finer || context->environment->consumers > 1
                                       ? find_shared(context, sample->thread)
                                       : NULL;
    /* Downsample before merging. If the rest of a long wait bypassed the downsampler, that would
     * have a whole interval to go after each long wait, and would never keep a short wait that
     * follows. */
    if (shared && agent_is_finer)
        weight = downsample(&shared->downsamplers[kind], weight, interval, (uint64_t)sample->time);
    bool is_held_back = shared && (kind == TIME_BLOCKED_IN_NATIVE || kind == TIME_WAIT);
    uint64_t key = is_held_back ? key_of(sample) : 0;
    if (is_held_back && extend_held_back(encoder, shared, sample, weight, key, interval))
        return true;
    if (!weight)
        return false;
    if (kind == TIME_CPU_WAIT && place_cpu_wait(context, sample, weight))
        return true;

    struct time_event event = describe(context, sample, weight);
    if (!is_held_back) {
        put(encoder, &event);
        return true;
    }
    put_held_back(context, shared);
    shared->blocked = event;
    shared->blocked_key = key;
    ((struct time_state *)context->state)->held_back++;
    return true;
}

static void configure(struct source_context *context, const struct options *before) {
    ((struct time_state *)context->state)->changed_at = before ? now() : 0;
}

static int64_t poll(struct source_context *context, int64_t time) {
    int64_t due = SOURCE_NEVER;
    if (context->options->recompile && context->options->java &&
        recompile_poll(time, context->environment->combined.java, &due))
        context->environment->ask_to_collect(SOURCE_time, false);
    return min_i64(due, virtual_waits_poll(time));
}

static void collect(JNIEnv *jni) {
    if (jni)
        recompile_step(jni);
}

static void flush(struct source_context *context, bool is_last) {
    (void)is_last;
    struct time_state *state = context->state;
    for (uint32_t thread = 0; state->held_back; thread++)
        put_held_back(context, &state->threads[thread]);
    for (uint32_t thread = 0; state->unplaced; thread++)
        put_unplaced(context, thread);
}

static void forget_thread(struct source_context *context, uint32_t thread) {
    struct time_state *state = context->state;
    put_unplaced(context, thread);
    if (!state->threads)
        return;
    put_held_back(context, &state->threads[thread]);
    state->threads[thread] = (struct shared_thread){0};
}

static void close_state(struct source_context *context) {
    free(((struct time_state *)context->state)->threads);
}

static size_t memory(void) { return io_probe_memory() + virtual_waits_memory(); }

const struct source time_source = {
    .switches = OPTION_BIT(java) | OPTION_BIT(native) | OPTION_BIT(wait),
    .parameters = OPTION_BIT(targets),
    .types = {JFR_EXECUTION_SAMPLE, JFR_NATIVE_METHOD_SAMPLE, JFR_WAIT_SAMPLE},
    .set = virtual_waits_set,
    .catch_up = virtual_waits_catch_up,
    .memory = memory,
    .state_size = sizeof(struct time_state),
    .thread_state_size = sizeof(struct time_thread),
    .configure = configure,
    .encode = encode,
    .collect = collect,
    .poll = poll,
    .flush = flush,
    .forget_thread = forget_thread,
    .close = close_state,
};
