/* Stratified sampling of virtual threads. A stratum holds the threads with one state and stack.
 * Every thread that a sweep meets adds its weight to its stratum, but only a few of each stratum
 * are picked to be walked and recorded. Those get the weight of the others, so a stratum's total
 * is right to within one pick. For one thread at a time. */
#pragma once
#include "common/map.h"

enum { MOST_STRATA = 2048 };

struct stratum {
    uint64_t key;
    int64_t weight, previous_weight; /* In this window of time, and in a second of the last. */
    unsigned meetings;               /* The threads that have been added. */
    double phase;                    /* A pick is due when this reaches 1. */
    int64_t taken;                   /* See virtual_period.h. The next pick records it. */
};

/* All zeros is an empty one. */
struct strata {
    int64_t window_start;
    int64_t covered; /* The time that the weights stand for: a window, but at first less. */
    unsigned count, previous_count, picks;
    struct map indexes; /* From a key to its index, plus one. */
    struct stratum
        overflow; /* For the threads that come when there are too many strata or picks. */
    struct stratum of[MOST_STRATA];
};

void strata_free(struct strata *strata);

/* Before each round. Forgets the strata that have had no thread for a while. */
void strata_advance(struct strata *strata, int64_t time);

/* Adds a thread that stands for `weight`. The result is valid until strata_advance. */
struct stratum *strata_add(struct strata *strata, uint64_t key, int64_t weight);

/* Whether the stratum has so few threads that each could be followed. */
bool strata_is_rare(const struct strata *strata, uint64_t key);

/* After strata_add. Returns the weight with which to record the thread, or 0. */
int64_t strata_pick(struct strata *strata, struct stratum *stratum, int64_t weight);
