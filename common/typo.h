/* Finds the name that a user meant to type. */
#pragma once

/* Set `typed`, leave the rest zero, and offer each valid name in turn. */
struct typo {
    const char *typed;
    const char *nearest; /* NULL while no name is close enough to suggest. */
    unsigned slips;      /* Between the two. */
};

/* Keeps the name if it is the nearest so far. Letter case does not count. */
void typo_consider(struct typo *typo, const char *name);
