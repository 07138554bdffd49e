/* The samples of virtual threads that had no carrier. In rows, all those of a JVM have one thread,
 * which stands where the carrier would. */
#pragma once
#include "cli/profile/sample.h"

/* That thread's name. Its id is 0. */
#define UNMOUNTED_THREAD "unmounted virtual threads"

bool unmounted_is(const struct profile *profile, uint32_t thread);

/* What the samples of one stack say about the threads in it. There can be millions of those, and
 * the samples may be of a random few, so no single thread's life can be told. */
struct unmounted_stack {
    uint64_t weight, lasting; /* `lasting` is the part in waits that are too long to measure. */
    /* Thread ids grow. These are the highest at the start, and the lowest in the last two stretches
     * of time. */
    uint64_t first_start, first_newest, last_start, last_oldest[2];
};

/* After sample_add, for a sample of time of the virtual thread with that id. */
void unmounted_add_sample(struct profile *profile, const struct sample *sample, uint64_t id);

/* NULL if the stack has no such sample. */
const struct unmounted_stack *unmounted_find_stack(const struct profile *profile, uint32_t stack);

/* Whether all threads that were in the stack at the end had begun after those at the start. */
static inline bool unmounted_has_turnover(const struct unmounted_stack *stack) {
    return stack->last_oldest[0] > stack->first_newest &&
           stack->last_oldest[1] > stack->first_newest;
}

/* How many threads that much time stands for on average, rounded up. */
uint32_t unmounted_count(const struct profile *profile, uint32_t thread, uint64_t nanos);
