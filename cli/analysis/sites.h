/* Finds the site of a stack, and what the thread was doing there. */
#pragma once
#include "cli/analysis/stack.h"

/* Adds the site to the analysis if it is new. Fills in all of the result but its purpose. */
struct row_facts sites_describe(struct analysis *analysis, const struct stack *stack,
                                struct row_key key);
