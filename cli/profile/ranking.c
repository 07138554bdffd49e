#include "cli/profile/ranking.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct ranked *ranking_new(size_t count) {
    struct ranked *ranking = calloc(count + 1, sizeof *ranking);
    for (size_t i = 0; ranking && i < count; i++)
        ranking[i].number = (uint32_t)i;
    return ranking;
}

static int descending(uint64_t a, uint64_t b) { return (a < b) - (a > b); }

static int by_weight(const void *left, const void *right) {
    const struct ranked *a = left, *b = right;
    return a->weight != b->weight ? descending(a->weight, b->weight)
                                  : descending(b->number, a->number);
}

/* Frames are numbered leaf first, so among equal totals this puts callers above their callees. */
static int by_total(const void *left, const void *right) {
    const struct ranked *a = left, *b = right;
    return a->total != b->total ? descending(a->total, b->total) : descending(a->number, b->number);
}

size_t ranking_sort(struct ranked *ranking, size_t count) {
    qsort(ranking, count, sizeof *ranking, by_weight);
    while (count > 0 && ranking[count - 1].weight == 0)
        count--;
    return count;
}

size_t ranking_sort_by_total(struct ranked *ranking, size_t count) {
    qsort(ranking, count, sizeof *ranking, by_total);
    while (count > 0 && ranking[count - 1].total == 0)
        count--;
    return count;
}

struct human_text ranking_share(const struct ranked *frame, uint64_t weight, uint64_t whole) {
    struct human_text share = weight ? humanize_share(weight, whole) : (struct human_text){"-"};
    size_t length = strlen(share.text);
    if (weight && ranking_is_uneven(frame->uneven, frame->total))
        snprintf(share.text + length, sizeof share.text - length, "?");
    return share;
}

void ranking_add(struct ranked *entry, uint64_t weight) {
    entry->weight = saturating_add(entry->weight, weight);
}

void ranking_add_frames(const struct folded_lines *lines, struct ranked *frames,
                        size_t first_line) {
    uint32_t group = lines->all[first_line].group;
    for (size_t i = first_line; i < lines->count && lines->all[i].group == group; i++) {
        struct stack_walk walk = profile_walk(lines->profile, lines->all[i].stack);
        uint64_t uneven =
            profile_is_uneven(lines->profile, lines->all[i].stack) ? lines->all[i].weight : 0;
        uint32_t frame = 0;
        while (stack_next(&walk, &frame)) {
            /* A recursive method counts once for each stack. */
            if (frames[frame].line != i + 1) {
                frames[frame].total = saturating_add(frames[frame].total, lines->all[i].weight);
                frames[frame].uneven = saturating_add(frames[frame].uneven, uneven);
            }
            frames[frame].line = i + 1;
        }
        ranking_add(&frames[frame], lines->all[i].weight);
    }
}
