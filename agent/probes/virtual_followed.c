#include "agent/probes/virtual_followed.h"

#include "agent/base/clock.h"
#include "agent/capture/current_thread.h"

/* A pick that lasts this long is recorded with twice the span, which the tool takes for a wait that
 * is too long to measure. */
#define LONGEST_PICK (400 * MILLISECOND)

/* A counted thread that has not run for this long goes back to the sweeps, if many others wait like
 * it or room is short. */
#define IDLE_AFTER (2 * SECOND)

struct followed_thread *followed_find(const struct followed *followed, int64_t id) {
    uint64_t place = map_get(&followed->indexes, (uint64_t)id);
    return place ? &followed->threads[place - 1] : NULL;
}

/* The other half is for picks. */
static unsigned most_counted(const struct followed *followed) { return followed->capacity / 2; }

static bool can_follow_pick(const struct followed *followed) {
    return followed->count - followed->counted < followed->capacity - most_counted(followed);
}

bool followed_can_count(const struct followed *followed) {
    return followed->counted < most_counted(followed) && followed->count < followed->capacity;
}

static void end_period(struct followed *followed, struct virtual_period *period) {
    virtual_period_queue(period, &followed->sink, true);
    blocked_stack_table_release(&followed->looker.stacks, period->look.known.stack);
    period->look.known.stack = NULL;
}

static bool is_same_place(const struct virtual_look *a, const struct virtual_look *b) {
    return a->known.stack == b->known.stack && a->awaited_class == b->awaited_class &&
           a->is_lock == b->is_lock && a->lock == b->lock &&
           context_equal(&a->context, &b->context);
}

static void note_move(struct followed *followed, struct followed_thread *thread) {
    thread->moved_at = followed->time;
    if (thread->is_of_large_set) {
        followed->found_active_at = followed->time;
        followed->active_id = thread->id;
        followed->active_container = thread->container;
    }
    thread->is_of_large_set = false;
}

/* Goes on with the period, or begins another at `start`. */
static void move_to(struct followed *followed, struct followed_thread *thread,
                    const struct virtual_look *look, int64_t start) {
    struct virtual_period *period = &thread->period;
    bool is_same_wait = is_same_place(look, &period->look) &&
                        (look->values == period->look.values || look->epoch != period->look.epoch);
    bool has_same_state =
        look->state == period->look.state && io_wait_key(look->io) == io_wait_key(period->look.io);
    if (thread->seen && !(is_same_wait && has_same_state))
        note_move(followed, thread);
    if (has_same_state && (is_same_wait || (is_same_place(look, &period->look) &&
                                            !period->look.is_lock && !period->picked_at))) {
        period->waits += !is_same_wait;
        period->look = *look;
    } else {
        /* A thread that has been woken, but lacks a carrier, is still in its wait for a lock. */
        bool goes_on = is_same_wait && period->look.is_lock && !period->picked_at;
        look->known.stack->references++;
        if (goes_on)
            virtual_period_queue(period, &followed->sink, false);
        end_period(followed, period);
        period->look = *look;
        period->start = start;
        period->waits = 1;
        period->lock_began = goes_on ? period->lock_began : start;
        period->is_hooked = virtual_period_is_hooked(look);
        followed->has_new_lock_wait |= look->is_lock;
    }
    thread->round_weight = thread->seen == followed->time ? thread->round_weight : 0;
    period->end = thread->seen = followed->time;
}

/* A thread that ends loses the time since its last look: on average half a pause. So each change of
 * the pause moves the next look by a random part of that change, and its weight by all of it. That
 * is systematic sampling from a random start, which has no bias, and it spreads the looks. */
static void plan_look(const struct followed *followed, struct followed_thread *thread) {
    int64_t change = followed->pause - thread->pause;
    thread->credit = change ? (int64_t)((double)change * current_thread_random()) : 0;
    thread->pause = followed->pause;
    thread->next_look = thread->counted_until + thread->pause - thread->credit;
    thread->next_look += thread->pause ? followed->interval / 2 : 0; /* So the nearest round. */
}

/* Timers expire and replies arrive during a GC pause, so many threads move on as soon as it ends.
 * Its time therefore goes to the state before it. Returns that part of `passed`. */
