#include "agent/probes/ongoing_waits.h"

#include "agent/base/clock.h"
#include "agent/base/fault_guard.h"
#include "agent/base/health.h"
#include "agent/base/pages.h"
#include "agent/capture/capture.h"
#include "agent/hotspot/awaited_lock.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/park_blocker.h"
#include "agent/probes/locks.h"
#include "agent/probes/wait_graph.h"
#include "agent/probes/wait_table.h"
#include "common/hash.h"
#include "common/lock_class.h"
#include <poll.h>
#include <stdlib.h>

/* Polls are 1/POLL_DIVISOR of the youngest unhooked wait's length apart, which bounds the share of
 * it that is lost at its end. Each is followed by a pause of at least PAUSE_FACTOR times its cost.
 */
enum { POLL_DIVISOR = 128, PAUSE_FACTOR = 20 };
#define SHORTEST_POLL_PERIOD (2 * MILLISECOND)
#define LONGEST_POLL_PERIOD (100 * MILLISECOND)

/* A thread can have passed the place of a hook just before that was set, and block only later. */
#define SEARCH_AFTER_HOOKING SECOND

#define LONGEST_WAIT_FOR_PAUSE (250 * MILLISECOND)

/* The stacks of unhooked waits may take 1/MEMORY_SHARE of `memory`, out of the writer's budget. */
enum { MEMORY_SHARE = 16 };

struct wait {
    enum wait_kind kind;
    int64_t waiter; /* As in wait_table.h. */
    uintptr_t java_thread;
    int64_t began;
    bool is_hooked;
    size_t bytes;                /* Allocated for it. */
    struct lock_details details; /* As of the last part that was queued. */

    /* The rest, but for the name, is for unhooked waits. */
    int64_t earliest; /* When it may have begun, before it was found; 0 once that is decided. */
    int64_t since;    /* The start of what is not yet queued. */
    int64_t seen;     /* When it was last found to go on. */
    struct wait_site {
        uintptr_t monitor, sp;
        uint64_t allocation_mark;
        int64_t cpu;
        bool is_blocked;
    } site;                /* As of `seen`. */
    struct sample *sample; /* With its stack, for the last part; NULL if memory was short. */
    unsigned forgotten_by;

    char class_name[];
};

static struct {
    struct entry {
        struct wait *wait;
        uint64_t idle; /* A hash of the last state in which the thread waited for no lock. */
    } * entries;       /* By the index in the thread table. NULL while `lock` is off. */
    uint32_t capacity;
    int64_t threshold;
    size_t budget;
    int64_t changed_at;  /* The last change of options, which may have selected more threads. */
    int64_t searched_at; /* The start of the last search that could tell of every thread. */
    int64_t earliest;    /* Any unhooked wait from before this time has been found. */
    int64_t next_poll;
    uint32_t next_index; /* Where ongoing_waits_catch_up goes on. */
} state;

static atomic_size_t memory;

/* One visit to all threads. */
struct pass {
    struct capture *capture;
    bool searches; /* For unhooked waits. */
    bool catches_up, is_complete;
    int64_t deadline; /* Until when to wait for the end of a pause. */
    bool has_missed;  /* It could not tell what some thread waits for. */
    int64_t youngest; /* The latest start of an unhooked wait, or 0. */
};

static void forget(struct entry *entry) {
    if (entry->wait) {
        memory -= entry->wait->bytes;
        free(entry->wait->sample);
        free(entry->wait);
    }
    *entry = (struct entry){0};
}

/* A monitor's slot from an earlier time with hooks may be left over from another wait. */
static struct wait_slot *find_slot(enum wait_kind kind, int64_t waiter) {
    struct wait_slot *slot = wait_table_find(kind, waiter);
    return slot && slot->since && (kind == WAIT_PARK || locks_is_current(slot->entered)) ? slot
                                                                                         : NULL;
}

static int64_t entered_at(enum wait_kind kind, int64_t waiter) {
    const struct wait_slot *slot = find_slot(kind, waiter);
    return slot ? slot->entered : 0;
}

