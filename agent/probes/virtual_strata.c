#include "agent/probes/virtual_strata.h"

#include "agent/base/clock.h"
#include "agent/capture/current_thread.h"

#define WINDOW SECOND

enum {
    MOST_RARE_THREADS = 256,
    /* In one window: the picks to aim at for one stratum and for all, and the limit. */
    PICKS_EACH = 64,
    PICKS_IN_ALL = 1024,
    MOST_PICKS = 2048,
    LARGEST_SCALE = 100,
    /* An extrapolation is rough. To show a crowd, it must have this many threads, and this margin.
     */
    FEWEST_MEETINGS = 32,
    CROWD_MARGIN = 4,
};

void strata_free(struct strata *strata) { map_free(&strata->indexes); }

static void begin_window(struct stratum *stratum, int64_t length) {
    stratum->previous_weight = (int64_t)((double)stratum->weight * WINDOW / (double)length);
    stratum->weight = 0;
}

void strata_advance(struct strata *strata, int64_t time) {
    int64_t length = time - strata->window_start;
    strata->covered = min_i64(max_i64(strata->covered, length), WINDOW);
    if (length < WINDOW)
        return;
    unsigned kept = 0;
    map_free(&strata->indexes);
    for (unsigned i = 0; i < strata->count; i++) {
        struct stratum stratum = strata->of[i];
        if (stratum.weight && map_put(&strata->indexes, stratum.key, kept + 1)) {
            begin_window(&stratum, length);
            strata->of[kept++] = stratum;
        }
    }
    begin_window(&strata->overflow, length);
    strata->count = strata->previous_count = kept;
    strata->picks = 0;
    strata->window_start = time;
}

struct stratum *strata_add(struct strata *strata, uint64_t key, int64_t weight) {
    uint64_t place = map_get(&strata->indexes, key);
    if (!place && strata->count < MOST_STRATA &&
        map_put(&strata->indexes, key, strata->count + 1)) {
        strata->of[strata->count] = (struct stratum){key, .phase = current_thread_random()};
        place = ++strata->count;
    }
    if (place) {
        strata->of[place - 1].weight += weight;
        strata->of[place - 1].meetings++;
    }
    if (place && strata->picks < MOST_PICKS)
        return &strata->of[place - 1];
    strata->overflow.weight += weight;
    return &strata->overflow;
}

/* The first window's weight is extrapolated. Otherwise a crowd of idle threads would at first pass
 * for rare ones, and take the room and the time that those need. */
static int64_t weight_in_window(const struct strata *strata, const struct stratum *stratum) {
    double scale = strata->covered
                       ? (double)WINDOW / (double)max_i64(strata->covered, WINDOW / LARGEST_SCALE)
                       : 1;
    return max_i64((int64_t)((double)stratum->weight * scale), stratum->previous_weight);
}

bool strata_is_rare(const struct strata *strata, uint64_t key) {
    uint64_t place = map_get(&strata->indexes, key);
    if (!place)
        return true;
    const struct stratum *stratum = &strata->of[place - 1];
    int64_t expected =
        stratum->meetings < FEWEST_MEETINGS ? 0 : weight_in_window(strata, stratum) / CROWD_MARGIN;
    return max_i64(max_i64(stratum->weight, stratum->previous_weight), expected) <=
           MOST_RARE_THREADS * WINDOW;
}

/* Systematic sampling from a random phase. The step does not depend on the phase, so each thread
 * is picked with the probability weight / step, however the step varies. */
int64_t strata_pick(struct strata *strata, struct stratum *stratum, int64_t weight) {
    int64_t share = PICKS_IN_ALL / max_i64(max_i64(strata->count, strata->previous_count), 1);
    int64_t picks = stratum == &strata->overflow ? PICKS_EACH : min_i64(share + 1, PICKS_EACH);
    int64_t step = max_i64(weight_in_window(strata, stratum) / picks, weight);
    stratum->phase += (double)weight / (double)step;
    if (stratum->phase < 1)
        return 0;
    stratum->phase -= 1;
    strata->picks++;
    return step;
}
