/* The stacks in which one thread was lately seen running. The registers of a preempted thread
 * cannot be read, so its wait for a CPU gets one of these: that of a sample taken as the thread
 * resumed from such a wait, or else that of its latest sample. The writer thread only. */
#pragma once
#include "agent/jfr/event.h"
#include "agent/model/sample.h"

struct running_stack {
    uint64_t stack, virtual_thread; /* Pool ids, which are valid in `chunk`. */
    struct event_context context;
    uint64_t java_frames; /* Their hash, if the thread was outside Java code. */
    unsigned chunk;
    uint8_t vm_tag;
    uint8_t outlasts; /* So many more samples do not replace it, unless they end a preemption. */
};

/* To begin with, all zeros. */
struct running_stacks {
    struct running_stack in_java, outside_java;
    bool is_java_latest;
};

/* Takes note of a sample of the running thread, which was encoded as `event` in that chunk. */
void running_stacks_add(struct running_stacks *stacks, const struct sample *sample,
                        const struct sample_event *event, unsigned chunk);

/* The stack for a wait for a CPU; NULL if none of that chunk fits what is known of the wait. */
const struct running_stack *running_stacks_find(const struct running_stacks *stacks,
                                                const struct sample *wait, unsigned chunk);
