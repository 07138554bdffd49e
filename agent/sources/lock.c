/* The option `lock`: waits for monitors and for the locks of java.util.concurrent. */
#include "agent/probes/locks.h"
#include "agent/sources/source.h"
#include "common/jfr/encode.h"

static void start(JNIEnv *jni, const struct options *combined) {
    locks_set_threshold(jni, combined->lock);
}

static void stop(JNIEnv *jni) { locks_set_threshold(jni, 0); }

static void add_callbacks(jvmtiEventCallbacks *callbacks) {
    callbacks->MonitorContendedEnter = locks_begin_wait;
    callbacks->MonitorContendedEntered = locks_end_wait;
}

static void put_wait(struct buffer *out, bool is_park, const struct sample_event *event) {
    const uint64_t not_given = (uint64_t)INT64_MIN; /* As the JDK writes it. */
    size_t event_start =
        event_begin_with_duration(out, is_park ? JFR_THREAD_PARK : JFR_MONITOR_ENTER, event);
    jfr_put(out, event->stack);
    jfr_put(out, event->object_class);
    if (is_park) {
        jfr_put(out, not_given); /* timeout */
        jfr_put(out, not_given); /* until */
    } else {
        jfr_put(out, 0); /* previousOwner */
    }
    jfr_put(out, 0); /* address */
    size_t extension = event_begin_extension(out);
    event_put_mounted_and_context(out, event);
    jfr_put(out, (uint64_t)event->weight);
    event_end_with_extension(out, extension, event_start);
}

/* A wait can come in several samples (see locks.h). If the agent has a shorter threshold than this
 * consumer, the first samples are left out, and their time is added to the sample that crosses the
 * consumer's threshold. */
static bool encode(struct source_context *context, const struct sample *sample) {
    struct encoder *encoder = context->encoder;
    int64_t threshold = context->options->lock, before = locks_waited_before(sample);
    struct sample_event event;
    if (before + sample->span < threshold || !encoder_describe_with_thread(encoder, sample, &event))
        return false;
    if (before < threshold / MICROSECOND * MICROSECOND) {
        int64_t added = event.ticks - encoder_ticks(encoder, sample->time - before);
        event.ticks -= added;
        event.span += added;
        event.weight += added * (sample->weight / sample->span);
    }
    put_wait(&encoder->events, sample->state == STATE_PARKED, &event);
    return true;
}

const struct source lock_source = {
    .switches = OPTION_BIT(lock),
    .types = {JFR_MONITOR_ENTER, JFR_THREAD_PARK},
    .prepare = locks_prepare,
    .start = start,
    .change = start,
    .stop = stop,
    .add_callbacks = add_callbacks,
    .encode = encode,
};
