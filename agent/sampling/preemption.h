/* Decides which stacks get the time for which one thread was preempted, and queues it. How much
 * time that is comes from the kernel. Where it went is sampled: each poll that finds the thread
 * preempted gives that place a claim on the time since the poll before. Never in a signal handler.
 */
#pragma once
#include "agent/capture/capture.h"
#include "agent/sampling/blocked_stack_table.h"

/* To begin with, all zeros. */
struct preemption {
    int64_t unqueued; /* The caller adds to this. */
    int64_t claim, found_at;
    struct preempted_place {
        enum sample_place kind;
        struct blocked_stack *stack; /* Only for PLACE_AFTER_JAVA_FRAMES. */
        struct context context;
    } place;
};

/* What the functions here need of their caller. */
struct preemption_job {
    struct capture *capture;
    struct blocked_stack_table *stacks;
    uint32_t thread;
    int64_t time, interval;
};

/* A poll has found the thread preempted, `gap` after the last one. This takes over the reference to
 * the place's stack. */
void preemption_found(struct preemption *preemption, const struct preemption_job *job,
                      struct preempted_place place, int64_t gap);

/* A poll at `time` has found that the thread has not run since it was found preempted. */
static inline void preemption_found_again(struct preemption *preemption, int64_t time,
                                          int64_t gap) {
    preemption->claim += gap;
    preemption->found_at = time;
}

/* Queues the time that has a place, if that is at least `least`. With 1, it queues all time. */
void preemption_queue(struct preemption *preemption, const struct preemption_job *job,
                      int64_t least);

/* Drops the time that is not queued, and releases the stack. */
void preemption_forget(struct preemption *preemption, struct blocked_stack_table *stacks);
