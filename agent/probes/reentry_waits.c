#include "agent/probes/reentry_waits.h"

#include "agent/base/clock.h"
#include "agent/base/health.h"
#include "agent/probes/locks.h"
#include "agent/probes/wait_graph.h"
#include "agent/sampling/blocked_stack_table.h"
#include <stdlib.h>

/* What is read of a wait once it has lasted. */
struct description {
    struct blocked_stack *stack;
    struct context context;
    bool is_park;
    struct named_lock_details details;
    char class_name[];
};

struct wait {
    uint32_t index;
    pid_t tid;
    int64_t cpu; /* The thread's CPU clock. The wait goes on for as long as that stands still. */
    int64_t due; /* When it will have lasted; INT64_MAX once that has been looked into. */
    int64_t began, since, until;
    struct description *description;
};

static struct buffer waits; /* Of struct wait, by ascending index. */
static struct blocked_stack_table stacks;
static int64_t threshold, next_due = INT64_MAX;
static size_t described_bytes;
static atomic_size_t memory;

static struct wait *end_of_waits(void) { return (struct wait *)(waits.data + waits.size); }

static void count_memory(void) { memory = waits.capacity + stacks.size + described_bytes; }

static size_t size_of(const char *class_name) {
    return sizeof(struct description) + strlen(class_name) + 1;
}

void reentry_waits_set(int64_t nanos, size_t budget) {
    threshold = nanos;
    stacks.budget = budget;
}

static void queue_part(struct capture *capture, struct wait *wait, int64_t until) {
    const struct description *description = wait->description;
    if (!description || until <= wait->since)
        return;
    struct sample sample = locks_sample(description->is_park, wait->began, wait->since, until, 1);
    sample.thread = wait->index;
    sample.context = description->context;
    if (capture_submit_with_extra(capture, &sample, &description->stack->walk,
                                  description->class_name, &description->details,
                                  sizeof description->details))
        wait->since = until;
}

static void forget(struct wait *wait) {
    if (!wait->description)
        return;
    blocked_stack_table_release(&stacks, wait->description->stack);
    described_bytes -= size_of(wait->description->class_name);
    free(wait->description);
    wait->description = NULL;
}

static void end_wait(struct capture *capture, struct wait *wait) {
    queue_part(capture, wait, min_i64(wait->until, now()));
    forget(wait);
}

void reentry_waits_update(struct capture *capture, const struct buffer *threads, int64_t from,
                          int64_t to) {
    const uint32_t *indexes = (const void *)threads->data;
    struct buffer kept = {0};
    if (threads->size &&
        !buffer_reserve(&kept, threads->size / sizeof *indexes * sizeof(struct wait)))
        health_add(HEALTH_droppedMemory, 1);
    struct wait *old = (struct wait *)waits.data, *end = old ? end_of_waits() : NULL;
    for (size_t i = 0; i < threads->size / sizeof *indexes && !kept.failed; i++) {
        pid_t tid = threads_at(indexes[i])->tid;
        struct wait wait = {indexes[i], tid, now_cpu(tid), now() + threshold, from, from, to, NULL};
        for (; old != end && old->index <= wait.index; old++) {
            if (old->tid == tid && old->cpu == wait.cpu)
                wait = *old;
            else
                end_wait(capture, old);
        }
        wait.until = to;
        next_due = min_i64(next_due, wait.due);
        buffer_append(&kept, &wait, sizeof wait);
    }
    for (; old != end; old++)
        end_wait(capture, old);
    buffer_free(&waits);
    waits = kept;
    count_memory();
}

static struct description *describe(struct walker *walker, const struct wait *wait,
                                    struct wait_edge *edge) {
    char class_name[CLASS_NAME_SIZE];
    wait_graph_class_name(edge, class_name);
    struct walk_result stack = walk_callers(walker, edge->waiter.java_thread);
    struct blocked_stack *held = blocked_stack_table_hold(&stacks, &stack);
    struct description *description = held ? malloc(size_of(class_name)) : NULL;
    if (!description) {
        blocked_stack_table_release(&stacks, held);
        health_add(HEALTH_droppedMemory, 1);
        return NULL;
    }
    *description =
        (struct description){held,
                             capture_context(threads_at(wait->index), stack.mounted.id),
                             !edge->target.monitor,
                             {{wait_graph_identify(edge), true, wait_graph_name(edge->holder)},
                              wait_graph_name_platform(wait->index)}};
    stpcpy(description->class_name, class_name);
    described_bytes += size_of(class_name);
    return description;
}

/* Returns false if it is to be tried again. */
static bool look_into(struct capture *capture, struct wait *wait) {
    if (now_cpu(wait->tid) != wait->cpu)
        return true;
    struct lock_user waiter = {threads_at(wait->index)->java_thread, wait->index, 0};
    struct wait_edge edge;
    struct capture_walker *slot =
        wait_graph_read(waiter, &edge) ? capture_claim_walker(capture) : NULL;
    if (!slot)
        return false;
    wait->description = describe(slot->walker, wait, &edge);
    capture_release_walker(slot);
    /* Finishes those reads first. Pairs with the scheduler's barrier before a thread runs. */
    atomic_thread_fence(memory_order_acquire);
    if (now_cpu(wait->tid) != wait->cpu)
        forget(wait);
    return true;
}

/* One that cannot be read now is left to the call after the next round. */
int64_t reentry_waits_poll(struct capture *capture, int64_t time) {
    if (time < next_due)
        return next_due;
    next_due = INT64_MAX;
    for (struct wait *wait = (struct wait *)waits.data; wait && wait < end_of_waits(); wait++) {
        if (wait->due > time)
            next_due = min_i64(next_due, wait->due);
        else if (look_into(capture, wait))
            wait->due = INT64_MAX;
    }
    count_memory();
    return next_due;
}

void reentry_waits_catch_up(struct capture *capture, int64_t time) {
    for (struct wait *wait = (struct wait *)waits.data; wait && wait < end_of_waits(); wait++)
        queue_part(capture, wait, min_i64(wait->until, time));
}

void reentry_waits_forget(void) {
    for (struct wait *wait = (struct wait *)waits.data; wait && wait < end_of_waits(); wait++)
        forget(wait);
    buffer_free(&waits);
    blocked_stack_table_free(&stacks);
    next_due = INT64_MAX;
    memory = 0;
}

size_t reentry_waits_memory(void) { return memory; }