static struct wait_site read_site(const struct thread *thread, uintptr_t java_thread) {
    bool is_blocked = java_thread_state(java_thread) == THREAD_BLOCKED;
    return (struct wait_site){java_thread_pending_monitor(java_thread),
                              java_thread_anchor(java_thread + vm.thread_anchor).sp,
                              java_thread_allocation_mark(java_thread), now_cpu(thread->tid),
                              is_blocked};
}

/* Without a slot, a thread that is blocked at the same depth is in the same park, provided that any
 * new one would have a slot or would have allocated. */
static bool is_same_park(const struct wait *wait, struct wait_site new) {
    int64_t hooked_at = locks_hooked_at();
    return new.cpu == wait->site.cpu || (new.is_blocked &&new.sp == wait->site.sp &&
                                         ((hooked_at && hooked_at < wait->seen) ||
                                          new.allocation_mark == wait->site.allocation_mark));
}

/* Whether an unhooked wait goes on; if so, moves `seen` to now. */
static bool confirm(struct wait *wait, const struct thread *thread) {
    int64_t time = now();
    struct wait_site new = read_site(thread, wait->java_thread);
    bool is_same = wait->kind == WAIT_MONITOR
                       ? new.monitor == wait->site.monitor &&new.sp == wait->site.sp
                       : is_same_park(wait, new);
    if (!wait->waiter) /* The JVM was stuck when the wait was found. */
        wait->waiter = thread->number;
    if (!is_same || thread->java_thread != wait->java_thread || find_slot(wait->kind, wait->waiter))
        return false;
    wait->site = new;
    wait->seen = time;
    return true;
}

/* A wait that was there when `lock` came on counts from then. But it may have begun between then
 * and the search, so it gets that time only if it has gone on for as long again. */
static bool has_proven_start(const struct wait *wait) {
    return !wait->earliest || wait->seen - wait->began >= wait->began - wait->earliest;
}

static void decide_start(struct wait *wait) {
    if (wait->earliest && has_proven_start(wait))
        wait->began = wait->since = wait->earliest;
    wait->earliest = 0;
}

static struct sample part_of(const struct wait *wait, uint32_t index, int64_t since,
                             int64_t until) {
    struct sample part = locks_sample(wait->kind == WAIT_PARK, wait->began, since, until, 1);
    part.thread = index;
    return part;
}

/* The waiting thread's last Java frame does not change, so its stack can be walked from there. */
static struct walk_result walk_waiter(struct capture_walker *walker, const struct wait *wait) {
    struct walk_result stack = walk_callers(walker->walker, wait->java_thread);
    /* Finishes those reads before the caller checks that the wait goes on. Pairs with the exchange
     * in wait_table_remove, or with the scheduler's barrier. */
    atomic_thread_fence(memory_order_acquire);
    return stack;
}

/* The owner of a wait that goes on is the present one. */
static void read_details(struct wait *wait, uint32_t index) {
    struct wait_edge edge;
    if (!wait_graph_read((struct lock_user){wait->java_thread, index, 0}, &edge))
        return;
    uint32_t lock = wait_graph_identify(&edge);
    wait->details.lock = lock ? lock : wait->details.lock;
    if (lock_user_exists(edge.holder))
        wait->details.previous_owner = wait_graph_name(edge.holder);
}

static bool submit(const struct pass *pass, const struct wait *wait, const struct sample *part,
                   const struct walk_result *stack) {
    return capture_submit_with_extra(pass->capture, part, stack, wait->class_name, &wait->details,
                                     sizeof wait->details);
}