static int64_t attribute_gc_time(const struct followed *followed, struct followed_thread *thread,
                                 int64_t passed) {
    int64_t part = min_i64(followed->gc_time - thread->gc_time, passed);
    thread->gc_time = followed->gc_time;
    if (thread->period.look.known.stack) {
        thread->period.weight += part;
        thread->period.end += part;
    }
    return part;
}

/* A thread that a quick sweep finds is new, and those that it replaces get the GC pauses since the
 * last round. Returns the share of its weight that it must leave to them. */
static double gc_share(const struct followed *followed, const struct swept_thread *swept) {
    int64_t gap = max_i64(followed->time - followed->previous_time, 1);
    int64_t in_gc = min_i64(followed->gc_time - followed->previous_gc_time, gap);
    return swept->is_of_large_set ? 0 : (double)in_gc / (double)gap;
}

void followed_add(struct followed *followed, const struct swept_thread *swept, int64_t weight,
                  int64_t taken, bool is_counted) {
    struct virtual_look look = {0};
    if (virtual_look_closely(&followed->looker, followed->sink.capture, swept->member, &look) !=
        LOOK_UNMOUNTED)
        return;
    struct followed_thread *thread = followed_find(followed, look.thread.id);
    struct followed_thread new = {
        look.thread.id,
        *swept->container,
        swept->member->hash,
        .counted_until = NOT_COUNTED,
        .added_at = followed->time,
        .is_of_large_set = swept->is_of_large_set,
        .period = {.wait_phase = current_thread_random(), .lock_phase = current_thread_random()}};
    if (!thread && (is_counted || can_follow_pick(followed)) &&
        map_put(&followed->indexes, (uint64_t) new.id, followed->count + 1))
        *(thread = &followed->threads[followed->count++]) = new;
    thread = thread ? thread : &new;
    double in_gc = is_counted ? gc_share(followed, swept) : 0;
    int64_t gap = followed->time - followed->previous_time;
    move_to(followed, thread, &look, followed->previous_time + (int64_t)(in_gc * (double)gap));
    struct virtual_period *period = &thread->period;
    weight += is_counted ? max_i64(followed->time - swept->epoch_end, 0) : 0;
    period->weight += weight - (int64_t)(in_gc * (double)weight);
    thread->round_weight += weight;
    period->taken += taken;
    if (!period->picked_at && (!is_counted || swept->epoch_end > followed->time))
        period->picked_at = followed->time;
    if (thread == &new) {
        end_period(followed, period);
    } else if (is_counted) {
        thread->counted_until = max_i64(swept->epoch_end, followed->time);
        thread->gc_time = followed->gc_time;
        followed->counted++;
        plan_look(followed, thread);
    }
}

struct sighting {
    struct followed *followed;
    bool is_alive;
    enum look_result result;
    struct virtual_look look;
};

static void look_at(void *context, struct container_member *member) {
    struct sighting *sighting = context;
    struct followed *followed = sighting->followed;
    sighting->is_alive = true;
    sighting->result =
        virtual_look_closely(&followed->looker, followed->sink.capture, member, &sighting->look);
}

static void remove_thread(struct followed *followed, struct followed_thread *thread) {
    end_period(followed, &thread->period);
    followed->counted -= thread->counted_until != NOT_COUNTED;
    map_remove(&followed->indexes, (uint64_t)thread->id);
    *thread = followed->threads[--followed->count];
    /* That key is in the map, which has just lost another, so this cannot fail. */
    if (thread < followed->threads + followed->count)
        map_put(&followed->indexes, (uint64_t)thread->id,
                (uint64_t)(thread - followed->threads) + 1);
}

static bool is_worth_following(const struct followed *followed,
                               const struct followed_thread *thread, const struct strata *strata) {
    const struct virtual_period *period = &thread->period;
    if (period->picked_at || thread->counted_until == NOT_COUNTED)
        return period->picked_at;
    if (thread->counted_until > followed->time || !period->look.known.stack ||
        followed->time - thread->moved_at < IDLE_AFTER)
        return true;
    return strata_is_rare(strata, period->look.stratum) &&
           (followed->counted < most_counted(followed) / 8 * 7 ||
            (followed_can_count(followed) && followed->time - thread->added_at < IDLE_AFTER / 2));
}

/* A pick's span reaches as far back as it has been followed, but not before `earliest`. */
static bool is_too_long_to_measure(const struct followed *followed,
                                   const struct virtual_period *period) {
    return followed->time - period->picked_at >= LONGEST_PICK &&
           followed->time - followed->sink.earliest >= 2 * LONGEST_PICK;
}

