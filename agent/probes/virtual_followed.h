/* The virtual threads that are looked at again and again. Each is found again by its container and
 * hash, so nothing refers to it. For one thread at a time, after fault_guard_install.
 *
 * A *counted* thread gets the time since the last look, and the sweeps pass it over. Any other is a
 * pick (see virtual_strata.h), and is followed only to learn how long its wait is.
 *
 * If a round cannot look at all, they take turns. Threads often move together, in a burst of
 * requests or when their carriers get a CPU again, so a few rare looks at all would be far off. */
#pragma once
#include "agent/probes/virtual_period.h"
#include "agent/probes/virtual_strata.h"
#include "agent/probes/virtual_sweep.h"

#define NOT_COUNTED INT64_MAX

struct followed_thread {
    int64_t id;
    struct container container;
    uint32_t hash;
    int64_t next_look, pause; /* If it is counted; see plan_look. */
    int64_t credit, credited; /* To add to the next look's weight, and the sum of those before. */
    int64_t counted_until;    /* Its time has been given out until then; or NOT_COUNTED. */
    int64_t seen;             /* The last round that it was looked at. */
    int64_t gc_time;          /* That of struct followed, when it was last given time. */
    int64_t added_at;
    int64_t moved_at;     /* When it was last found to have run; 0 if never. */
    int64_t round_weight; /* The time that the round `seen` has given it. */
    bool is_of_large_set; /* As in struct swept_thread, until it is found to have run. */
    struct virtual_period period;
};

/* To initialise one, zero it, and set `looker.stacks.budget`, `capacity` and `threads`. */
struct followed {
    struct virtual_looker looker;
    struct period_sink sink;
    int64_t time, previous_time; /* Of this round and the last. */
    /* As of those two: the sum of all GC pauses in which no thread could be looked at. */
    int64_t gc_time, previous_gc_time;
    /* The time between rounds, and how much longer that between two looks at a thread is. */
    int64_t interval, pause;
    bool is_complete;        /* This round must give all threads their time until now. */
    unsigned looks;          /* Counts them. */
    struct map indexes;      /* From an id to its index, plus one. */
    int64_t found_active_at; /* When a thread that `is_of_large_set` was last found to have run. */
    int64_t active_id;       /* That thread. The caller resets it to 0. */
    struct container active_container;
    bool has_new_lock_wait;
    unsigned count, counted, capacity;
    struct followed_thread *threads;
};

/* NULL if the thread is not followed. It is valid until the next call of followed_look. */
struct followed_thread *followed_find(const struct followed *followed, int64_t id);

/* Whether one more thread can be counted. */
bool followed_can_count(const struct followed *followed);

/* Gives the thread's present wait `weight` and `taken`, and follows it if there is room. */
void followed_add(struct followed *followed, const struct swept_thread *swept, int64_t weight,
                  int64_t taken, bool is_counted);

/* After this round's sweeps. Looks at a few of the threads below the index `end`, and returns the
 * `end` for the next call. That starts at `count`, and goes down to 0. */
unsigned followed_look(struct followed *followed, unsigned end, const struct strata *strata);

/* Queues the thread's time so far. Unless `is_complete`, that of a pick waits for its end. */
void followed_queue(struct followed *followed, unsigned index, bool is_complete);

/* Drops what is not queued. The caller frees `threads`. */
void followed_free(struct followed *followed);
