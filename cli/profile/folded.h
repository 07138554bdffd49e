/* A profile as the user asked to see it: one line for each origin and stack, in one unit. */
#pragma once
#include "cli/base/humanize.h"
#include "cli/profile/profile.h"
#include "common/error.h"

/* What samples can be told apart by, beside their stacks. */
enum split { SPLIT_JVM, SPLIT_THREAD, SPLIT_TAG, SPLIT_STATE, SPLIT_VM, SPLIT_AGE, SPLIT_COUNT };

/* As --by spells them. */
extern const char *const split_names[SPLIT_COUNT];

struct layout {
    enum split splits[SPLIT_COUNT]; /* Outermost first. */
    size_t split_count;
    enum unit unit;
    bool is_reversed;
    bool keeps_rows; /* Each row has a line of its own. */
};

bool layout_has(const struct layout *layout, enum split split);

struct folded_line {
    uint32_t group, stack;
    uint32_t row; /* The first of those that it adds up. */
    uint64_t weight;
};

/* Separates the root frames in an origin. No name holds it. */
#define ROOT_SEPARATOR '\n'

struct folded_lines {
    const struct profile *profile;
    struct folded_line *all; /* By origin, then in the order of profile_compare_stacks. */
    size_t count;
    struct intern groups; /* Root frames such as "[vm=c2]", each followed by the separator. */
    enum unit unit;       /* Never UNIT_DEFAULT. */
    uint64_t total;       /* Of the weights. */
    uint64_t per_sample;  /* The weight of one sample. In the other units, weights are in those. */
    bool counts_time;     /* Other profilers' samples are weighed as the agent's are. */
};

/* Sets all but the lines themselves. UNIT_DEFAULT becomes `preferred` if that suits the view and
 * its samples. Fails for UNIT_NS if some carry no time. The profile must outlive *lines. */
bool folded_measure(struct folded_lines *lines, const struct profile *profile,
                    const struct view *view, enum unit unit, enum unit preferred,
                    struct error *err);

/* Does that for the selection's view, and adds the lines. Call folded_free either way. */
bool folded_build(struct folded_lines *lines, const struct profile *profile,
                  const struct layout *layout, enum unit preferred, struct error *err);
void folded_free(struct folded_lines *lines);

/* An amount on the same scale as the lines' weights. */
uint64_t folded_weigh(const struct folded_lines *lines, struct amount amount);

/* A weight in the lines' unit, to the nearest whole number. */
uint64_t folded_in_unit(const struct folded_lines *lines, uint64_t weight);

/* For writing the lines in order as whole numbers. It is the running total that is rounded, and
 * stacks with the same callers are neighbours, so the whole and each branch of the call tree come
 * out right to within one sample. Starts as all zeros. */
struct rounding {
    uint64_t weight, written;
};

uint64_t folded_round(const struct folded_lines *lines, struct rounding *rounding, uint64_t weight);

/* Takes the first root frame off an origin's text. Returns its size, or 0 at the end. */
size_t folded_next_root(const char **rest, const char **frame);

/* A weight as people read it, in the unit of the lines. */
struct human_text folded_humanize(const struct folded_lines *lines, uint64_t weight);

/* What the weights measure: "time", "bytes" or "samples". */
const char *folded_measure_name(const struct folded_lines *lines);
