/* The report's tables by state, pool, virtual thread, tag and VM tag. */
#pragma once
#include "cli/analysis/tables.h"
#include "cli/formats/text/printer.h"

/* Each has a row for every state or name number, unsorted. */
struct breakdowns {
    struct ranked *states; /* Idle threads included. */
    struct ranked *tags, *vm_tags;
    struct ranking pools;
};

/* Returns false when out of memory. Call breakdowns_free in either case. */
bool breakdowns_build(struct breakdowns *breakdowns, const struct printer *printer);
void breakdowns_free(struct breakdowns *breakdowns);

/* Returns false when out of memory. */
bool breakdowns_write(const struct printer *printer);
