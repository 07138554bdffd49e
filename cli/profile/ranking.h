/* Adds up and ranks the rows of a table. */
#pragma once
#include "cli/profile/folded.h"

/* A row of a table: a frame, origin, state, thread, family or name, by its number. */
struct ranked {
    uint32_t number;
    uint64_t weight;
    uint64_t total; /* Of a frame: its own weight and that of all it calls. */
    size_t line;    /* For a frame, the last line counted plus one; for an origin, its first. */
};

/* Numbered from 0, with no weight. The caller frees them. NULL when out of memory. */
struct ranked *ranking_new(size_t count);

void ranking_add(struct ranked *entry, uint64_t weight);

/* Adds to each frame's tally the lines from `first_line` on that have its origin. */
void ranking_add_frames(const struct folded_lines *lines, struct ranked *frames, size_t first_line);

/* These sort by weight or by total, most first, and return how many have any. */
size_t ranking_sort(struct ranked *ranking, size_t count);
size_t ranking_sort_by_total(struct ranked *ranking, size_t count);