static void keep_stack(struct wait *wait, const struct walk_result *stack, struct context context) {
    size_t frame_bytes = stack->count * sizeof *stack->frames;
    size_t bytes = sizeof(struct sample) + frame_bytes + sizeof stack->mounted +
                   strlen(wait->class_name) + 1 + sizeof wait->details;
    struct sample *sample = wait->sample = memory + bytes <= state.budget ? malloc(bytes) : NULL;
    if (!sample)
        return;
    *sample = (struct sample){.context = context,
                              .frame_count = stack->count,
                              .is_virtual = stack->mounted.id != 0,
                              .has_class = true};
    memcpy(sample->frames, stack->frames, frame_bytes);
    memcpy(sample->frames + stack->count, &stack->mounted, sizeof stack->mounted);
    stpcpy((char *)sample_class_name(sample), wait->class_name);
    wait->bytes += bytes;
    memory += bytes;
}

/* Completes wait->sample as the last part of an unhooked wait. Returns false if there is none. */
static bool complete_last_part(struct wait *wait, uint32_t index) {
    decide_start(wait);
    if (wait->seen <= wait->since || wait->seen - wait->began < state.threshold)
        return false;
    if (!wait->sample) {
        health_add(HEALTH_droppedMemory, 1);
        return false;
    }
    struct sample part = part_of(wait, index, wait->since, wait->seen);
    part.context = wait->sample->context;
    part.frame_count = wait->sample->frame_count;
    part.is_virtual = wait->sample->is_virtual;
    part.has_class = part.has_extra = true;
    *wait->sample = part;
    memcpy(strchr(sample_class_name(wait->sample), '\0') + 1, &wait->details, sizeof wait->details);
    return true;
}

/* A thread that has parked again without allocating is in the same wait (see locks_time_park), now
 * with a slot. That gets the wait's true start, so that the parts count as one wait. */
static void hand_over(struct wait *wait) {
    struct wait_slot *slot = wait->kind == WAIT_PARK ? find_slot(WAIT_PARK, wait->waiter) : NULL;
    int64_t began = slot ? slot->began : 0;
    if (began < wait->seen ||
        java_thread_allocation_mark(wait->java_thread) != wait->site.allocation_mark)
        return;
    decide_start(wait);
    if (atomic_compare_exchange_strong(&slot->began, &(int64_t){began}, wait->began))
        wait->seen = began;
}

static void end_unhooked(struct pass *pass, struct wait *wait, uint32_t index) {
    hand_over(wait);
    if (!complete_last_part(wait, index))
        return;
    struct walk_result stack = {.frames = wait->sample->frames, .count = wait->sample->frame_count};
    if (wait->sample->is_virtual)
        stack.mounted = *sample_virtual_thread(wait->sample);
    submit(pass, wait, wait->sample, &stack);
}

static bool read_lock(struct pass *pass, uintptr_t java_thread, uintptr_t monitor,
                      struct awaited_lock *lock) {
    while (monitor || park_blocker_offset()) {
        if (awaited_lock_read(java_thread, monitor, lock))
            return true;
        if (now() >= pass->deadline)
            break;
        poll(NULL, 0, 1);
    }
    pass->has_missed = true;
    return false;
}

static struct wait *new_wait(struct wait fields, const char *class_name) {
    fields.bytes = sizeof fields + strlen(class_name) + 1;
    struct wait *wait = malloc(fields.bytes);
    if (!wait) {
        health_add(HEALTH_droppedMemory, 1);
        return NULL;
    }
    *wait = fields;
    stpcpy(wait->class_name, class_name);
    memory += fields.bytes;
    return wait;
}

/* Gives the entry a wait, if the thread is in one. What is read counts only if the thread's slot,
 * or without one its site, is the same before and after. */
