#include "agent/probes/virtual_waits.h"

#include "agent/base/clock.h"
#include "agent/base/fault_guard.h"
#include "agent/base/health.h"
#include "agent/base/prompt_wakeup.h"
#include "agent/capture/current_thread.h"
#include "agent/hotspot/continuation.h"
#include "agent/hotspot/virtual_fields.h"
#include "agent/hotspot/virtual_thread.h"
#include "agent/probes/blame.h"
#include "agent/probes/locks.h"
#include "agent/probes/unmounted_waiters.h"
#include "agent/probes/virtual_followed.h"
#include "agent/probes/wait_table.h"
#include "agent/unwind/walk_unmounted.h"
#include <stdlib.h>

/* If they are cheap, rounds come this often whatever `wait` is, to show the lengths of waits. */
#define LONGEST_INTERVAL (20 * MILLISECOND)
#define SHORTEST_INTERVAL MILLISECOND
#define CACHE_LIFETIME SECOND
/* If the followed threads need longer rounds than this, they take turns. */
#define LONGEST_UNDIVIDED_INTERVAL (40 * MILLISECOND)
#define CALM_AFTER SECOND /* See struct sweeps. */
#define PAUSE_RETRY (2 * MILLISECOND)
#define MOST_CPU_FOR_HOOKED (500 * MILLISECOND) /* See queue_hooked_waits. */

/* Shares of a CPU. The followed threads get what the sweeps leave of the budget, but at least the
 * least share. */
static const double BUDGET = 0.025, LEAST_SHARE = 0.01;
static const double HUGE_SET_BUDGET = 0.008, HUGE_SET_LEAST_SHARE = 0.006;

enum {
    MOST_TURNS = 4, /* Rounds in which each followed thread is looked at once. */
    COST_SMOOTHING = 4,
    /* Of each kind, from the counted threads' short waits: while the sweeps need little, and else.
     */
    MOST_SAMPLES_A_SECOND = 8000,
    MOST_SAMPLES_OF_SUBSET = 1000,
    MEMORY_FOR_EACH_FOLLOWED = 64 << 10,
    FEWEST_FOLLOWED = 256,
    MOST_FOLLOWED = 1024,
    STACKS_SHARE = 32, /* Of `memory`. */
};

struct round_costs {
    double gap;              /* Since the round before. */
    double sweeps, followed; /* CPU time. */
    double looks;            /* At followed threads. */
};

struct tables {
    struct sweeps sweeps;
    struct strata strata;
    struct round_costs average;
    struct lateness lateness;
    struct followed followed;
    struct followed_thread threads[];
};

static struct {
    int64_t wait, lock, memory; /* The options. */
    bool targets;
    struct tables *tables; /* NULL until the JVM has a virtual thread. */
    int64_t checked_at;    /* When that was last checked; 0 while both options are off. */
    bool is_subset;        /* The last round met only some of the threads. */
    int64_t next_round, caches_from;
    unsigned next_index; /* Where virtual_waits_catch_up goes on, plus one; or 0. */
    uint32_t next_slot;  /* The same in the table of waits, without that one. */
    int64_t hooked_cpu;  /* What that table has cost it so far. */
} state;

static atomic_size_t memory;
static _Atomic int64_t gc_time;

/* Held while the writer thread changes which threads are followed. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

size_t virtual_waits_memory(void) { return memory; }

void virtual_waits_note_pause(int64_t nanos) { gc_time += nanos; }

static void free_tables(void) {
    if (!state.tables)
        return;
    unmounted_waiters_set(NULL, 0);
    followed_free(&state.tables->followed);
    strata_free(&state.tables->strata);
    free(state.tables);
    state.tables = NULL;
    memory = 0;
}

static bool make_tables(int64_t start) {
    int64_t capacity =
        min_i64(max_i64(state.memory / MEMORY_FOR_EACH_FOLLOWED, FEWEST_FOLLOWED), MOST_FOLLOWED);
    size_t bytes = sizeof(struct tables) + (size_t)capacity * sizeof(struct followed_thread);
    struct tables *tables = state.tables = calloc(1, bytes);
    if (!tables) {
        health_add(HEALTH_droppedMemory, 1);
        return false;
    }
    /* With the two maps, which are at least 3/8 full when they are largest. */
    memory = bytes + (size_t)(capacity + MOST_STRATA) * 3 * sizeof(struct map_entry);
    struct followed *followed = &tables->followed;
    followed->threads = tables->threads;
    followed->capacity = (unsigned)capacity;
    followed->looker.stacks.budget = (size_t)state.memory / STACKS_SHARE;
    followed->found_active_at = start;
    followed->gc_time = gc_time;
    followed->time = followed->sink.earliest = tables->strata.window_start = start;
    sweeps_init(&tables->sweeps, start);
    return true;
}

