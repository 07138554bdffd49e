/* The option `slow`: tag and span scopes that last longer than a threshold. */
#include "agent/probes/slow_scopes.h"
#include "agent/sources/source.h"
#include "common/jfr/encode.h"

static void set(const struct options *combined) { slow_scopes_set_threshold(combined->slow); }

static bool encode(struct source_context *context, const struct sample *sample) {
    struct buffer *out = &context->encoder->events;
    struct sample_event event;
    if (sample->span < context->options->slow ||
        !encoder_describe_with_thread(context->encoder, sample, &event))
        return false;
    size_t start = event_begin_with_duration(out, JFR_SPAN, &event);
    event_put_mounted_and_context(out, &event);
    jfr_put(out, (uint64_t)event.weight);
    jfr_end_event(out, start);
    return true;
}

const struct source slow_source = {
    .switches = OPTION_BIT(slow),
    .types = {JFR_SPAN},
    .set = set,
    .encode = encode,
};
