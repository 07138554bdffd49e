/* Works on several options at once. A set is a word of OPTION_BITs. Any thread. */
#pragma once
#include "common/options.h"

/* The options that `set` can change, which are also those that say what is sampled. */
uint64_t option_set_changeable(void);

/* Returns the options of the set that are on, which means not 0 and not empty. */
uint64_t option_set_on(const struct options *options, uint64_t set);

/* Returns the options of the set whose values differ. */
uint64_t option_set_differing(const struct options *a, const struct options *b, uint64_t set);

void option_set_copy(struct options *to, const struct options *from, uint64_t set);
void option_set_turn_off(struct options *options, uint64_t set);

/* Widens *combined so that sampling with it also serves a consumer with `options`. The table of
 * options says how for each; `depth` and `memory` take the larger value. Fails, with *combined half
 * changed, if the two cannot be served at once. */
bool option_set_combine(struct options *combined, const struct options *options, struct error *err);
