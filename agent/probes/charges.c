#include "agent/probes/charges.h"

#include "agent/base/clock.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/virtual_thread.h"
#include "agent/probes/blame_event.h"
#include "agent/probes/owner_stacks.h"
#include "agent/probes/owner_timers.h"
#include "agent/probes/virtual_waits.h"
#include "agent/sampling/blocked_location.h"
#include <stdlib.h>

/* How long a charge waits for a stack of its own lock and thread. Stacks come by CPU time, so on a
 * busy machine those of other threads have too little of the holds that get preempted. */
#define PATIENCE SECOND

enum { LONGEST_CHAIN = 16, MOST_PENDING = 256 };

struct charge {
    struct hold hold; /* Of the chain's last lock. */
    int64_t weight;
    struct blame_details details;
    bool was_covered; /* Its owner had a timer, and so is among the threads that give stacks. */
    char class_name[];
};

static struct charge *pending[MOST_PENDING]; /* Oldest first. */
static size_t pending_count;
static atomic_size_t memory;

static void submit(struct capture *capture, const struct charge *charge, const char *class_name,
                   const struct owner_stack *stack) {
    struct blame_details details = charge->details;
    details.thread = stack->hold.thread;
    struct sample sample = {.time = charge->hold.time,
                            .weight = charge->weight,
                            .state = stack->state,
                            .context = stack->context};
    blame_event_submit(capture, sample, &stack->walk, class_name, &details);
}

static void submit_marker(struct capture *capture, const struct charge *charge,
                          const char *class_name, enum marker marker, int64_t virtual_id) {
    uint64_t frame = frame_make(KIND_MARKER, marker);
    bool is_running = marker == MARKER_UNSEEN && charge->hold.activity != OWNER_BLOCKED;
    struct owner_stack stack = {.hold = charge->hold,
                                .state = is_running ? STATE_RUNNING : STATE_OTHER,
                                .walk = {.frames = &frame, .count = 1, .mounted.id = virtual_id}};
    submit(capture, charge, class_name, &stack);
}

static size_t size_of(const char *class_name) {
    return sizeof(struct charge) + strlen(class_name) + 1;
}

/* Returns false if the charge is to wait for a better stack. */
static bool settle(struct capture *capture, struct charge *charge, int64_t time, bool is_forced) {
    int64_t age = is_forced ? PATIENCE : time - charge->hold.time;
    if (age < OWNER_STACKS_NEARBY)
        return false;
    const struct owner_stack *stack = NULL;
    for (enum owner_match match = MATCH_THREAD_NEARBY;
         !stack && match <= (age < PATIENCE ? MATCH_THREAD_NEARBY : MATCH_CLASS); match++)
        stack = owner_stacks_pick(&charge->hold, match, !charge->was_covered);
    if (stack)
        submit(capture, charge, charge->class_name, stack);
    else if (age >= PATIENCE)
        submit_marker(capture, charge, charge->class_name, MARKER_UNSEEN, 0);
    else
        return false;
    memory -= size_of(charge->class_name);
    free(charge);
    return true;
}

/* A charge that has found no stack is looked at again only once in a while. */
bool charges_settle(struct capture *capture, int64_t time, bool is_complete) {
    static int64_t due;
    owner_stacks_collect(time);
    if (time < due && !is_complete && pending_count < MOST_PENDING)
        return pending_count > 0;
    due = time + OWNER_STACKS_NEARBY;
    size_t kept = 0, excess = pending_count == MOST_PENDING ? MOST_PENDING / 4 : 0;
    for (size_t i = 0; i < pending_count; i++)
        if (!settle(capture, pending[i], time, is_complete || i < excess))
            pending[kept++] = pending[i];
    pending_count = kept;
    return pending_count > 0;
}

static void postpone(struct capture *capture, const struct charge *charge, const char *class_name) {
    if (pending_count == MOST_PENDING)
        charges_settle(capture, charge->hold.time, false);
    struct charge *kept = malloc(size_of(class_name));
    if (!kept) {
        submit_marker(capture, charge, class_name, MARKER_UNSEEN, 0);
        return;
    }
    *kept = *charge;
    stpcpy(kept->class_name, class_name);
    pending[pending_count++] = kept;
    memory += size_of(class_name);
}

/* Moves *last along the chain, and returns the chain's length. The chain ends before a lock that
 * has no holder, since the stack of the thread that waits for that says more; and before a cycle
 * closes. */
static uint32_t follow(struct wait_edge *last) {
    struct lock_user seen[LONGEST_CHAIN] = {last->waiter};
    uint32_t length = 1;
    for (struct wait_edge next; length < LONGEST_CHAIN && wait_graph_read(last->holder, &next) &&
                                lock_user_exists(next.holder);
         *last = next) {
        for (uint32_t i = 0; i < length; i++)
            if (lock_user_equal(seen[i], next.holder))
                return length;
        seen[length++] = next.waiter;
    }
    return length;
}

