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

/* Sets *additions to all off but for the options in the two texts, either of which may be NULL.
 * Those that only the second names are optional. */
bool option_set_parse_additions(struct options *additions, const char *needed, const char *optional,
                                struct error *err);

/* Copies each changeable option that is on in *additions and off in *options, except the optional
 * ones in the set `declined`. */
void option_set_add(struct options *options, const struct options *additions, uint64_t declined);

/* Widens *combined so that sampling with it also serves a consumer with `options`. The table of
 * options says how for each; `depth` and `memory` take the larger value, and an option stays
 * optional only if neither has asked for it. Fails, with *combined half changed, if the two cannot
 * be served at once. */
bool option_set_combine(struct options *combined, const struct options *options, struct error *err);