static bool has_room(void *context) {
    return queue_has_room(&((struct tables *)context)->followed.sink.capture->queue);
}

static bool visit(void *context, const struct swept_thread *swept) {
    struct tables *tables = context;
    struct followed *followed = &tables->followed;
    const struct followed_thread *known = followed_find(followed, swept->id);
    struct virtual_look look;
    if ((known && known->counted_until != NOT_COUNTED) ||
        virtual_look_briefly(&followed->looker, swept->member, &look) != LOOK_UNMOUNTED)
        return false;
    struct stratum *stratum = strata_add(&tables->strata, look.stratum, swept->weight);
    if (followed_can_count(followed) && strata_is_rare(&tables->strata, look.stratum)) {
        followed_add(followed, swept, swept->weight, 0, true);
        return true;
    }
    if (look.state == STATE_MONITOR && stratum != &tables->strata.overflow)
        stratum->taken += virtual_period_take_hooked(swept->id);
    /* That time comes in only when a sweep meets the thread, so the sweeps must not slow down. */
    followed->found_active_at = stratum->taken ? followed->time : followed->found_active_at;
    int64_t weight = strata_pick(&tables->strata, stratum, swept->weight);
    if (weight) {
        followed_add(followed, swept, weight, stratum->taken, false);
        stratum->taken = 0;
    }
    return false;
}

/* Each counts for as many threads as its weight in this round stands for. */
static void publish_lock_waiters(struct followed *followed) {
    struct buffer list = {0};
    double gap = (double)max_i64(followed->time - followed->previous_time, 1);
    for (unsigned i = 0; i < followed->count; i++) {
        const struct followed_thread *thread = &followed->threads[i];
        const struct virtual_look *look = &thread->period.look;
        double count = thread->seen == followed->time ? (double)thread->round_weight / gap : 0;
        if (look->known.stack && look->lock)
            buffer_append(&list, &(struct unmounted_waiter){look->thread, look->lock, count},
                          sizeof(struct unmounted_waiter));
    }
    unmounted_waiters_set((const void *)list.data, list.size / sizeof(struct unmounted_waiter));
    if (state.lock)
        blame_note_unmounted((int64_t)gap, list.size != 0);
    buffer_free(&list);
    if (followed->has_new_lock_wait)
        blame_note_wait(followed->time);
    followed->has_new_lock_wait = false;
}

static void smooth(double *average, double value) {
    *average += (value - *average) / COST_SMOOTHING;
}

/* The time in which the budget allows a look at each followed thread. A pick needs about two. */
static int64_t affordable_cycle(struct tables *tables, struct round_costs round) {
    struct round_costs *average = &tables->average;
    smooth(&average->gap, round.gap);
    smooth(&average->sweeps, round.sweeps);
    if (round.looks > 0) { /* The first round only adds threads, and tells nothing of a look. */
        smooth(&average->followed, round.followed);
        smooth(&average->looks, round.looks);
    }
    double share = (tables->sweeps.has_huge_set ? HUGE_SET_BUDGET : BUDGET) -
                   average->sweeps / (average->gap + 1);
    double least = tables->sweeps.has_huge_set ? HUGE_SET_LEAST_SHARE : LEAST_SHARE;
    unsigned looks = 2 * tables->followed.count - tables->followed.counted;
    return (int64_t)(average->followed / (average->looks + 1) * looks /
                     (share > least ? share : least));
}

/* Returns the time until the next round, and sets how long each followed thread must wait. */
static int64_t plan_rounds(struct followed *followed, int64_t cycle) {
    int64_t shortest = max_i64(shorter_interval(state.wait, LONGEST_INTERVAL), SHORTEST_INTERVAL);
    int64_t interval = max_i64(min_i64(cycle, LONGEST_UNDIVIDED_INTERVAL), cycle / MOST_TURNS);
    interval = max_i64(interval, shortest);
    int64_t pause = max_i64(cycle - interval, 0);
    /* Each change makes the weights less exact, so small ones are left out. */
    if (llabs(pause - followed->pause) > pause / 4)
        followed->pause = pause;
    return followed->interval = interval;
}

