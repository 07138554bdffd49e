/* Sums up the rows that a rule has chosen. Each function notes in the context if memory runs out.
 */
#pragma once
#include "cli/analysis/findings/rule.h"
#include "cli/profile/ranking.h"

/* A sum of weights by a number, of which the largest are wanted. All zeros is empty. */
void tally_add(struct context *context, struct map *tally, uint32_t number, uint64_t weight);

/* Moves up to `most` of the largest sums to `top`, frees the tally, and returns how many. */
size_t tally_take_top(struct map *tally, struct ranked *top, size_t most);

struct evidence evidence_gather(struct context *context, uint32_t group);

/* Sets the finding's path, from the chosen rows of its site. */
void evidence_trace_path(struct context *context, struct finding *finding);

/* Whether the method is on the row's stack. */
bool evidence_has_method(const struct context *context, size_t row, uint32_t method);
bool evidence_has_method_named(const struct context *context, size_t row, const char *name);
