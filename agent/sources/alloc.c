/* The option `alloc`: sampled allocations. A sample's weight is in bytes. */
#include "agent/probes/allocations.h"
#include "agent/probes/throttle.h"
#include "agent/record/downsample.h"
#include "agent/sources/source.h"

static bool prepare(JNIEnv *jni, struct error *err) {
    (void)jni;
    return allocations_prepare(err);
}

static void start(JNIEnv *jni, const struct options *combined) {
    (void)jni;
    allocations_set_interval(combined->alloc);
}

static void stop(JNIEnv *jni) {
    (void)jni;
    allocations_set_interval(0);
}

static void set(const struct options *combined) {
    throttle_set_optional(SOURCE_alloc, combined->optional & OPTION_BIT(alloc));
}

static void add_callbacks(jvmtiEventCallbacks *callbacks) {
    callbacks->SampledObjectAlloc = allocations_on_sample;
}

/* A sample weighs at least the interval that it was taken at, so only those that were taken for a
 * consumer with a shorter one are downsampled. */
static bool encode(struct source_context *context, const struct sample *sample) {
    struct encoder *encoder = context->encoder;
    struct downsampler *downsampler = (struct downsampler *)context->thread_states + sample->thread;
    int64_t weight =
        downsample(downsampler, sample->weight, context->options->alloc, (uint64_t)sample->time);
    struct sample_event event;
    if (!weight || !encoder_describe_with_thread(encoder, sample, &event))
        return false;
    event.weight = weight;
    event_put_object(&encoder->events, JFR_ALLOCATION, &event);
    return true;
}

const struct source alloc_source = {
    .switches = OPTION_BIT(alloc),
    .types = {JFR_ALLOCATION},
    .prepare = prepare,
    .start = start,
    .change = start,
    .stop = stop,
    .set = set,
    .add_callbacks = add_callbacks,
    .thread_state_size = sizeof(struct downsampler),
    .encode = encode,
};
