#include "agent/probes/deadlocks.h"

#include "agent/base/clock.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/method.h"
#include "agent/hotspot/method_handle.h"
#include "agent/probes/blame_event.h"
#include "agent/probes/virtual_waits.h"
#include "agent/probes/wait_graph.h"
#include "common/map.h"
#include <stdatomic.h>

enum { ATTEMPTS = 5, PARK_FRAMES = 8, MOST_CYCLES = 16 };

struct member {
    struct wait_edge edge;
    int64_t progress;
};

struct search {
    struct capture *capture;
    struct map visited; /* From a thread's key to the number of the visit that reached it. */
    uint64_t visits;
    struct buffer path; /* Of struct member. */
    unsigned cycles;
};

static uint64_t key_of(struct lock_user user) {
    return user.java_thread ? user.java_thread : (uint64_t)user.unmounted_id << 1 | 1;
}

/* A number that changes when the thread runs, or -1. An unmounted one has no CPU clock, so a hash
 * of its frames has to do. */
static int64_t progress_of(struct lock_user user) {
    struct virtual_inspection found;
    if (user.java_thread)
        return now_cpu(threads_at(user.index)->tid);
    return virtual_waits_inspect(NULL, user.unmounted_id, &found) ? (int64_t)(found.values >> 1)
                                                                  : -1;
}

/* The frames nearest to the leaf tell LockSupport.park from parkNanos and parkUntil. A virtual
 * thread's state does not in JDK 21.0.1. An await never returns without its lock, even when its
 * time is up. */
static bool is_untimed_park(const struct walk_result *stack) {
    bool parks = false, is_timed = false;
    for (unsigned i = 0; i < stack->count && i < PARK_FRAMES; i++) {
        if (!frame_is_java(stack->frames[i]))
            continue;
        struct method_names names = method_names(method_handle_resolve_frame(stack->frames[i]));
        char name[16] = "";
        method_symbol_text(names.name, name, sizeof name);
        if (method_symbol_starts_with(names.holder, "java/util/concurrent/locks/AbstractQueued") &&
            method_symbol_starts_with(names.name, "await"))
            return true;
        is_timed |= strcmp(name, "parkNanos") == 0 || strcmp(name, "parkUntil") == 0;
        parks |= strcmp(name, "park") == 0;
    }
    return parks && !is_timed;
}

static bool waits_for_good(struct walker *walker, const struct wait_edge *edge) {
    uintptr_t thread = edge->waiter.java_thread;
    struct virtual_inspection found;
    if (!thread)
        return virtual_waits_inspect(walker, edge->waiter.unmounted_id, &found) &&
               (found.state == STATE_MONITOR ||
                (found.state == STATE_PARKED && is_untimed_park(&found.stack)));
    if (java_thread_state(thread) != THREAD_BLOCKED)
        return false;
    struct walk_result stack =
        edge->target.monitor ? (struct walk_result){0} : walk_callers(walker, thread);
    return edge->target.monitor || is_untimed_park(&stack);
}

/* The edges were read at different moments, and so may never have been there together. They are
 * read again while none of the threads runs. */
static bool confirm(struct walker *walker, struct member *cycle, size_t length) {
    for (size_t i = 0; i < length; i++)
        cycle[i].progress = progress_of(cycle[i].edge.waiter);
    for (size_t i = 0; i < length; i++) {
        struct wait_edge again;
        if (!wait_graph_read(cycle[i].edge.waiter, &again) ||
            !lock_user_equal(again.holder, cycle[(i + 1) % length].edge.waiter) ||
            !waits_for_good(walker, &again))
            return false;
        cycle[i].edge = again;
    }
    /* Finishes those reads first. Pairs with the scheduler's barrier before a thread runs. */
    atomic_thread_fence(memory_order_acquire);
    for (size_t i = 0; i < length; i++)
        if (cycle[i].progress < 0 || progress_of(cycle[i].edge.waiter) != cycle[i].progress)
            return false;
    return true;
}

