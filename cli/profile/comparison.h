/* How each method changed between the two sides of a profile. */
#pragma once
#include "cli/profile/folded.h"

/* How BEFORE is scaled to AFTER: the values of --normalize. */
enum normalize { NORMALIZE_SHARE, NORMALIZE_DURATION, NORMALIZE_NONE };

/* `change` and `error` are in points: hundredths of BEFORE's total, after normalizing. */
struct measure {
    uint64_t weights[SIDE_COUNT];
    double change;
    double error; /* Three standard deviations of the change that sampling alone would cause. */
};

struct change {
    uint32_t group, frame;
    struct measure self, total;
    uint64_t uneven[SIDE_COUNT]; /* The part of the total that is in uneven samples. */
    size_t line;                 /* The last line that was counted, plus one. */
};

struct comparison {
    enum normalize normalize;
    const char *names[SIDE_COUNT];   /* As the user typed them. */
    double fail_above;               /* Negative for never. */
    const struct profile *overviews; /* Each side's own settings and health; or NULL. */

    uint64_t totals[SIDE_COUNT], recorded_nanos[SIDE_COUNT];
    struct change *changes;
    size_t count;
};

extern const char *const normalize_names[];

/* Fills in the second group of fields, from the lines of the selected view. The lines must have
 * been built with keeps_rows. Fails if a side is empty. The caller frees `changes` either way. */
bool comparison_build(struct comparison *comparison, const struct folded_lines *lines,
                      struct error *err);

/* The relative variance of the side's total in those activities: 1/n for n samples of equal weight.
 * There must be some. */
double comparison_variance(const struct profile *profile, enum side side, unsigned activities);

/* Sorts the changes by absolute size, largest first. */
void comparison_rank(const struct comparison *comparison, bool by_self);

/* Whether the method's share is in doubt on either side. */
bool comparison_is_uneven(const struct change *change);

static inline bool comparison_fails(const struct comparison *comparison,
                                    const struct change *change) {
    return comparison->fail_above >= 0 &&
           change->total.change - change->total.error > comparison->fail_above;
}