/* Returns false if the holder runs, or has let go of the lock. */
static bool submit_from_outside(struct capture *capture, const struct charge *charge,
                                const char *class_name, const struct wait_edge *last, int64_t cpu) {
    static const struct options every_state = {.native = 1, .wait = 1};
    struct capture_walker *slot = capture_claim_walker(capture);
    if (!slot)
        return false;
    struct blocked_location found = {.kind = FOUND_RUNNING};
    /* The holder is checked between the two readings of its CPU clock. */
    if (wait_graph_has_same_holder(last) &&
        owner_activity_of(last->holder.java_thread) == charge->hold.activity)
        found = blocked_location_find(slot->walker, &every_state, threads_at(last->holder.index),
                                      last->holder.java_thread, cpu, false);
    bool is_found = found.kind != FOUND_RUNNING && found.has_stack;
    if (is_found) {
        struct owner_stack stack = {charge->hold, (double)charge->weight,
                                    found.kind == FOUND_BLOCKED ? found.state : STATE_RUNNING,
                                    found.context, .walk = found.stack};
        submit(capture, charge, class_name, &stack);
        owner_stacks_add(&stack);
    }
    capture_release_walker(slot);
    return is_found;
}

/* Returns a hash as for charges_add, or 0 if the thread has been mounted meanwhile. */
static uint64_t submit_unmounted(struct capture *capture, const struct charge *charge,
                                 const char *class_name, const struct wait_edge *last) {
    struct capture_walker *slot = capture_claim_walker(capture);
    if (!slot)
        return 0;
    struct virtual_inspection found;
    bool is_found = virtual_waits_inspect(slot->walker, last->holder.unmounted_id, &found);
    if (is_found) {
        struct owner_stack stack = {charge->hold, (double)charge->weight, found.state,
                                    found.context, .walk = found.stack};
        submit(capture, charge, class_name, &stack);
    }
    capture_release_walker(slot);
    return is_found ? found.values | 1 : 0;
}

static enum marker marker_for(const struct wait_edge *last) {
    if (last->holder.unmounted_id && virtual_thread_is_in_use())
        return MARKER_VIRTUAL;
    return last->owner.kind == OWNER_NONE     ? MARKER_FREE_LOCK
           : last->owner.kind == OWNER_SHARED ? MARKER_SHARED_LOCK
           : last->owner.kind == OWNER_ENDED  ? MARKER_OWNER_ENDED
                                              : MARKER_OWNER_UNKNOWN;
}

/* As charges_add. Unless `is_last_attempt`, it charges nothing and returns 0 if the lock cannot be
 * read, or its owner is a virtual thread that has been mounted meanwhile. */
static uint64_t attempt(struct capture *capture, struct lock_queue queue, int64_t weight,
                        bool is_last_attempt) {
    struct wait_edge first;
    if (!wait_graph_read_queue(&queue, &first))
        return is_last_attempt ? (uint64_t)now() : 0;
    struct wait_edge last = first;
    struct charge charge = {.weight = weight, .details.length = follow(&last)};
    /* At once, while the holder is still the same. */
    uintptr_t holder = last.holder.java_thread;
    charge.hold.activity = holder ? owner_activity_of(holder) : OWNER_BLOCKED;
    charge.hold.time = now();
    charge.hold.virtual_id = wait_graph_mounted_id(last.holder);
    charge.hold.class_symbol = last.class_symbol;
    charge.details.lock = wait_graph_identify(&first);
    last.lock = charge.details.length == 1 ? first.lock : wait_graph_identify(&last);
    charge.hold.lock = last.lock;
    charge.details.other = wait_graph_name(queue.waiter);
    char class_name[CLASS_NAME_SIZE];
    wait_graph_class_name(&first, class_name);
    uint64_t picture =
        last.holder.unmounted_id ? submit_unmounted(capture, &charge, class_name, &last) : 0;
    if (!picture && last.holder.unmounted_id && !is_last_attempt)
        return 0;
    owner_stacks_note_waiters(last.lock, last.object, queue.selected);
    if (picture)
        return picture;
    if (!holder) {
        enum marker marker = marker_for(&last);
        submit_marker(capture, &charge, class_name, marker,
                      marker == MARKER_VIRTUAL ? last.holder.unmounted_id : 0);
        return last.holder.unmounted_id ? (uint64_t)charge.hold.time : marker + 1U;
    }
    const struct thread *thread = threads_at(last.holder.index);
    charge.hold.thread = wait_graph_name_platform(last.holder.index);
    int64_t cpu = charge.hold.activity == OWNER_IN_JAVA ? -1 : now_cpu(thread->tid);
    if (cpu >= 0 && submit_from_outside(capture, &charge, class_name, &last, cpu))
        return hash_word(holder, java_thread_signature(holder)) | 1;
    charge.was_covered = charge.hold.activity == OWNER_BLOCKED ||
                         owner_timers_cover(capture, thread, charge.hold.time);
    postpone(capture, &charge, class_name);
    return (uint64_t)charge.hold.time;
}

uint64_t charges_add(struct capture *capture, struct lock_queue queue, int64_t weight) {
    uint64_t picture = attempt(capture, queue, weight, false);
    return picture ? picture : attempt(capture, queue, weight, true);
}

void charges_forget(void) {
    while (pending_count)
        free(pending[--pending_count]);
    memory = 0;
}

size_t charges_memory(void) { return memory; }
