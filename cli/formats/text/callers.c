#include "cli/formats/text/callers.h"

#include "cli/analysis/tables.h"
#include <stdlib.h>

enum { MAX_LEVELS = 8, LEAST_PART = 10 };

/* A stack that is being walked from its leaf towards its root. */
struct caller_walk {
    struct stack_walk rest;
    uint64_t weight;
    uint32_t frame; /* The current frame, plus one; 0 after the root. */
    uint64_t group; /* The total weight of all walkers that are at this frame. */
};

static int by_group(const void *left, const void *right) {
    const struct caller_walk *a = left, *b = right;
    return a->group != b->group ? (a->group < b->group) - (a->group > b->group)
                                : (a->frame > b->frame) - (a->frame < b->frame);
}

static size_t group_size(const struct caller_walk *walkers, size_t count) {
    size_t size = 1;
    while (size < count && walkers[size].frame == walkers->frame)
        size++;
    return size;
}

/* Moves each walker to its caller, and sorts them into groups by that frame, heaviest first. */
static void step(struct caller_walk *walkers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint32_t frame;
        walkers[i].frame = stack_pop(&walkers[i].rest, &frame) ? frame + 1 : 0;
        walkers[i].group = 0;
    }
    qsort(walkers, count, sizeof *walkers, by_group);
    for (size_t first = 0, size; first < count; first += size) {
        uint64_t weight = 0;
        size = group_size(walkers + first, count - first);
        for (size_t i = first; i < first + size; i++)
            weight = saturating_add(weight, walkers[i].weight);
        for (size_t i = first; i < first + size; i++)
            walkers[i].group = weight;
    }
    qsort(walkers, count, sizeof *walkers, by_group);
}

static void write_level(const struct printer *printer, struct caller_walk *walkers, size_t count,
                        int level, uint64_t least) {
    step(walkers, count);
    for (size_t size; count && walkers->group >= least; walkers += size, count -= size) {
        size = group_size(walkers, count);
        if (!walkers->frame)
            continue;
        int used =
            fprintf(printer->out, "  %9s %7s  %*s", printer_amount(printer, walkers->group).text,
                    printer_share(printer, walkers->group).text, 2 * level, "");
        fprintf(printer->out, "%s\n",
                frame_fit(printer->profile, walkers->frame - 1, printer_room(printer, used)).text);
        if (level < MAX_LEVELS)
            write_level(printer, walkers, size, level + 1, least);
    }
}

bool callers_write(const struct printer *printer, size_t first_line, const struct ranked *leaves,
                   size_t count) {
    const struct folded_lines *lines = printer->lines;
    struct buffer walkers = {0};
    printer_heading(printer, "Callers of the hottest methods, each with a tenth or more");
    for (size_t leaf = 0; leaf < count && !walkers.failed; leaf++) {
        walkers.size = 0;
        for (size_t i = first_line;
             i < lines->count && lines->all[i].group == lines->all[first_line].group; i++) {
            struct caller_walk walker = {.rest =
                                             profile_walk(printer->profile, lines->all[i].stack),
                                         .weight = lines->all[i].weight};
            struct stack_walk walk = walker.rest;
            if (stack_pop(&walk, &walker.frame) && walker.frame == leaves[leaf].number)
                buffer_append(&walkers, &walker, sizeof walker);
        }
        if (walkers.size)
            write_level(printer, (struct caller_walk *)walkers.data,
                        walkers.size / sizeof(struct caller_walk), 0,
                        leaves[leaf].weight / LEAST_PART);
    }
    bool fits = !walkers.failed;
    buffer_free(&walkers);
    return fits;
}
