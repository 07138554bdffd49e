/* A profile as the user asked to see it: one line for each origin and stack, in one unit. */
#pragma once
#include "cli/profile/profile.h"
#include "common/error.h"

/* What samples can be told apart by, beside their stacks. */
enum split { SPLIT_JVM, SPLIT_THREAD, SPLIT_STATE, SPLIT_VM, SPLIT_COUNT };

enum unit { UNIT_DEFAULT, UNIT_NS, UNIT_SAMPLES };

struct layout {
    enum split splits[SPLIT_COUNT]; /* Outermost first. */
    size_t split_count;
    enum unit unit;
};

bool layout_has(const struct layout *layout, enum split split);

struct line {
    uint32_t origin, stack;
    uint64_t weight;
};

/* Separates the root frames in an origin. No name holds it. */
#define ORIGIN_SEPARATOR '\n'

struct lines {
    const struct profile *profile;
    struct line *all; /* By origin, then in the order of profile_compare_stacks. */
    size_t count;
    struct intern origins; /* Root frames such as "[vm=c2]", each followed by the separator. */
    enum unit unit;        /* Never UNIT_DEFAULT. */
    uint64_t total;        /* Of the weights. */
    uint64_t per_sample;   /* The weight of one sample. In UNIT_NS, weights are nanoseconds. */
};

/* UNIT_DEFAULT becomes `preferred` if the samples allow it. The profile must outlive *lines.
 * Fails for UNIT_NS if some samples carry no time. Call lines_free either way. */
bool lines_build(struct lines *lines, const struct profile *profile, const struct layout *layout,
                 enum unit preferred, struct error *err);
void lines_free(struct lines *lines);

/* An amount on the same scale as the lines' weights. */
uint64_t lines_weigh(const struct lines *lines, struct amount amount);

/* A weight in the lines' unit, to the nearest whole number. */
uint64_t lines_in_unit(const struct lines *lines, uint64_t weight);