static void find_wait(struct pass *pass, struct entry *entry, const struct thread *thread,
                      uintptr_t java_thread) {
    if (java_thread_state(java_thread) != THREAD_BLOCKED)
        return;
    struct awaited_lock lock;
    uintptr_t monitor = java_thread_pending_monitor(java_thread);
    if (monitor && !read_lock(pass, java_thread, monitor, &lock))
        return;
    struct wait found = {.kind = monitor ? WAIT_MONITOR : WAIT_PARK,
                         .waiter = monitor ? lock.thread_id : thread->tid,
                         .java_thread = java_thread};
    int64_t entered = entered_at(found.kind, found.waiter);
    uint64_t place = hash_word(hash_word(java_thread_signature(java_thread), (uint64_t)entered),
                               java_thread_allocation_mark(java_thread));
    if ((!entered && !pass->searches) || (!monitor && place == entry->idle))
        return;
    found.is_hooked = entered != 0;
    if (!found.is_hooked) {
        found.earliest = state.earliest;
        found.began = found.since = found.seen = now();
        found.site = read_site(thread, java_thread);
    }
    if (!read_lock(pass, java_thread, monitor, &lock) ||
        java_thread_pending_monitor(java_thread) != monitor)
        return;
    if (monitor ? !lock.class_name[0] : !lock_class_is_contended(lock.class_name)) {
        entry->idle = place;
        return;
    }
    const struct wait_slot *slot = find_slot(found.kind, found.waiter);
    found.began = slot ? slot->began : found.began;
    if (entered_at(found.kind, found.waiter) == entered && (slot != NULL) == found.is_hooked)
        entry->wait = new_wait(found, lock.class_name);
}

/* These two queue the part of a wait that has passed. */
static void queue_hooked(struct pass *pass, struct wait *wait, uint32_t index) {
    struct wait_slot *slot = find_slot(wait->kind, wait->waiter);
    int64_t entered = slot ? slot->entered : 0, since = slot ? slot->since : 0, time = now();
    struct capture_walker *walker =
        since && slot->began == wait->began && time - wait->began >= state.threshold
            ? capture_claim_walker(pass->capture)
            : NULL;
    if (!walker)
        return;
    struct walk_result stack = walk_waiter(walker, wait);
    read_details(wait, index);
    struct sample part = part_of(wait, index, since, time);
    part.context = capture_context(threads_at(index), stack.mounted.id);
    if (slot->entered == entered && wait_table_take(slot, since, time))
        submit(pass, wait, &part, &stack);
    capture_release_walker(walker);
}

/* Also keeps the stack, the first time. */
static void queue_unhooked(struct pass *pass, struct wait *wait, uint32_t index, bool is_new) {
    bool is_due = pass->catches_up && wait->seen - wait->began >= state.threshold &&
                  (pass->is_complete || has_proven_start(wait));
    struct capture_walker *walker = is_due || is_new ? capture_claim_walker(pass->capture) : NULL;
    if (!walker)
        return;
    struct walk_result stack = walk_waiter(walker, wait);
    struct context context = capture_context(threads_at(index), stack.mounted.id);
    read_details(wait, index);
    bool goes_on = confirm(wait, threads_at(index));
    if (goes_on && !wait->sample)
        keep_stack(wait, &stack, context);
    if (goes_on && is_due) {
        decide_start(wait);
        struct sample part = part_of(wait, index, wait->since, wait->seen);
        part.context = context;
        if (submit(pass, wait, &part, &stack))
            wait->since = wait->seen;
    }
    capture_release_walker(walker);
}

static bool has_its_slot(const struct wait *wait) {
    const struct wait_slot *slot = find_slot(wait->kind, wait->waiter);
    return slot && slot->began == wait->began;
}

static void visit(struct pass *pass, uint32_t index) {
    struct entry *entry = &state.entries[index];
    const struct thread *thread = threads_at(index);
    struct wait *wait = entry->wait;
    bool looks_for_waits = pass->searches || pass->catches_up;
    /* The wait of a thread that has ended is left to ongoing_waits_forget_thread. */
    if ((!looks_for_waits && (!wait || wait->is_hooked)) || thread->phase != PHASE_LIVE)
        return;
    uintptr_t java_thread = thread->is_selected && !thread->is_agent ? thread->java_thread : 0;
    if (wait && (java_thread != wait->java_thread ||
                 !(wait->is_hooked ? has_its_slot(wait) : confirm(wait, thread)))) {
        if (!wait->is_hooked)
            end_unhooked(pass, wait, index);
        forget(entry);
    }
    bool is_new = !entry->wait;
    if (is_new && java_thread && looks_for_waits)
        find_wait(pass, entry, thread, java_thread);
    wait = entry->wait;
    if (wait && wait->is_hooked && pass->catches_up)
        queue_hooked(pass, wait, index);
    if (wait && !wait->is_hooked) {
        queue_unhooked(pass, wait, index, is_new);
        pass->youngest = max_i64(pass->youngest, wait->began);
    }
}

