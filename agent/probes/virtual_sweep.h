/* Goes through the JDK's sets of virtual threads within a budget of CPU time. For one thread at a
 * time, after fault_guard_install.
 *
 * A sweep passes over its threads at an even pace and in a scattered order, once in its period. So
 * each thread that it meets stands for that period. With few threads the period is one round. The
 * period and a random start are chosen for an epoch, which lasts a period but at most a second.
 *
 * Each thread belongs to one sweep. Each large set has its own. A small one belongs to that of the
 * registry or, if it is a structured scope's, to that of the scope's owner. A thread's bin follows
 * from its id, so a range of ids in a large set can have a quicker sweep: the newest threads, as
 * most that serve one request are; and for a moment the neighbours of a rare or an active thread,
 * as those of one pool are. */
#pragma once
#include "agent/hotspot/thread_containers.h"

enum { MOST_SWEEPS = 20 };

struct id_range {
    int64_t first, count;
};

struct sweep {
    enum sweep_kind { SWEEP_NEWEST, SWEEP_NEIGHBOURS, SWEEP_SET } kind; /* By their priority. */
    struct container container;
    struct id_range ids;         /* Except for SWEEP_SET. */
    uint32_t length;             /* The number of its bins, or ids. */
    int64_t began, ends, period; /* Of the epoch. */
    double first, done;          /* As shares of the length. */
    int64_t cost, bins;          /* The CPU time taken since it was last measured, for that many. */
    double bin_cost;
};

struct sweeps {
    unsigned count;
    bool has_missed_scopes; /* Some were nested deeper than DEEPEST_SCOPE. */
    /* The caller sets this while the sweeps of large sets meet only threads that never run. They
     * then take less of the budget. */
    bool is_calm;
    bool has_huge_set;       /* One takes many seconds to sweep at any bearable cost. */
    int64_t active_until;    /* The end of the last SWEEP_NEIGHBOURS around an active thread. */
    int64_t neighbours_paid; /* Each SWEEP_NEIGHBOURS moves this on. */
    struct sweep of[MOST_SWEEPS];
};

/* A thread that a sweep has met. */
struct swept_thread {
    struct container_member *member;
    int64_t id;
    const struct container *container;
    int64_t weight;
    int64_t epoch_end;    /* The weight stands for the thread's time until then. */
    bool is_of_large_set; /* Its sweep is one that `is_calm` slows. */
};

struct sweep_visitor {
    /* Returns whether the thread is a rare one that it did not know. */
    bool (*visit)(void *context, const struct swept_thread *thread);
    bool (*has_room)(void *context); /* If not, the sweeps go on in the next round. */
    void *context;
};

/* Sweeps stand for the time from `start` on. */
void sweeps_init(struct sweeps *sweeps, int64_t start);

/* Between rounds: a thread that a large set's sweep had met has run. Its neighbours come before
 * those of a rare thread, which may well be idle, and get several passes. */
void sweeps_note_active(struct sweeps *sweeps, const struct container *container, int64_t id,
                        int64_t time);

/* One round: goes on to where the sweeps should be at `time`. Returns whether that was less than
 * all threads. */
bool sweeps_advance(struct sweeps *sweeps, int64_t time, const struct sweep_visitor *visitor);
