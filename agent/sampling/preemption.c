#include "agent/sampling/preemption.h"

#include "agent/base/clock.h"

/* Time that no place has claimed is kept for later claims, up to this many intervals. Those are
 * mostly short waits, of which a poll finds only a few. */
enum { RESERVE_INTERVALS = 3 };
#define PLACE_LASTS SECOND

static void queue(struct preemption *preemption, const struct preemption_job *job, int64_t weight) {
    if (job->time - preemption->found_at > PLACE_LASTS) {
        blocked_stack_table_release(job->stacks, preemption->place.stack);
        preemption->place = (struct preempted_place){.kind = PLACE_UNKNOWN};
    }
    const struct preempted_place *place = &preemption->place;
    struct sample sample = {.time = job->time - weight,
                            .span = weight,
                            .weight = weight,
                            .thread = job->thread,
                            .state = STATE_WAITING_FOR_CPU,
                            .place = place->kind,
                            .context = place->kind == PLACE_UNKNOWN
                                           ? capture_context(threads_at(job->thread), 0)
                                           : place->context};
    struct walk_result no_stack = {
        .frames = (uint64_t[1]){0}, .method = HEALTH_walkedFromOutside, .flaw = MARKER_NONE};
    capture_submit(job->capture, &sample, place->stack ? &place->stack->walk : &no_stack);
    preemption->unqueued -= weight;
    preemption->claim = max_i64(preemption->claim - weight, 0);
}

void preemption_queue(struct preemption *preemption, const struct preemption_job *job,
                      int64_t least) {
    int64_t beyond_reserve =
        preemption->unqueued - (least > 1 ? RESERVE_INTERVALS * job->interval : 0);
    int64_t weight = max_i64(min_i64(preemption->unqueued, preemption->claim), beyond_reserve);
    if (weight >= least)
        queue(preemption, job, weight);
}

void preemption_found(struct preemption *preemption, const struct preemption_job *job,
                      struct preempted_place place, int64_t gap) {
    struct preempted_place *old = &preemption->place;
    if (place.kind != old->kind || place.stack != old->stack ||
        !context_equal(&place.context, &old->context)) {
        if (old->kind != PLACE_UNKNOWN)
            preemption_queue(preemption, job, max_i64(job->interval / 2, 2));
        preemption->claim = 0;
    }
    blocked_stack_table_release(job->stacks, old->stack);
    *old = place;
    preemption_found_again(preemption, job->time, gap);
}

void preemption_forget(struct preemption *preemption, struct blocked_stack_table *stacks) {
    blocked_stack_table_release(stacks, preemption->place.stack);
    *preemption = (struct preemption){0};
}
