/* The compiled methods without positions that samples have met, and how often. The table outlasts
 * recordings, so that nothing is tried twice. For the JVM call thread. */
#pragma once
#include "agent/hotspot/nmethod.h"

enum { MAX_CANDIDATES = 512 };

enum candidate_stage {
    CANDIDATE_OLD,      /* Has no successor yet. */
    CANDIDATE_REPLACED, /* Has one, but can still be entered or has frames. */
    CANDIDATE_DONE,     /* Nothing more is tried. */
};

struct candidate {
    struct nmethod code; /* Its id is 0 in a free entry. */
    enum candidate_stage stage;
    unsigned samples; /* Halved every ten seconds. */
    unsigned attempts;
    int64_t last_sampled, replaced_at, compile_time;
};

/* Counts the samples since the last call, and forgets code that has cooled or can no longer be
 * entered. Code with an id from `first_exact` on is left out. Returns all MAX_CANDIDATES entries.
 */
struct candidate *candidates_update(int64_t time, uint32_t first_exact);
