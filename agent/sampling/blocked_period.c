#include "agent/sampling/blocked_period.h"

#include "agent/base/clock.h"

void blocked_period_complete_io(const struct blocked_period *period, struct blocked_location *found,
                                struct blocked_stack *stack) {
    if (!stack || found->state != STATE_IN_NATIVE)
        return;
    if (found->lacks_leaf)
        found->io = stack == period->stack ? period->io : stack->io;
    else
        stack->io = (struct io_wait){found->io.call, found->io.descriptor, 0};
}

bool blocked_period_matches(const struct blocked_period *period,
                            const struct blocked_location *found,
                            const struct blocked_stack *stack) {
    return stack == period->stack && found->state == period->state &&
           io_wait_key(found->io) == io_wait_key(period->io) &&
           context_equal(&found->context, &period->context);
}

void blocked_period_begin(struct blocked_period *period, const struct blocked_location *found,
                          int64_t found_at, int64_t start) {
    period->state = found->state;
    period->context = found->context;
    period->io = found->io;
    period->found_at = found_at;
    period->start = max_i64(period->end, start);
    period->waits = 1;
}

static void queue_part(struct blocked_period *period, const struct blocked_period_job *job,
                       struct sample part, bool is_complete) {
    int64_t *remainder =
        &period->remainder[part.state == STATE_IN_NATIVE         ? REMAINDER_IN_NATIVE
                           : part.state == STATE_WAITING_FOR_CPU ? REMAINDER_WAKE_DELAY
                                                                 : REMAINDER_WAIT];
    int64_t interval = blocked_location_interval(job->options, part.state);
    if (!period->stack || !interval)
        return;
    if (is_complete || part.weight < interval - job->poll_interval / 2) {
        *remainder += part.weight;
        part.weight = is_complete ? *remainder : *remainder >= interval ? interval : 0;
        *remainder -= part.weight;
    }
    if (part.weight <= 0)
        return;
    part.thread = job->thread;
    if (part.state == STATE_WAITING_FOR_CPU) {
        part.place = PLACE_WHOLE;
    } else {
        part.waits = (uint16_t)min_i64(period->waits, UINT16_MAX);
        part.io = period->io;
    }
    part.context = period->context;
    capture_submit(job->capture, &part, &period->stack->walk);
}

void blocked_period_queue(struct blocked_period *period, const struct blocked_period_job *job,
                          bool is_complete) {
    int64_t delay = max_i64(min_i64(period->wake_delay, period->weight), 0);
    int64_t span = period->end - period->start, delay_span = min_i64(delay, span);
    queue_part(period, job,
               (struct sample){.time = period->start,
                               .span = span - delay_span,
                               .weight = period->weight - delay,
                               .state = period->state},
               is_complete);
    queue_part(period, job,
               (struct sample){.time = period->end - delay_span,
                               .span = delay_span,
                               .weight = delay,
                               .state = STATE_WAITING_FOR_CPU},
               is_complete);
    period->wake_delay -= delay;
    period->start = period->end;
    period->weight = period->waits = 0;
}
