#include "agent/probes/owner_stacks.h"

#include "agent/base/clock.h"
#include "agent/base/pages.h"
#include "agent/capture/current_thread.h"
#include "agent/hotspot/java_thread.h"
#include "agent/probes/lock_table.h"
#include "agent/probes/owner_timers.h"
#include "agent/probes/wait_graph.h"
#include <sched.h>
#include <stdlib.h>

#define KEPT_FOR (5 * SECOND)

enum { QUEUE_BYTES = 128 << 10, MOST_STACKS = 1024, MOST_FRAMES = 2049, MOST_LOCKS_HELD = 4 };

static struct queue queue; /* Of struct owner_stack, from the signal handlers. */
static atomic_bool is_open;
static atomic_int observers;

/* The locks at which the last rounds' chains have ended; MOST_NOTED for each kind of round. */
enum { MOST_NOTED = 8, ALL_NOTED = ROUND_KINDS * MOST_NOTED };
static struct noted_lock {
    _Atomic uint32_t id, uncounted;
    double waiters;
} noted[ALL_NOTED], *noted_in_round = noted;

static struct owner_stack *stacks[MOST_STACKS]; /* A ring, in the order of their arrival. */
static size_t first, count, budget;
static atomic_size_t memory;

enum owner_activity owner_activity_of(uintptr_t java_thread) {
    unsigned state = java_thread_state(java_thread);
    return state == THREAD_IN_JAVA   ? OWNER_IN_JAVA
           : state == THREAD_BLOCKED ? OWNER_BLOCKED
                                     : OWNER_OUTSIDE_JAVA;
}

static size_t size_of(unsigned frames) {
    return sizeof(struct owner_stack) +
           (frames < MOST_FRAMES ? frames : MOST_FRAMES) * sizeof(uint64_t);
}

/* `to` has size_of bytes. */
static void copy(struct owner_stack *to, const struct owner_stack *from) {
    *to = *from;
    to->walk.count = from->walk.count < MOST_FRAMES ? from->walk.count : MOST_FRAMES;
    to->walk.frames = to->frames;
    to->walk.has_new_method = to->walk.has_unknown_code = false;
    memcpy(to->frames, from->walk.frames, to->walk.count * sizeof *to->frames);
    if (to->walk.count < from->walk.count)
        to->frames[MOST_FRAMES - 1] = frame_make(KIND_MARKER, MARKER_TRUNCATED);
}

void owner_stacks_begin_round(enum round_kind kind) {
    noted_in_round = &noted[(size_t)kind * MOST_NOTED];
    for (size_t i = 0; i < MOST_NOTED && noted_in_round[i].id; i++)
        noted_in_round[i].id = 0;
}

void owner_stacks_note_waiters(uint32_t lock, uintptr_t object, double waiters) {
    struct noted_lock *entry = noted_in_round, *end = entry + MOST_NOTED;
    while (entry < end && entry->id && entry->id != lock)
        entry++;
    if (!lock || entry == end)
        return;
    entry->waiters = waiters + (entry->id ? entry->waiters : 0);
    entry->uncounted =
        (uint32_t)max_i64((int64_t)(entry->waiters + 0.5) - contention_waiters(object), 0);
    entry->id = lock;
}

/* Returns the Symbol of the lock's class if the thread holds the lock, and otherwise 0. The lock is
 * that with the id, or if that is 0 the one at *location, which is then brought up to date. */
static uintptr_t class_if_held(uint32_t id, struct lock_location *location,
                               const struct thread *thread) {
    struct heap_reader heap;
    if (!heap_begin(&heap))
        return 0;
    uintptr_t monitor = id ? lock_table_monitor(id) : location->monitor;
    uintptr_t object = id ? lock_table_object(&heap, id)
                       : monitor
                           ? awaited_lock_object(&heap, (struct wait_target){.monitor = monitor})
                       : location->epoch == heap.epoch ? location->object
                                                       : 0;
    if (!heap_is_object(object) || !lock_owner_is(&heap, lock_owner_read(&heap, monitor, object),
                                                  thread->java_thread, thread->number))
        return 0;
    *location = (struct lock_location){object, monitor, heap.epoch};
    uintptr_t symbol = awaited_lock_class(object);
    return heap_is_valid(&heap) ? symbol : 0;
}

/* The CPU time that a stack stands for, or 0 to pass it over. */
static int64_t weigh(const struct capture *capture, const struct sample *sample) {
    bool is_own = sample->source == SOURCE_blame;
    if (is_own == owner_timers_is_sampled(capture, threads_at(sample->thread)))
        return 0;
    int64_t least = max_i64(OWNER_TIMER_PERIOD, capture->timing.tick);
    if (is_own || sample->weight >= least)
        return max_i64(sample->weight, least);
    return (int64_t)(hash_word(0, (uint64_t)sample->time) % (uint64_t)least) < sample->weight
               ? least
               : 0;
}

