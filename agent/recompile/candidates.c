#include "agent/recompile/candidates.h"

#include "agent/hotspot/positions.h"
#include "common/units.h"

#define HALF_LIFE (10 * SECOND)

static struct candidate candidates[MAX_CANDIDATES];
static int64_t last_halving;

/* In a full table, new code takes the place of the coldest that has not been tried. */
static struct candidate *find_or_add(const struct nmethod *code) {
    struct candidate *coldest = NULL;
    for (struct candidate *entry = candidates; entry < candidates + MAX_CANDIDATES; entry++) {
        if (entry->code.id == code->id)
            return entry;
        if (entry->stage == CANDIDATE_OLD && !entry->attempts &&
            (!coldest || entry->samples < coldest->samples))
            coldest = entry;
    }
    if (coldest)
        *coldest = (struct candidate){.code = *code};
    return coldest;
}

/* Tiers 2 and 3 collect a profile, and the JVM itself replaces them once they are hot. */
static void count_sample(uintptr_t pc, int64_t time, uint32_t first_exact) {
    struct nmethod code;
    if (!nmethod_find(pc, &code) || code.id >= first_exact ||
        (code.tier != TIER_C1_FINAL && code.tier != TIER_C2) || !nmethod_is_in_use(&code))
        return;
    struct candidate *entry = find_or_add(&code);
    if (entry) {
        entry->samples++;
        entry->last_sampled = time;
    }
}

struct candidate *candidates_update(int64_t time, uint32_t first_exact) {
    bool is_halving = time - last_halving >= HALF_LIFE;
    last_halving = is_halving ? time : last_halving;
    for (struct candidate *entry = candidates; entry < candidates + MAX_CANDIDATES; entry++) {
        entry->samples >>= is_halving;
        bool is_cold = !entry->samples && entry->stage == CANDIDATE_OLD && !entry->attempts;
        if (entry->code.id && (is_cold || !nmethod_is_in_use(&entry->code)))
            *entry = (struct candidate){0};
    }
    uintptr_t pcs[POSITIONS_MAX_MISSES];
    for (size_t count = positions_take_misses(pcs); count > 0;)
        count_sample(pcs[--count], time, first_exact);
    return candidates;
}
