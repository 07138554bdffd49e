/* Sums and sorts the rows of a printed table. */
#pragma once
#include "cli/base/humanize.h"
#include "cli/profile/folded.h"

/* A row of a table. `number` identifies a frame, group, state, thread or name. */
struct ranked {
    uint32_t number;
    uint64_t weight;
    uint64_t total;  /* For a frame: its own weight plus that of everything it calls. */
    uint64_t uneven; /* For a frame: the part of `total` that is in uneven samples. */
    size_t line;     /* For a frame, the last line counted plus one. For a group, its first line. */
};

/* Returns `count` rows, numbered from 0, with no weight. The caller frees them. NULL when out of
 * memory. */
struct ranked *ranking_new(size_t count);

void ranking_add(struct ranked *entry, uint64_t weight);

/* Adds the lines of one group, which starts at `first_line`, to the rows of their frames. */
void ranking_add_frames(const struct folded_lines *lines, struct ranked *frames, size_t first_line);

/* Whether so much of a total is in uneven samples that its share is in doubt. */
static inline bool ranking_is_uneven(uint64_t uneven, uint64_t total) {
    return uneven > total / 10;
}

/* As humanize_share, with a question mark if the frame's share is in doubt; "-" for no weight. */
struct human_text ranking_share(const struct ranked *frame, uint64_t weight, uint64_t whole);

/* These sort by weight or by total, largest first, and return the number of rows where that is not
 * 0. */
size_t ranking_sort(struct ranked *ranking, size_t count);
size_t ranking_sort_by_total(struct ranked *ranking, size_t count);
