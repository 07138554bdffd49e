/* Works out which view each of a pprof file's columns of values belongs to, and weighs them. */
#pragma once
#include "cli/input/pprof_tables.h"

/* What the file has for one view. */
struct pprof_measure {
    int weight, count; /* Columns, each -1 if it has none. */
    uint64_t scale;    /* The weight column's unit, in that of the view. */
    uint64_t period;   /* The weight of one sample; 0 if the file does not say. */
};

static inline bool pprof_measure_exists(const struct pprof_measure *measure) {
    return measure->weight >= 0 || measure->count >= 0;
}

/* Fills in a measure for each of `views`, and warns of the columns that none uses. */
void pprof_columns_choose(struct pprof_measure measures[VIEW_COUNT],
                          const struct pprof_tables *tables, const struct import *import);

/* Sets the sample's amount, samples, tick_weight and interval. Returns false if its values are 0.
 */
bool pprof_columns_weigh(const struct pprof_measure *measure, const struct view *view,
                         const struct pprof_tables *tables, const int64_t *values,
                         struct sample *sample);