static bool queue_if_held(const struct sample *sample, const struct walk_result *walk,
                          double weight, uint32_t id, struct lock_location location) {
    const struct thread *thread = threads_at(sample->thread);
    uintptr_t symbol = class_if_held(id, &location, thread);
    struct owner_stack *queued = symbol ? queue_reserve(&queue, size_of(walk->count)) : NULL;
    if (!queued)
        return false;
    struct hold hold = {sample->time,
                        id,
                        symbol,
                        owner_activity_of(thread->java_thread),
                        .thread = {.tid = thread->tid, .index = sample->thread},
                        walk->mounted.id};
    copy(queued,
         &(struct owner_stack){hold, weight, STATE_RUNNING, sample->context, *walk, location});
    queue_commit(queued);
    return true;
}

static void queue_held_locks(const struct sample *sample, const struct walk_result *walk,
                             int64_t cpu) {
    struct lock_location location = {0};
    unsigned held = 0;
    for (size_t i = 0; i < ALL_NOTED && held < MOST_LOCKS_HELD; i++) {
        uint32_t id = noted[i].id, waiters = noted[i].uncounted;
        held += id && waiters && queue_if_held(sample, walk, (double)cpu * waiters, id, location);
    }
    for (uint32_t position = 0, waiters;
         held < MOST_LOCKS_HELD && (waiters = contention_next(&position, &location)) != 0;)
        held += queue_if_held(sample, walk, (double)cpu * waiters, 0, location);
}

/* In the signal handler. */
static void observe_owner(const struct capture *capture, const struct sample *sample,
                          const struct walk_result *walk) {
    observers++; /* Before is_open is read. owner_stacks_stop clears that, and then reads this. */
    int64_t cpu = is_open && threads_at(sample->thread)->java_thread ? weigh(capture, sample) : 0;
    if (cpu)
        queue_held_locks(sample, walk, cpu);
    observers--;
}

void owner_stacks_observe(bool is_on) {
    capture_observe(is_on ? observe_owner : NULL);
    for (size_t i = 0; !is_on && i < ALL_NOTED; i++)
        noted[i].id = 0;
}

static void drop_oldest(void) {
    memory -= size_of(stacks[first]->walk.count);
    free(stacks[first]);
    first = (first + 1) % MOST_STACKS;
    count--;
}

void owner_stacks_add(const struct owner_stack *stack) {
    size_t size = size_of(stack->walk.count);
    while (count == MOST_STACKS || (count && memory + size > budget))
        drop_oldest();
    struct owner_stack *kept = malloc(size);
    if (!kept)
        return;
    copy(kept, stack);
    stacks[(first + count++) % MOST_STACKS] = kept;
    memory += size;
}

void owner_stacks_collect(int64_t time) {
    for (const struct owner_stack *queued; (queued = queue_front(&queue)) != NULL;
         queue_pop(&queue)) {
        struct owner_stack named = *queued;
        named.hold.thread = wait_graph_name_platform(queued->hold.thread.index);
        if (!named.hold.lock)
            named.hold.lock = wait_graph_identify_location(queued->location);
        if (named.hold.thread.tid == queued->hold.thread.tid)
            owner_stacks_add(&named);
    }
    while (count && time - stacks[first]->hold.time > KEPT_FOR)
        drop_oldest();
}

static bool matches(const struct hold *a, const struct hold *b, enum owner_match match) {
    if (a->activity != b->activity || a->class_symbol != b->class_symbol)
        return false;
    bool is_same_thread =
        a->virtual_id == b->virtual_id && (a->virtual_id || a->thread.tid == b->thread.tid);
    bool needs_nearby = match == MATCH_THREAD_NEARBY || match == MATCH_NEARBY;
    return match == MATCH_CLASS ||
           (a->lock == b->lock && (match > MATCH_THREAD || is_same_thread) &&
            (!needs_nearby || llabs(a->time - b->time) <= OWNER_STACKS_NEARBY));
}

const struct owner_stack *owner_stacks_pick(const struct hold *hold, enum owner_match match,
                                            bool needs_same_thread) {
    const struct owner_stack *picked = NULL;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        const struct owner_stack *stack = stacks[(first + i) % MOST_STACKS];
        if (!matches(hold, &stack->hold, match) ||
            (needs_same_thread && stack->hold.thread.tid != hold->thread.tid))
            continue;
        sum += stack->weight;
        if (current_thread_random() * sum <= stack->weight)
            picked = stack;
    }
    return picked;
}

bool owner_stacks_start(size_t bytes) {
    budget = bytes;
    void *pages = pages_map(QUEUE_BYTES);
    if (pages)
        queue_init(&queue, pages, QUEUE_BYTES);
    is_open = pages != NULL;
    return pages != NULL;
}

void owner_stacks_stop(void) {
    owner_stacks_observe(false);
    if (!atomic_exchange(&is_open, false))
        return;
    while (observers)
        sched_yield();
    pages_unmap(queue.bytes, QUEUE_BYTES);
    while (count)
        drop_oldest();
}

size_t owner_stacks_memory(void) { return memory; }