static void run_round(struct tables *tables, bool is_complete) {
    struct followed *followed = &tables->followed;
    followed->is_complete = is_complete;
    followed->looks = 0;
    followed->previous_gc_time = followed->gc_time;
    followed->gc_time = gc_time;
    followed->previous_time = followed->time;
    int64_t time = followed->time = now();
    if (time - state.caches_from >= CACHE_LIFETIME) {
        virtual_look_forget(&followed->looker);
        state.caches_from = time;
    }
    strata_advance(&tables->strata, time);
    tables->sweeps.is_calm = followed->previous_time - followed->found_active_at > CALM_AFTER;
    int64_t began = now_cpu(0);
    /* The sweeps come first. They would count a thread again that had just been let go. */
    bool is_subset =
        sweeps_advance(&tables->sweeps, time, &(struct sweep_visitor){visit, has_room, tables});
    int64_t swept = now_cpu(0);
    for (unsigned end = followed->count; end > 0 && has_room(tables);)
        end = followed_look(followed, end, &tables->strata);
    if (followed->active_id)
        sweeps_note_active(&tables->sweeps, &followed->active_container, followed->active_id, time);
    followed->active_id = 0;
    publish_lock_waiters(followed);
    state.is_subset = is_subset;
    struct round_costs costs = {(double)(time - followed->previous_time), (double)(swept - began),
                                (double)(now_cpu(0) - swept), followed->looks};
    int64_t interval = plan_rounds(followed, affordable_cycle(tables, costs));
    /* At random, so as not to fall into step with the threads. */
    state.next_round = time + (int64_t)((double)interval * (0.5 + current_thread_random()));
    health_add(HEALTH_unmountedLooks, 1);
    health_add(HEALTH_subsetLooks, is_subset || tables->strata.picks);
    health_add(HEALTH_untrackedLooks,
               !thread_containers_have_all() || tables->sweeps.has_missed_scopes);
}

/* Returns NULL if there is nothing to do. `leave` must follow in either case. */
static struct tables *enter(int64_t time) {
    pthread_mutex_lock(&lock);
    struct capture *capture = capture_enter();
    /* The first virtual thread came at some moment since the last check: take the middle. */
    int64_t start = state.checked_at ? state.checked_at + (time - state.checked_at) / 2 : time;
    state.checked_at = state.wait || state.lock ? time : 0;
    if (!capture || !state.checked_at || !virtual_fields.thread_class)
        return NULL;
    fault_guard_install();
    if (!state.tables && !(virtual_thread_is_in_use() && make_tables(start)))
        return NULL;
    struct followed *followed = &state.tables->followed;
    int64_t least = (int64_t)followed->counted * SECOND /
                    (state.is_subset ? MOST_SAMPLES_OF_SUBSET : MOST_SAMPLES_A_SECOND);
    followed->looker.finds_locks = state.lock != 0;
    followed->looker.finds_targets = state.wait && state.targets;
    followed->sink.capture = capture;
    followed->sink.wait = state.wait ? max_i64(state.wait, least) : 0;
    followed->sink.is_thinned = least > state.wait;
    followed->sink.lock = state.lock ? max_i64(least, 1) : 0;
    return state.tables;
}

static void leave(void) {
    capture_leave();
    pthread_mutex_unlock(&lock);
}

void virtual_waits_set(const struct options *combined) {
    state.wait = combined->wait;
    state.lock = combined->lock;
    state.memory = combined->memory;
    state.targets = combined->targets;
    state.next_round = 0;
    if (!enter(now()))
        free_tables();
    leave();
}

static bool can_read_heap(void) { return heap_begin(&(struct heap_reader){0}); }

int64_t virtual_waits_poll(int64_t time) {
    if (time < state.next_round)
        return state.next_round;
    struct tables *tables = enter(time);
    if (tables && state.next_round)
        prompt_wakeup_note(&tables->lateness, time - state.next_round);
    if (tables && can_read_heap())
        run_round(tables, false);
    else if (tables)
        state.next_round = time + PAUSE_RETRY;
    leave();
    return tables ? state.next_round : INT64_MAX;
}

static void queue_hooked_wait(void *context, struct container_member *member) {
    struct tables *tables = context;
    struct followed *followed = &tables->followed;
    struct virtual_look look = {0};
    if (virtual_look_closely(&followed->looker, followed->sink.capture, member, &look) ==
        LOOK_UNMOUNTED)
        virtual_period_queue_hooked(&look, &followed->sink, followed->time,
                                    &strata_add(&tables->strata, look.stratum, 0)->taken);
}

/* A wait that the hooks time is otherwise recorded only when it ends or a sweep meets it, and a
 * recording that ends now would lack the time since. Returns false if the queue has no room. */
