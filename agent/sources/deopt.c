/* The option `pauses`: deoptimisations. See probes/event_log_hook.h. */
#include "agent/sources/source.h"
#include "common/jfr/encode.h"
#include <string.h>

static void put_place(struct encoder *encoder, const struct sample *sample) {
    unsigned innermost = frame_innermost_java(sample->frames, sample->frame_count);
    struct named_frame place = {.line = -1, .index = -1};
    if (innermost < sample->frame_count)
        place = frame_names_of_frame(&encoder->pools, encoder->symbols, sample->frames[innermost]);
    jfr_put(&encoder->events, place.method);
    jfr_put_int(&encoder->events, place.line);
    jfr_put_int(&encoder->events, place.index);
}

static bool encode(struct source_context *context, const struct sample *sample) {
    struct buffer *out = &context->encoder->events;
    struct sample_event event;
    if (!encoder_describe_with_thread(context->encoder, sample, &event))
        return false;
    char reason[CLASS_NAME_SIZE], *action = reason;
    stpcpy(reason, sample_class_name(sample));
    strsep(&action, "\n");
    size_t start = jfr_begin_event(out, JFR_DEOPTIMIZATION);
    jfr_put(out, (uint64_t)event.ticks);
    jfr_put(out, event.thread);
    jfr_put(out, event.stack);
    put_place(context->encoder, sample);
    jfr_put_string(out, reason);
    jfr_put_string(out, action);
    event_put_mounted_and_context(out, &event);
    jfr_put(out, (uint64_t)sample->weight);
    jfr_end_event(out, start);
    return true;
}

const struct source deopt_source = {
    .switches = OPTION_BIT(pauses),
    .types = {JFR_DEOPTIMIZATION},
    .encode = encode,
};
