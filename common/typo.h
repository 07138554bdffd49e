/* Finds the name that a user meant to type. */
#pragma once

/* Set `typed`, leave the rest zero, and pass each valid name to typo_consider. */
struct typo {
    const char *typed;
    const char *nearest; /* NULL while no name is close enough to suggest. */
    unsigned distance;   /* The edit distance from `typed` to `nearest`. */
};

/* Stores the pointer in `nearest` if the name is close enough and the nearest so far. Letter
 * case is ignored. */
void typo_consider(struct typo *typo, const char *name);
