/* The tables of sites that a report has, in text or JSON. */
#pragma once
#include "cli/analysis/tables.h"
#include "cli/formats/text/printer.h"

struct site_table {
    const struct view *view;
    bool is_blocked; /* It has only the view's time off the CPU. */
    struct folded_lines measure;
    struct ranking ranking;
};

struct site_tables {
    struct site_table all[VIEW_COUNT + 1];
    size_t count;
};

/* That of the report's view comes first. Unless the user chose that view, those of the time off the
 * CPU and of the views of events follow, if they have samples. Returns false when out of memory.
 * Call site_tables_free in either case. */
bool site_tables_build(struct site_tables *tables, const struct report *report);
void site_tables_free(struct site_tables *tables);

/* Returns false when out of memory. */
bool site_tables_write(const struct printer *printer);
