/* Decides whether the kernel's ticks find a thread as often as its CPU time says they should. If
 * they do not, the thread runs in step with them, and the samples of a POSIX timer, which fires
 * only at a tick, favour some of its methods. No clock is read here; times are in nanoseconds. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* What a thread, or a group of threads, did in some period. To begin with, all zeros. */
struct tick_evidence {
    int64_t cpu;   /* By its exact clock. */
    int64_t ticks; /* By its clock that grows by a tick whenever a tick finds it running. */
    int64_t runs;  /* How often it was given a CPU. */
};

/* Older periods fade, so that `evidence` covers at most some hundreds of ticks. */
void tick_evidence_add(struct tick_evidence *evidence, struct tick_evidence period, int64_t tick);

/* Whether there is enough evidence to judge by. */
bool tick_evidence_is_ample(const struct tick_evidence *evidence, int64_t tick);

/* Whether the thread runs for so long at a time that the number of ticks proves nothing. If it
 * repeats its work in step with them, as a job at a fixed rate does, they can find it often enough,
 * but always in the same code. */
bool tick_evidence_has_long_runs(const struct tick_evidence *evidence, int64_t tick);

/* Whether the ticks seem to miss the thread. This is quick to say so, and sometimes wrong. */
bool tick_evidence_hints_missed(const struct tick_evidence *evidence, int64_t tick);

/* Whether the ticks seem off by so little that shares are right, and there is ample evidence. */
bool tick_evidence_is_even(const struct tick_evidence *evidence, int64_t tick);

/* Whether the ticks are off by so much that shares are wrong, and by too much for chance. */
bool tick_evidence_is_uneven(const struct tick_evidence *evidence, int64_t tick);
