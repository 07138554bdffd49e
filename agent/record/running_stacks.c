#include "agent/record/running_stacks.h"

/* Preemption is not spread evenly over CPU time: it comes once a time slice is used up. So a stack
 * in which the thread is known to have been preempted is the better guess for some while. */
enum { SAMPLES_OUTLASTED = 8 };

void running_stacks_add(struct running_stacks *stacks, const struct sample *sample,
                        const struct sample_event *event, unsigned chunk) {
    bool is_java = stacks->is_java_latest =
        sample->vm_tag != VM_NATIVE && sample->vm_tag != VM_RUNTIME;
    struct running_stack *kept = is_java ? &stacks->in_java : &stacks->outside_java;
    if (!sample->ends_preemption && kept->outlasts && kept->chunk == chunk) {
        kept->outlasts--;
        return;
    }
    *kept = (struct running_stack){
        .stack = event->stack,
        .virtual_thread = event->virtual_thread,
        .context = event->context,
        .java_frames = is_java ? 0 : frame_hash_from_java(sample->frames, sample->frame_count),
        .chunk = chunk,
        .vm_tag = event->vm_tag,
        .outlasts = sample->ends_preemption ? SAMPLES_OUTLASTED : 0};
}

const struct running_stack *running_stacks_find(const struct running_stacks *stacks,
                                                const struct sample *wait, unsigned chunk) {
    bool is_java =
        wait->place == PLACE_IN_JAVA || (wait->place == PLACE_UNKNOWN && stacks->is_java_latest);
    const struct running_stack *found = is_java ? &stacks->in_java : &stacks->outside_java;
    if (wait->place == PLACE_WHOLE || found->chunk != chunk)
        return NULL;
    return wait->place != PLACE_AFTER_JAVA_FRAMES ||
                   found->java_frames == frame_hash_from_java(wait->frames, wait->frame_count)
               ? found
               : NULL;
}