/* Returns what to add to the time since the last look. A complete round takes back all that was
 * added, since a thread that is alive then has lost nothing. */
static int64_t take_credit(const struct followed *followed, struct followed_thread *thread) {
    int64_t credit = followed->is_complete ? -thread->credited : thread->credit;
    thread->credited += credit;
    thread->pause = followed->is_complete ? 0 : thread->pause;
    return credit;
}

/* The state that a look finds gets the rest of the time since the one before. */
static void update(struct followed *followed, struct followed_thread *thread,
                   const struct sighting *sighting) {
    struct virtual_period *period = &thread->period;
    int64_t time = followed->time, passed = max_i64(time - thread->counted_until, 0);
    int64_t weight = passed ? passed + take_credit(followed, thread) : 0;
    int64_t in_gc = attribute_gc_time(followed, thread, passed);
    if (sighting->result == LOOK_UNMOUNTED) {
        move_to(followed, thread, &sighting->look, passed ? time - passed + in_gc : thread->seen);
        period->weight = max_i64(period->weight + weight - in_gc, 0);
        thread->round_weight += max_i64(weight, 0);
    } else {
        end_period(followed, period);
        note_move(followed, thread);
        thread->seen = time;
    }
    thread->counted_until += passed;
    if (passed)
        plan_look(followed, thread);
    if (period->picked_at && is_too_long_to_measure(followed, period))
        virtual_period_queue(period, &followed->sink, false);
}

static bool is_due(const struct followed *followed, const struct followed_thread *thread) {
    int64_t time = followed->time, picked_at = thread->period.picked_at;
    if (thread->seen == time)
        return false;
    if (thread->counted_until < time)
        return followed->is_complete || time >= thread->next_look;
    if (!picked_at)
        return thread->counted_until == NOT_COUNTED;
    return followed->is_complete ||
           time - thread->seen >= min_i64(followed->pause, thread->seen - picked_at);
}

static void look_at_thread(struct followed *followed, const struct container_set *set,
                           struct followed_thread *thread, const struct strata *strata) {
    struct sighting sighting = {.followed = followed, .look = thread->period.look};
    if (!thread_containers_visit_thread(set, thread->hash, thread->id, look_at, &sighting) ||
        (sighting.is_alive && sighting.result == LOOK_FAILED))
        return;
    if (sighting.is_alive) {
        update(followed, thread, &sighting);
    } else {
        attribute_gc_time(followed, thread, max_i64(followed->time - thread->counted_until, 0));
        note_move(followed, thread);
    }
    if (sighting.is_alive && is_worth_following(followed, thread, strata))
        return;
    if (sighting.is_alive) /* The sweeps go on from now, so it has lost nothing. */
        thread->period.weight = max_i64(thread->period.weight - thread->credited, 0);
    remove_thread(followed, thread);
}

/* It goes downwards, since the last thread takes the place of one that is removed. */
unsigned followed_look(struct followed *followed, unsigned end, const struct strata *strata) {
    const struct container container = followed->threads[end - 1].container;
    struct followed_thread *batch[CONTAINER_BATCH];
    uint32_t bins[CONTAINER_BATCH];
    unsigned count = 0;
    for (; end > 0 && count < CONTAINER_BATCH &&
           memcmp(&followed->threads[end - 1].container, &container, sizeof container) == 0;
         end--) {
        batch[count] = &followed->threads[end - 1];
        bins[count] = batch[count]->hash;
        count += is_due(followed, batch[count]);
    }
    struct container_set set;
    if (count && thread_containers_open(&container, &set)) {
        thread_containers_prefetch(&set, bins, count);
        followed->looks += count;
        for (unsigned i = 0; i < count; i++)
            look_at_thread(followed, &set, batch[i], strata);
    }
    return end;
}

void followed_queue(struct followed *followed, unsigned index, bool is_complete) {
    struct virtual_period *period = &followed->threads[index].period;
    if (is_complete || !period->picked_at)
        virtual_period_queue(period, &followed->sink, false);
}

void followed_free(struct followed *followed) {
    for (unsigned i = 0; i < followed->count; i++)
        blocked_stack_table_release(&followed->looker.stacks,
                                    followed->threads[i].period.look.known.stack);
    virtual_look_forget(&followed->looker);
    blocked_stack_table_free(&followed->looker.stacks);
    map_free(&followed->indexes);
}
