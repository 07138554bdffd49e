/* The option `pauses`: allocation stalls, and waits for the initialisation of a class. */
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/vm_waits.h"
#include "agent/probes/stalls.h"
#include "agent/sources/source.h"
#include "common/jfr/encode.h"
#include <string.h>

static bool catch_up(bool is_complete) {
    (void)is_complete;
    stalls_catch_up();
    return true;
}

static void put_class_and_initializer(struct encoder *encoder, const struct sample *sample) {
    char text[CLASS_NAME_SIZE], *initializer = text;
    stpcpy(text, sample_class_name(sample));
    strsep(&initializer, "\n");
    jvm_to_standard_utf8(text);
    jfr_put(&encoder->events, frame_names_of_class(&encoder->pools, text));
    jfr_put_string(&encoder->events, initializer);
}

static bool encode(struct source_context *context, const struct sample *sample) {
    struct buffer *out = &context->encoder->events;
    enum vm_wait kind = sample->number & ~(uint32_t)STALL_GOES_ON;
    enum jfr_type type = kind == VM_WAIT_CLASS_INIT  ? JFR_CLASS_INIT_WAIT
                         : kind == VM_WAIT_ZGC_STALL ? JFR_Z_STALL
                                                     : JFR_SHENANDOAH_STALL;
    struct sample_event event;
    if (!encoder_describe_with_thread(context->encoder, sample, &event) || !event.span)
        return false;
    size_t start = event_begin_with_duration(out, type, &event);
    jfr_put(out, event.stack);
    if (type == JFR_CLASS_INIT_WAIT)
        put_class_and_initializer(context->encoder, sample);
    else if (type == JFR_SHENANDOAH_STALL)
        jfr_put(out, kind == VM_WAIT_PACING);
    event_put_mounted_and_context(out, &event);
    jfr_put(out, (uint64_t)event.weight);
    jfr_put(out, sample->number & STALL_GOES_ON && event.span == sample->span);
    jfr_end_event(out, start);
    return true;
}

static int64_t poll(struct source_context *context, int64_t time) {
    (void)context, (void)time;
    stalls_poll();
    return SOURCE_NEVER;
}

const struct source stall_source = {
    .switches = OPTION_BIT(pauses),
    .types = {JFR_Z_STALL, JFR_SHENANDOAH_STALL, JFR_CLASS_INIT_WAIT},
    .catch_up = catch_up,
    .memory = stalls_memory,
    .encode = encode,
    .poll = poll,
};
