#include "agent/sampling/shortfall.h"

#include "agent/base/clock.h"

/* A shortfall is proven at this many standard deviations, and disproven by so large an excess. The
 * past fades once it holds as much chance as this many samples. */
enum { DEVIATIONS_TO_PROVE = 4, DEVIATIONS_TO_DISPROVE = 2, MOST_SAMPLES = 4096 };

static bool exceeds(const struct shortfall *shortfall, double deviations) {
    double time = (double)shortfall->time;
    return time * time > deviations * deviations * shortfall->variance;
}

int64_t shortfall_add(struct shortfall *shortfall, int64_t unsampled, int64_t advance,
                      int64_t step) {
    if (shortfall->variance > MOST_SAMPLES * (double)step * (double)step) {
        shortfall->time /= 2;
        shortfall->variance /= 4;
    }
    shortfall->time += unsampled - advance;
    /* That of a Poisson process, which a timer does not exceed. */
    shortfall->variance += (double)unsampled * (double)step;
    if (exceeds(shortfall, shortfall->time > 0 ? DEVIATIONS_TO_PROVE : DEVIATIONS_TO_DISPROVE))
        shortfall->is_proven = shortfall->time > 0;
    int64_t owed = shortfall->is_proven ? max_i64(min_i64(unsampled, shortfall->time), 0) : 0;
    shortfall->time -= owed;
    return owed;
}
