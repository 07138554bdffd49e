#include "agent/probes/deadlocks.h"

#include "agent/base/clock.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/method.h"
#include "agent/hotspot/method_handle.h"
#include "agent/probes/blame_event.h"
#include "agent/probes/wait_graph.h"
#include "common/map.h"

enum { ATTEMPTS = 3, PARK_FRAMES = 4, MOST_CYCLES = 16 };

struct member {
    struct wait_edge edge;
    int64_t cpu;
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

static int64_t cpu_of(struct lock_user user) { return now_cpu(threads_at(user.index)->tid); }

/* The frames nearest to the leaf tell LockSupport.park from parkNanos and parkUntil. */
static bool is_untimed_park(const struct walk_result *stack) {
    bool parks = false;
    for (unsigned i = 0; i < stack->count && i < PARK_FRAMES; i++) {
        char name[16] = "";
        if (frame_is_java(stack->frames[i]))
            method_symbol_text(method_names(method_handle_resolve_frame(stack->frames[i])).name,
                               name, sizeof name);
        if (strcmp(name, "parkNanos") == 0 || strcmp(name, "parkUntil") == 0)
            return false;
        parks |= strcmp(name, "park") == 0;
    }
    return parks;
}

static bool waits_for_good(struct walker *walker, const struct wait_edge *edge) {
    uintptr_t thread = edge->waiter.java_thread;
    if (!thread || java_thread_state(thread) != THREAD_BLOCKED)
        return false;
    struct walk_result stack =
        edge->target.monitor ? (struct walk_result){0} : walk_callers(walker, thread);
    return edge->target.monitor || is_untimed_park(&stack);
}

/* The edges were read at different moments, and so may never have been there together. They are
 * read again while none of the threads runs, as their CPU clocks prove. */
static bool confirm(struct walker *walker, struct member *cycle, size_t length) {
    for (size_t i = 0; i < length; i++)
        cycle[i].cpu = cpu_of(cycle[i].edge.waiter);
    for (size_t i = 0; i < length; i++) {
        struct wait_edge again;
        if (!wait_graph_read(cycle[i].edge.waiter, &again) ||
            !lock_user_equal(again.holder, cycle[(i + 1) % length].edge.waiter) ||
            !waits_for_good(walker, &again))
            return false;
        cycle[i].edge = again;
    }
    for (size_t i = 0; i < length; i++)
        if (cycle[i].cpu < 0 || cpu_of(cycle[i].edge.waiter) != cycle[i].cpu)
            return false;
    return true;
}

/* A cycle has the same id and the same first thread, wherever the search has entered it. */
static void submit(struct capture *capture, struct walker *walker, struct member *cycle,
                   size_t length) {
    size_t first = 0;
    uint64_t id = 0;
    int64_t least = INT64_MAX, time = now();
    for (size_t i = 0; i < length; i++) {
        struct thread_ref thread = wait_graph_name(cycle[i].edge.waiter);
        int64_t number = thread.id ? thread.id : thread.tid;
        id += hash_word(1, (uint64_t)(thread.tid ? thread.tid : thread.id));
        first = number < least ? i : first;
        least = min_i64(least, number);
    }
    for (size_t i = 0; i < length; i++) {
        struct wait_edge *edge = &cycle[(first + i) % length].edge;
        struct blame_details details = {.thread = wait_graph_name_platform(edge->waiter.index),
                                        .other = wait_graph_name(edge->holder),
                                        .lock = wait_graph_identify(edge),
                                        .length = (uint32_t)length,
                                        .position = (uint32_t)i,
                                        .cycle = id >> 1 | 1};
        struct walk_result stack = walk_callers(walker, edge->waiter.java_thread);
        struct sample sample = {
            .time = time,
            .context = capture_context(threads_at(edge->waiter.index), stack.mounted.id)};
        char class_name[CLASS_NAME_SIZE];
        wait_graph_class_name(edge, class_name);
        blame_event_submit(capture, sample, &stack, class_name, &details);
    }
}

/* A thread that waits for a monitor can wake now and then to look at it, hence the attempts. */
static void examine(struct search *search, struct member *cycle, size_t length) {
    struct capture_walker *slot = capture_claim_walker(search->capture);
    if (!slot)
        return;
    bool is_deadlock = false;
    for (int attempt = 0; !is_deadlock && attempt < ATTEMPTS; attempt++)
        is_deadlock = confirm(slot->walker, cycle, length);
    if (is_deadlock)
        submit(search->capture, slot->walker, cycle, length);
    search->cycles += is_deadlock;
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