static void submit_member(struct capture *capture, struct walker *walker, struct wait_edge *edge,
                          struct blame_details details, int64_t time) {
    struct lock_user waiter = edge->waiter;
    struct virtual_inspection found;
    details.other = wait_graph_name(edge->holder);
    details.lock = wait_graph_identify(edge);
    if (waiter.java_thread) {
        details.thread = wait_graph_name_platform(waiter.index);
        found.stack = walk_callers(walker, waiter.java_thread);
        found.context = capture_context(threads_at(waiter.index), found.stack.mounted.id);
    } else if (!virtual_waits_inspect(walker, waiter.unmounted_id, &found)) {
        return;
    }
    char class_name[CLASS_NAME_SIZE];
    wait_graph_class_name(edge, class_name);
    blame_event_submit(capture, (struct sample){.time = time, .context = found.context},
                       &found.stack, class_name, &details);
}

/* A cycle has the same id and the same first thread, wherever the search has entered it. */
static void submit(struct capture *capture, struct walker *walker, struct member *cycle,
                   size_t length) {
    size_t first = 0;
    uint64_t id = 0;
    int64_t least = INT64_MAX, time = now();
    for (size_t i = 0; i < length; i++) {
        struct thread_ref thread = wait_graph_name(cycle[i].edge.waiter);
        int64_t number = thread.tid ? thread.tid : thread.id; /* A stuck JVM gives no ids. */
        id += hash_word(thread.tid != 0, (uint64_t)number);
        first = number < least ? i : first;
        least = min_i64(least, number);
    }
    for (size_t i = 0; i < length; i++)
        submit_member(capture, walker, &cycle[(first + i) % length].edge,
                      (struct blame_details){.length = (uint32_t)length,
                                             .position = (uint32_t)i,
                                             .cycle = id >> 1 | 1},
                      time);
}

/* A thread that waits for a monitor can wake now and then to look at it, hence the attempts. An
 * unmounted one can come back to the same frames, hence a second confirmation. */
static void examine(struct search *search, struct member *cycle, size_t length) {
    struct capture_walker *slot = capture_claim_walker(search->capture);
    if (!slot)
        return;
    int in_a_row = 0;
    for (int attempt = 0; in_a_row < 2 && attempt < ATTEMPTS; attempt++)
        in_a_row = confirm(slot->walker, cycle, length) ? in_a_row + 1 : 0;
    if (in_a_row == 2) {
        submit(search->capture, slot->walker, cycle, length);
        search->cycles++;
    }
    capture_release_walker(slot);
}

/* Each thread waits for one lock at most, so a path ends or runs into one cycle. */
static void follow(struct search *search, struct lock_user user) {
    uint64_t start = search->visits + 1, reached;
    struct member member;
    buffer_clear(&search->path);
    while ((reached = map_get(&search->visited, key_of(user))) == 0) {
        if (!map_put(&search->visited, key_of(user), ++search->visits) ||
            !wait_graph_read(user, &member.edge) || !lock_user_exists(member.edge.holder))
            return;
        buffer_append(&search->path, &member, sizeof member);
        user = member.edge.holder;
    }
    if (reached >= start && !search->path.failed)
        examine(search, (struct member *)search->path.data + (reached - start),
                search->visits + 1 - reached);
}

void deadlocks_report(struct capture *capture, const struct buffer *queues, int64_t cpu_limit) {
    static size_t next;
    const struct lock_queue *all = (const void *)queues->data;
    size_t count = queues->size / sizeof *all;
    struct search search = {.capture = capture};
    int64_t deadline = now_cpu(0) + cpu_limit;
    for (size_t i = 0; i < count && search.cycles < MOST_CYCLES && now_cpu(0) < deadline; i++)
        follow(&search, all[next++ % count].waiter);
    map_free(&search.visited);
    buffer_free(&search.path);
}
