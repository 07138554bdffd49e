/* The option `slow`: tag and span scopes, and timed calls, that last longer than a threshold. */
#include "agent/calls/timed_methods.h"
#include "agent/probes/slow_scopes.h"
#include "agent/sources/source.h"
#include "common/jfr/encode.h"

static void set(const struct options *combined) { slow_scopes_set_threshold(combined->slow); }

struct naming {
    struct pools *pools;
    uint64_t method;
};

static void name_method(void *argument, const struct timed_method *timed) {
    struct naming *naming = argument;
    const struct counted_method *method = &timed->method;
    naming->method = frame_names_of_method(naming->pools, method->holder, method->name,
                                           method->descriptor, method->access);
}

static bool encode(struct source_context *context, const struct sample *sample) {
    struct buffer *out = &context->encoder->events;
    struct sample_event event;
    struct naming naming = {&context->encoder->pools, 0};
    if (sample->span < context->options->slow ||
        (sample->number && !timed_methods_describe(sample->number - 1, context->options->latency,
                                                   name_method, &naming)) ||
        !encoder_describe_with_thread(context->encoder, sample, &event))
        return false;
    size_t start = event_begin_with_duration(out, JFR_SPAN, &event);
    event_put_mounted_and_context(out, &event);
    jfr_put(out, (uint64_t)event.weight);
    jfr_put(out, naming.method);
    jfr_end_event(out, start);
    return true;
}

const struct source slow_source = {
    .switches = OPTION_BIT(slow),
    .types = {JFR_SPAN},
    .set = set,
    .encode = encode,
};
