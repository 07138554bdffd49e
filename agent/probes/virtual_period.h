/* A time during which a virtual thread is found without a carrier, in one state, stack and context;
 * and how that becomes samples of the sources `time` and `lock`. */
#pragma once
#include "agent/probes/virtual_look.h"

struct virtual_period {
    struct virtual_look look;   /* The latest. Its stack is held, and NULL if there is no period. */
    int64_t start, end, weight; /* The part that is not yet queued. */
    int64_t waits;              /* How many waits began in that part. */
    int64_t picked_at; /* When a sweep met the thread, if the weight stands for more than it saw. */

    int64_t lock_began; /* The start of the wait, which may be before the period's. */
    /* The hooks of locks.h time this wait, so only what is taken over from them is recorded here.
     * For a pick, `taken` is that time for all threads that it stands for. */
    bool is_hooked;
    int64_t taken;

    double wait_phase, lock_phase; /* Of the systematic sampling of short periods. */
};

enum { STACK_PHASES = 2048 };

struct period_sink {
    struct capture *capture;
    int64_t wait, lock; /* The least weight of a sample of each kind; 0 for none at all. */
    int64_t earliest;   /* No sample may begin before this. */
    /* The least weights are raised, to bound the number of samples. The systematic sampling then
     * goes by stack and not by thread, so that each site's time stays right. */
    bool is_thinned;
    double stack_phases[STACK_PHASES];
};

/* Whether the hooks of locks.h time the wait. */
bool virtual_period_is_hooked(const struct virtual_look *look);

/* Queues the part that is not yet queued. `has_ended` says that no other part will follow. */
void virtual_period_queue(struct virtual_period *period, struct period_sink *sink, bool has_ended);

/* For a thread that has no period: queues the part until `time` of a wait that the hooks time.
 * If it can, it also queues and clears *taken, which no pick of that stratum has recorded yet. */
void virtual_period_queue_hooked(const struct virtual_look *look, const struct period_sink *sink,
                                 int64_t time, int64_t *taken);

/* Takes over from the hooks what has passed of the thread's wait for a monitor, if that is long.
 * Returns that time, which the caller must record. */
int64_t virtual_period_take_hooked(int64_t thread_id);
