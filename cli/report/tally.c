#include "cli/report/tally.h"

#include <stdlib.h>

struct tally *tally_new(size_t count) {
    struct tally *tallies = calloc(count + 1, sizeof *tallies);
    for (size_t i = 0; tallies && i < count; i++)
        tallies[i].number = (uint32_t)i;
    return tallies;
}

static int descending(uint64_t a, uint64_t b) { return (a < b) - (a > b); }

static int by_weight(const void *left, const void *right) {
    const struct tally *a = left, *b = right;
    return a->weight != b->weight ? descending(a->weight, b->weight)
                                  : descending(b->number, a->number);
}

/* Frames are numbered leaf first, so among equals this puts callers above what they call. */
static int by_total(const void *left, const void *right) {
    const struct tally *a = left, *b = right;
    return a->total != b->total ? descending(a->total, b->total) : descending(a->number, b->number);
}

size_t tally_rank(struct tally *tallies, size_t count) {
    qsort(tallies, count, sizeof *tallies, by_weight);
    while (count > 0 && tallies[count - 1].weight == 0)
        count--;
    return count;
}

size_t tally_rank_totals(struct tally *tallies, size_t count) {
    qsort(tallies, count, sizeof *tallies, by_total);
    while (count > 0 && tallies[count - 1].total == 0)
        count--;
    return count;
}

void tally_add(struct tally *tally, uint64_t weight) {
    tally->weight = add_capped(tally->weight, weight);
}

void tally_frames(const struct lines *lines, struct tally *frames, size_t first_line) {
    uint32_t origin = lines->all[first_line].origin;
    for (size_t i = first_line; i < lines->count && lines->all[i].origin == origin; i++) {
        struct stack_walk walk = profile_walk(lines->profile, lines->all[i].stack);
        uint32_t frame = 0;
        while (stack_next(&walk, &frame)) {
            /* A recursive method counts once for each stack. */
            if (frames[frame].line != i + 1)
                frames[frame].total = add_capped(frames[frame].total, lines->all[i].weight);
            frames[frame].line = i + 1;
        }
        tally_add(&frames[frame], lines->all[i].weight);
    }
}
