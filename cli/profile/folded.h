/* Folds a profile into lines, as in collapsed stacks: one for each group and stack, weighed in one
 * unit. A group is a sequence of the root frames that --by adds. */
#pragma once
#include "cli/base/humanize.h"
#include "cli/profile/profile.h"
#include "common/error.h"

/* The keys of --by. */
enum split {
    SPLIT_JVM,
    SPLIT_THREAD,
    SPLIT_TAG,
    SPLIT_STATE,
    SPLIT_VM,
    SPLIT_AGE,
    SPLIT_SYSCALL,
    SPLIT_TARGET,
    SPLIT_LOCK,
    SPLIT_COUNT
};

/* As --by names them. */
extern const char *const split_names[SPLIT_COUNT];

struct layout {
    enum split splits[SPLIT_COUNT]; /* Outermost first. */
    size_t split_count;
    enum unit unit;
    bool is_reversed;
    bool keeps_rows;         /* Each row of the profile gets a line of its own. */
    const bool *is_left_out; /* For each row: it is in no line, nor in the total. Or NULL. */
};

bool layout_has(const struct layout *layout, enum split split);

struct folded_line {
    uint32_t group, stack;
    uint32_t row; /* The first of the profile's rows that this line sums. */
    uint64_t weight;
};

/* Separates the root frames in a group's text. No cleaned name contains it. */
#define ROOT_SEPARATOR '\n'

struct folded_lines {
    const struct profile *profile;
    struct folded_line *all; /* Sorted by group, then by profile_compare_stacks. */
    size_t count;
    /* Each group's root frames, such as "[vm=c2]", each followed by ROOT_SEPARATOR. */
    struct intern groups;
    enum unit unit; /* Never UNIT_DEFAULT. */
    uint64_t total; /* The sum of the weights. */
    /* For UNIT_SAMPLES, the weight of one sample. In the other units, a weight is in that unit
     * already. */
    uint64_t per_sample;
    bool counts_time; /* Other profilers' samples weigh their time, not their count. */
};

/* Sets the unit and the total, but makes no lines. UNIT_DEFAULT becomes `preferred` if that suits
 * the view and its samples. Fails for a unit that some samples lack. The profile must
 * outlive *lines. */
bool folded_measure(struct folded_lines *lines, const struct profile *profile,
                    const struct view *view, enum unit unit, enum unit preferred,
                    struct error *err);

/* As folded_measure for the selected view, and also makes the lines. Call folded_free whether or
 * not it succeeds. */
bool folded_build(struct folded_lines *lines, const struct profile *profile,
                  const struct layout *layout, enum unit preferred, struct error *err);
void folded_free(struct folded_lines *lines);

/* Converts an amount to the scale of the lines' weights. */
uint64_t folded_weigh(const struct folded_lines *lines, struct amount amount);

/* A weight in the lines' unit, to the nearest whole number. */
uint64_t folded_in_unit(const struct folded_lines *lines, uint64_t weight);

/* Rounds the lines' weights to whole numbers, as they are written in order. It rounds the running
 * total, and stacks with the same callers are adjacent. So the total, and each branch of the call
 * tree, is right to within one sample. Starts as all zeros. */
struct rounding {
    uint64_t weight, written;
};

uint64_t folded_round(const struct folded_lines *lines, struct rounding *rounding, uint64_t weight);

/* Takes the first root frame from a group's text. Returns its length, or 0 at the end. */
size_t folded_next_root(const char **rest, const char **frame);

/* A weight as people read it, in the unit of the lines. */
struct human_text folded_humanize(const struct folded_lines *lines, uint64_t weight);

/* What the weights measure: "time", "bytes" or "samples". */
const char *folded_measure_name(const struct folded_lines *lines);
