#include "cli/analysis/short_threads.h"

#include "common/units.h"
#include <stdlib.h>

enum { LEAST_THREADS = 4 };

/* A thread that has no sample for this long at the end of the recording has ended. */
#define SILENCE SECOND

struct lifetime {
    uint64_t nanos, end;
    uint32_t counted_for; /* The site, plus one, for which the thread was last counted. */
};

/* Whether only its nearness to the root has kept this wait from counting as work. */
static bool looks_like_loop(struct row_facts facts) {
    return facts.purpose != PURPOSE_WORK && facts.depth &&
           !(facts.flags & (ROLE_AWAITS_TASK | ROLE_RUNS_TASK | ROLE_MAIN)) &&
           facts.wait != WAIT_ACCEPT && facts.wait != WAIT_SELECT && facts.wait != WAIT_QUEUE_TAKE;
}

static bool is_short(const struct lifetime *lifetime, const struct jvm *jvm) {
    return lifetime->end && saturating_add(lifetime->end, SILENCE) < jvm->extent.to &&
           lifetime->nanos < jvm->recorded_nanos / 2;
}

static void mark(struct analysis *analysis, struct lifetime *lifetimes, uint32_t *short_threads) {
    size_t count;
    const struct row *rows = profile_rows(analysis->profile, &count);
    for (size_t i = 0; i < count; i++) {
        struct lifetime *lifetime = &lifetimes[analysis->latest_thread[rows[i].key.thread]];
        if (!(1U << rows[i].key.activity & THREAD_TIME))
            continue;
        lifetime->nanos = saturating_add(lifetime->nanos, rows[i].amount.weight);
        lifetime->end = rows[i].end > lifetime->end ? rows[i].end : lifetime->end;
    }
    for (size_t i = 0; i < count; i++) {
        struct lifetime *lifetime = &lifetimes[analysis->latest_thread[rows[i].key.thread]];
        uint32_t site = analysis->rows[i].site;
        if (looks_like_loop(analysis->rows[i]) && lifetime->counted_for != site + 1 &&
            is_short(lifetime, profile_jvm_of(analysis->profile, rows[i].key))) {
            lifetime->counted_for = site + 1;
            short_threads[site]++;
        }
    }
    for (size_t i = 0; i < count; i++) {
        struct row_facts *facts = &analysis->rows[i];
        if (!looks_like_loop(*facts) || short_threads[facts->site] < LEAST_THREADS)
            continue;
        /* A thread for each connection also reads while it waits for the next request. */
        bool may_await_client = facts->wait == WAIT_SOCKET_READ;
        facts->purpose = may_await_client ? PURPOSE_UNCLEAR : PURPOSE_WORK;
        facts->flags |= may_await_client ? 0 : ROLE_RUNS_REQUEST;
    }
}

bool short_threads_mark_work(struct analysis *analysis) {
    const struct profile *profile = analysis->profile;
    /* Unless all of a thread's time is there, its samples can stop while it goes on. */
    if (!profile->intervals[INTERVAL_WAIT].smallest || profile->intervals[INTERVAL_WAIT].was_off ||
        profile->intervals[INTERVAL_NATIVE].was_off)
        return true;
    struct lifetime *lifetimes = calloc(profile->threads.keys.count + 1, sizeof *lifetimes);
    uint32_t *short_threads = calloc(analysis->sites.keys.count + 1, sizeof *short_threads);
    bool fits = lifetimes && short_threads;
    if (fits)
        mark(analysis, lifetimes, short_threads);
    free(lifetimes);
    free(short_threads);
    return fits;
}
