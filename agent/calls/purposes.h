/* What differs between counting a method and timing it, for the code that rewrites classes. */
#pragma once
#include "agent/bytecode/rewrite.h"
#include "agent/calls/method_table.h"

struct purpose_table {
    const char *option, *participle; /* As "calls" and "counted". */
    struct method_table *table;
};

extern const struct purpose_table purposes[PURPOSES];

/* method_table_deselect_rest, on a class's list for each purpose. */
void purposes_deselect_rest(struct method_list lists[PURPOSES], const char *why);