static bool queue_hooked_waits(struct tables *tables) {
    int64_t began = now_cpu(0) - state.hooked_cpu;
    for (const struct wait_slot *slot; state.hooked_cpu < MOST_CPU_FOR_HOOKED;) {
        if (!has_room(tables))
            return false;
        if (!(slot = wait_table_next_monitor(&state.next_slot)))
            break;
        thread_containers_search(slot->waiter, queue_hooked_wait, tables);
        state.hooked_cpu = now_cpu(0) - began;
    }
    return true;
}

bool virtual_waits_catch_up(bool is_complete) {
    struct tables *tables = enter(now());
    if (tables && is_complete && !state.next_index && can_read_heap())
        run_round(tables, true);
    unsigned index = state.next_index ? state.next_index - 1 : 0;
    for (; tables && index < tables->followed.count && has_room(tables); index++)
        followed_queue(&tables->followed, index, is_complete);
    bool is_done = !tables || index >= tables->followed.count;
    if (tables && is_done && is_complete && locks_hooked_at() &&
        virtual_thread_unmounts_with_monitors())
        is_done = queue_hooked_waits(tables);
    if (tables && is_done && is_complete)
        tables->followed.sink.earliest = tables->followed.time;
    state.next_index = is_done ? 0 : index + 1;
    if (is_done)
        state.hooked_cpu = state.next_slot = 0;
    leave();
    return is_done;
}

struct request {
    struct walker *walker;
    struct virtual_inspection *out;
    bool is_found, is_done;
};

static void inspect(void *context, struct container_member *member) {
    struct request *request = context;
    struct virtual_inspection *out = request->out;
    struct heap_reader *heap = &member->heap;
    uintptr_t thread = member->object;
    struct unmounted read;
    request->is_found = true;
    if (!virtual_thread_read(heap, thread, &read))
        return;
    struct continuation_reader source = {.heap = *heap, .continuation = read.continuation};
    *out = (struct virtual_inspection){
        read.state, context_read(0, read.id), virtual_thread_monitor(heap, thread, &read),
        virtual_thread_awaited(heap, thread, &read),
        .values = virtual_look_values(stack_chunks_signature(&source, NULL, 1))};
    if (!request->walker)
        continuation_read_identity(heap, thread, &out->stack.mounted);
    else if (!walk_unmounted(request->walker, heap, thread, &out->stack))
        return;
    if (read.state == STATE_PARKED)
        out->state = virtual_look_parked_state(&out->stack);
    request->is_done = virtual_thread_is_unchanged(thread, &read) && heap_is_valid(heap);
}

bool virtual_waits_inspect(struct walker *walker, int64_t id, struct virtual_inspection *out) {
    pthread_mutex_lock(&lock);
    const struct followed_thread *known =
        state.tables ? followed_find(&state.tables->followed, id) : NULL;
    struct container container = known ? known->container : (struct container){0};
    uint32_t hash = known ? known->hash : 0;
    pthread_mutex_unlock(&lock);
    struct request request = {walker, out, false, false};
    struct container_set set;
    if (known && thread_containers_open(&container, &set))
        thread_containers_visit_thread(&set, hash, id, inspect, &request);
    if (!request.is_found && virtual_thread_is_in_use())
        thread_containers_search(id, inspect, &request);
    return request.is_done;
}

struct lock_stack_search {
    uintptr_t object;
    bool is_found;
};

static void search_lock_stack(void *context, struct container_member *member) {
    struct lock_stack_search *search = context;
    struct unmounted read;
    search->is_found =
        virtual_thread_read(&member->heap, member->object, &read) &&
        continuation_has_on_lock_stack(member->heap, read.continuation, search->object);
}

int64_t virtual_waits_search_lock_stacks(uintptr_t object) {
    static unsigned next; /* Stays at the last owner, which is likely to be the next. */
    struct lock_stack_search search = {object, false};
    pthread_mutex_lock(&lock);
    unsigned count = state.tables ? state.tables->followed.count : 0;
    int64_t id = 0;
    for (unsigned i = 0; i < count && !id; i++) {
        const struct followed_thread *thread = &state.tables->followed.threads[next % count];
        struct container_set set;
        if (thread_containers_open(&thread->container, &set))
            thread_containers_visit_thread(&set, thread->hash, thread->id, search_lock_stack,
                                           &search);
        id = search.is_found ? thread->id : 0;
        next += !search.is_found;
    }
    pthread_mutex_unlock(&lock);
    return id;
}
