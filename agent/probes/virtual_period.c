#include "agent/probes/virtual_period.h"

#include "agent/base/clock.h"
#include "agent/capture/current_thread.h"
#include "agent/hotspot/awaited_lock.h"
#include "agent/probes/locks.h"
#include "agent/probes/wait_table.h"

#define LONG_HOOKED_WAIT (250 * MILLISECOND)

static struct wait_slot *find_slot(int64_t thread_id) {
    struct wait_slot *slot = locks_hooked_at() ? wait_table_find(WAIT_MONITOR, thread_id) : NULL;
    return slot && slot->since && locks_is_current(slot->entered) ? slot : NULL;
}

int64_t virtual_period_take_hooked(int64_t thread_id) {
    struct wait_slot *slot = find_slot(thread_id);
    int64_t since = slot ? slot->since : 0, time = now();
    return since && time - since >= LONG_HOOKED_WAIT && wait_table_take(slot, since, time)
               ? time - since
               : 0;
}

bool virtual_period_is_hooked(const struct virtual_look *look) {
    return look->is_lock && look->is_monitor && find_slot(look->thread.id);
}

/* Returns the weight itself, or for one below `least` either that or 0. */
static int64_t sample_systematically(double *phase, int64_t weight, int64_t least) {
    if (weight >= least)
        return weight;
    *phase += (double)weight / (double)least;
    if (*phase < 1)
        return 0;
    *phase -= 1;
    return least;
}

static double *phase_of(struct virtual_period *period, struct period_sink *sink, bool is_lock) {
    if (!sink->is_thinned)
        return is_lock ? &period->lock_phase : &period->wait_phase;
    uint64_t hash = hash_word(hash_word(period->look.known.signature, period->look.state), is_lock);
    double *phase = &sink->stack_phases[hash % STACK_PHASES];
    *phase = *phase > 0 ? *phase : current_thread_random();
    return phase;
}

static struct walk_result stack_of(const struct virtual_period *period) {
    struct walk_result stack = period->look.known.stack->walk;
    stack.mounted = period->look.thread;
    return stack;
}

static void queue_time(struct virtual_period *period, struct period_sink *sink) {
    struct sample sample = {
        .context = period->look.context,
        .time = period->start,
        .span = period->end - period->start,
        .weight = sample_systematically(phase_of(period, sink, false), period->weight, sink->wait),
        .io = period->look.io,
        .state = (uint8_t)period->look.state,
        .is_unmounted = true};
    sample.waits = (uint16_t)min_i64(period->waits, UINT16_MAX);
    struct walk_result stack = stack_of(period);
    if (sample.weight)
        capture_submit(sink->capture, &sample, &stack);
}

static void submit_lock(const struct virtual_period *period, const struct period_sink *sink,
                        int64_t began, int64_t since, int64_t until, int64_t factor) {
    char name[CLASS_NAME_SIZE];
    awaited_lock_symbol_name(period->look.awaited_class, name);
    struct sample sample = locks_sample(!period->look.is_monitor, began, since, until, factor);
    sample.context = period->look.context;
    sample.is_unmounted = true;
    struct walk_result stack = stack_of(period);
    struct lock_details details =
        locks_details(period->look.lock, (struct lock_owner){0}, period->look.thread.id);
    capture_submit_with_extra(sink->capture, &sample, &stack, name, &details, sizeof details);
}

/* An event stands for a whole number of waits like it, so that number is rounded at random. */
static void submit_weighted(const struct virtual_period *period, const struct period_sink *sink,
                            int64_t weight) {
    int64_t factor =
        (int64_t)((double)weight / (double)(period->end - period->start) + current_thread_random());
    if (factor)
        submit_lock(period, sink, period->start, period->start, period->end, factor);
}

static void queue_hooked(const struct virtual_period *period, const struct period_sink *sink) {
    struct wait_slot *slot = find_slot(period->look.thread.id);
    int64_t began = slot ? slot->began : 0, since = slot ? slot->since : 0;
    if (since && since < period->end && wait_table_take(slot, since, period->end))
        submit_lock(period, sink, began, since, period->end, 1);
}

void virtual_period_queue_hooked(const struct virtual_look *look, const struct period_sink *sink,
                                 int64_t time, int64_t *taken) {
    const struct wait_slot *slot =
        virtual_period_is_hooked(look) ? find_slot(look->thread.id) : NULL;
    if (!slot)
        return;
    struct virtual_period period = {*look, max_i64(slot->began, sink->earliest), .end = time};
    queue_hooked(&period, sink);
    if (*taken && period.end > period.start) {
        submit_weighted(&period, sink, *taken);
        *taken = 0;
    }
}

static void queue_lock(struct virtual_period *period, struct period_sink *sink, bool has_ended) {
    int64_t weight = period->is_hooked ? 0 : period->weight;
    bool is_whole_wait = has_ended && period->lock_began == period->start;
    if (is_whole_wait)
        weight = sample_systematically(phase_of(period, sink, true), weight, sink->lock);
    if (weight == period->end - period->start && !period->picked_at) {
        submit_lock(period, sink, period->lock_began, period->start, period->end, 1);
    } else {
        submit_weighted(period, sink, weight);
        period->lock_began = period->end;
    }
    if (period->is_hooked && !has_ended)
        queue_hooked(period, sink);
}

void virtual_period_queue(struct virtual_period *period, struct period_sink *sink, bool has_ended) {
    if (!period->look.known.stack)
        return;
    /* A sweep meets a wait at a random moment, so on average as much of it came before as after. */
    if (period->picked_at)
        period->start = max_i64(period->start - (period->end - period->picked_at), sink->earliest);
    if (sink->wait && period->weight)
        queue_time(period, sink);
    if (sink->lock && period->look.is_lock && period->end > period->start)
        queue_lock(period, sink, has_ended);
    if (period->taken && period->end > period->start)
        submit_weighted(period, sink, period->taken);
    period->start = period->end;
    period->weight = period->waits = period->picked_at = period->taken = 0;
}
