#include "cli/report/callers.h"

#include <stdlib.h>

enum { MOST_LEVELS = 8, LEAST_PART = 10 };

/* A stack of which some frames have been taken from the leaf end. */
struct climb {
    struct stack_walk rest;
    uint64_t weight;
    uint32_t frame; /* The last one taken, plus one; 0 once the root is passed. */
    uint64_t group; /* The weight of all climbs that have that frame. */
};

static int by_group(const void *left, const void *right) {
    const struct climb *a = left, *b = right;
    return a->group != b->group ? (a->group < b->group) - (a->group > b->group)
                                : (a->frame > b->frame) - (a->frame < b->frame);
}

static size_t group_size(const struct climb *climbs, size_t count) {
    size_t size = 1;
    while (size < count && climbs[size].frame == climbs->frame)
        size++;
    return size;
}

/* Takes one more frame from each, and sorts them into groups by it, heaviest first. */
static void step(struct climb *climbs, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint32_t frame;
        climbs[i].frame = stack_pop(&climbs[i].rest, &frame) ? frame + 1 : 0;
        climbs[i].group = 0;
    }
    qsort(climbs, count, sizeof *climbs, by_group);
    for (size_t first = 0, size; first < count; first += size) {
        uint64_t weight = 0;
        size = group_size(climbs + first, count - first);
        for (size_t i = first; i < first + size; i++)
            weight = add_capped(weight, climbs[i].weight);
        for (size_t i = first; i < first + size; i++)
            climbs[i].group = weight;
    }
    qsort(climbs, count, sizeof *climbs, by_group);
}

static void write_level(const struct page *page, struct climb *climbs, size_t count, int level,
                        uint64_t least) {
    step(climbs, count);
    for (size_t size; count && climbs->group >= least; climbs += size, count -= size) {
        size = group_size(climbs, count);
        if (!climbs->frame)
            continue;
        fprintf(page->out, "  %9s %7s  %*s%s\n", page_amount(page, climbs->group).text,
                page_share(page, climbs->group).text, 2 * level, "",
                profile_frame_name(page->profile, climbs->frame - 1, NULL));
        if (level < MOST_LEVELS)
            write_level(page, climbs, size, level + 1, least);
    }
}

bool callers_write(const struct page *page, size_t first_line, const struct tally *leaves,
                   size_t count) {
    const struct lines *lines = page->lines;
    struct buffer climbs = {0};
    page_heading(page, "Callers of the hottest methods, each with a tenth or more");
    for (size_t leaf = 0; leaf < count && !climbs.failed; leaf++) {
        climbs.size = 0;
        for (size_t i = first_line;
             i < lines->count && lines->all[i].origin == lines->all[first_line].origin; i++) {
            struct climb climb = {.rest = profile_walk(page->profile, lines->all[i].stack),
                                  .weight = lines->all[i].weight};
            struct stack_walk walk = climb.rest;
            if (stack_pop(&walk, &climb.frame) && climb.frame == leaves[leaf].number)
                buffer_append(&climbs, &climb, sizeof climb);
        }
        if (climbs.size)
            write_level(page, (struct climb *)climbs.data, climbs.size / sizeof(struct climb), 0,
                        leaves[leaf].weight / LEAST_PART);
    }
    bool fits = !climbs.failed;
    buffer_free(&climbs);
    return fits;
}