/* Whether no complete search has begun since `delay` after the hooks were set. */
static bool needs_search(int64_t delay) {
    int64_t hooked_at = locks_hooked_at();
    return !hooked_at || state.searched_at < max_i64(hooked_at, state.changed_at) + delay;
}

/* Visits the threads from *next on. Returns false if it has to stop because the queue has no room.
 */
static bool run(struct pass pass, uint32_t *next) {
    int64_t start = now(), cpu = now_cpu(0);
    bool is_whole = *next == 0;
    fault_guard_install();
    pass.capture = capture_enter();
    for (; pass.capture && *next < threads_limit(); ++*next) {
        if (!queue_has_room(&pass.capture->queue))
            break;
        visit(&pass, *next);
    }
    bool is_done = !pass.capture || *next >= threads_limit();
    capture_leave();
    int64_t end = now();
    if (pass.searches && is_whole && is_done && !pass.has_missed) {
        state.searched_at = start;
        state.earliest = end;
    }
    int64_t youngest = max_i64(pass.youngest, needs_search(0) ? state.changed_at : 0);
    int64_t period = max_i64((end - youngest) / POLL_DIVISOR, SHORTEST_POLL_PERIOD);
    if (!is_whole || !is_done)
        state.next_poll = end + SHORTEST_POLL_PERIOD;
    else if (youngest)
        state.next_poll =
            end + max_i64(min_i64(period, LONGEST_POLL_PERIOD), (now_cpu(0) - cpu) * PAUSE_FACTOR);
    else
        state.next_poll = INT64_MAX;
    return is_done;
}

int64_t ongoing_waits_poll(int64_t time) {
    if (!state.entries)
        return INT64_MAX;
    if (time >= state.next_poll)
        run((struct pass){.searches = needs_search(0)}, &(uint32_t){0});
    return state.next_poll;
}

bool ongoing_waits_catch_up(bool is_complete) {
    struct pass pass = {.searches = needs_search(SEARCH_AFTER_HOOKING),
                        .catches_up = true,
                        .is_complete = is_complete,
                        .deadline = is_complete ? now() + LONGEST_WAIT_FOR_PAUSE : 0};
    if (state.entries && !run(pass, &state.next_index))
        return false;
    state.next_index = 0;
    return true;
}

void ongoing_waits_forget_thread(uint32_t thread, unsigned consumers,
                                 void (*take)(void *context, const struct sample *part),
                                 void *context) {
    struct wait *wait = state.entries ? state.entries[thread].wait : NULL;
    if (wait && !wait->is_hooked && complete_last_part(wait, thread))
        take(context, wait->sample);
    if (wait && ++wait->forgotten_by >= consumers)
        forget(&state.entries[thread]);
}

static void stop(void) {
    for (uint32_t i = 0; state.entries && i < state.capacity; i++)
        if (state.entries[i].wait)
            forget(&state.entries[i]);
    pages_unmap(state.entries, state.capacity * sizeof *state.entries);
    state.entries = NULL;
}

void ongoing_waits_set(const struct options *combined, int64_t start) {
    if (!combined->lock) {
        stop();
        return;
    }
    state.threshold = combined->lock;
    state.budget = (size_t)combined->memory / MEMORY_SHARE;
    state.changed_at = now();
    state.earliest = state.entries ? state.changed_at : start;
    if (!state.entries) {
        state.capacity = threads_capacity();
        state.entries = pages_map(state.capacity * sizeof *state.entries);
        health_add(HEALTH_droppedMemory, !state.entries);
    }
    state.next_poll = 0;
    ongoing_waits_poll(state.changed_at);
}

size_t ongoing_waits_memory(void) { return memory; }
