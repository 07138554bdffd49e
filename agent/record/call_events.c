#include "agent/record/call_events.h"

#include "agent/calls/methods.h"
#include "agent/record/frame_names.h"
#include "common/jfr/encode.h"

struct job {
    struct pools *pools;
    struct buffer *events;
    struct sample_event event;
};

static void put_method(const struct job *job, const struct counted *method,
                       const uint64_t counts[2]) {
    jfr_put(job->events, frame_names_of_method(job->pools, method->holder, method->name,
                                               method->descriptor, method->access));
    jfr_put(job->events, counts[0]);
    jfr_put(job->events, counts[1]);
}

static void put_growth(void *context, const struct counted *method, const uint64_t counts[2]) {
    const struct job *job = context;
    size_t start = jfr_begin_event(job->events, JFR_METHOD_COUNT);
    jfr_put(job->events, (uint64_t)job->event.ticks);
    put_method(job, method, counts);
    jfr_put(job->events, pools_symbol(job->pools, method->skipped));
    jfr_end_event(job->events, start);
}

static void put_hot(void *context, const struct counted *method, const uint64_t counts[2]) {
    const struct job *job = context;
    size_t start = jfr_begin_event(job->events, JFR_HOT_METHOD);
    jfr_put(job->events, (uint64_t)job->event.ticks);
    jfr_put(job->events, job->event.thread);
    jfr_put(job->events, job->event.stack);
    put_method(job, method, counts);
    jfr_put(job->events, job->event.virtual_thread);
    jfr_put(job->events, job->event.context);
    jfr_end_event(job->events, start);
}

void call_events_put_growth(struct pools *pools, struct buffer *events, int64_t ticks) {
    methods_take_growth(put_growth, &(struct job){pools, events, {.ticks = ticks}});
}

void call_events_put_hot(struct pools *pools, struct buffer *events, int64_t ticks) {
    methods_take_hot(put_hot, &(struct job){pools, events, {.ticks = ticks}});
}

void call_events_put_crossed(struct pools *pools, struct buffer *events,
                             const struct sample_event *event, uint32_t number) {
    methods_take_crossed(number, put_hot, &(struct job){pools, events, *event});
}
