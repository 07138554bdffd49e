#include "cli/input/pprof_columns.h"

#include "common/units.h"
#include <string.h>

enum { NO_VIEW = -1 };

/* Other writers' names for what our views hold. Ours are in the table of views. */
static const struct {
    const char *type;
    int view;
} aliases[] = {
    {"cpu-time", VIEW_CPU},       {"cpu-samples", VIEW_CPU},     {"wall-time", VIEW_WALL},
    {"time", VIEW_WALL},          {"alloc_objects", VIEW_ALLOC}, {"allocations", VIEW_ALLOC},
    {"inuse_objects", VIEW_LIVE}, {"locks", VIEW_LOCK},
};

static bool equal(const char *a, const char *b) { return a && strcmp(a, b) == 0; }

static int view_of(const char *type) {
    for (int view = 0; view < VIEW_COUNT; view++)
        if (equal(views[view].pprof_weight, type) || equal(views[view].pprof_count, type))
            return view;
    for (size_t i = 0; i < sizeof aliases / sizeof *aliases; i++)
        if (equal(aliases[i].type, type))
            return aliases[i].view;
    return NO_VIEW;
}

/* Returns 0 if the view is not measured in such a unit. */
static uint64_t scale_of(const char *unit, const struct view *view) {
    static const struct {
        const char *name;
        enum unit unit;
        uint64_t scale;
    } units[] = {{"nanoseconds", UNIT_NS, 1},
                 {"microseconds", UNIT_NS, MILLISECOND / 1000},
                 {"milliseconds", UNIT_NS, MILLISECOND},
                 {"seconds", UNIT_NS, SECOND},
                 {"bytes", UNIT_BYTES, 1}};
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (units[i].unit == view->unit && equal(units[i].name, unit))
            return units[i].scale;
    return 0;
}

static const char *type_of(const struct pprof_tables *tables, int column) {
    return pprof_string(tables, tables->columns[column].type);
}

static const char *unit_of(const struct pprof_tables *tables, int column) {
    return pprof_string(tables, tables->columns[column].unit);
}

static bool is_count(const struct pprof_tables *tables, int column) {
    return equal(unit_of(tables, column), "count") || equal(unit_of(tables, column), "samples");
}

/* Returns how many views have a column, and sets *last to one of them. */
static int choose_by_name(struct pprof_measure *measures, const struct pprof_tables *tables,
                          int *last) {
    int found = 0;
    for (int column = 0; column < (int)tables->column_count; column++) {
        int view = view_of(type_of(tables, column));
        if (view == NO_VIEW)
            continue;
        struct pprof_measure *measure = &measures[view];
        bool existed = pprof_measure_exists(measure);
        uint64_t scale = scale_of(unit_of(tables, column), &views[view]);
        if (scale && measure->weight < 0) {
            measure->weight = column;
            measure->scale = scale;
        } else if (is_count(tables, column) && measure->count < 0) {
            measure->count = column;
        }
        if (!existed && pprof_measure_exists(measure)) {
            found++;
            *last = view;
        }
    }
    return found;
}

/* The column named "samples", or else the first of counts; or -1. */
static int find_count(const struct pprof_tables *tables) {
    int found = -1;
    for (int column = (int)tables->column_count; column-- > 0;)
        if (is_count(tables, column) && (found < 0 || !equal(type_of(tables, found), "samples")))
            found = column;
    return found;
}

static void warn_of_unused(const struct pprof_measure *measures, const struct pprof_tables *tables,
                           const struct import *import) {
    struct error unused = {0};
    bool uses_any = false;
    for (int column = 0; column < (int)tables->column_count; column++) {
        bool is_used = false;
        for (int view = 0; view < VIEW_COUNT; view++)
            is_used |= measures[view].weight == column || measures[view].count == column;
        uses_any |= is_used;
        if (!is_used)
            error_set(&unused, "%s%s%.60s (%.20s)", unused.text, *unused.text ? ", " : "",
                      type_of(tables, column), unit_of(tables, column));
    }
    import->profile->has_unreadable_file |= !uses_any;
    if (*unused.text)
        import_warn(import, "%s %s",
                    uses_any ? "also has sample types that sampler does not read:"
                             : "has no samples that sampler reads; its sample types are",
                    unused.text);
}

void pprof_columns_choose(struct pprof_measure measures[VIEW_COUNT],
                          const struct pprof_tables *tables, const struct import *import) {
    struct profile *profile = import->profile;
    for (int view = 0; view < VIEW_COUNT; view++)
        measures[view] = (struct pprof_measure){.weight = -1, .count = -1};
    int only = view_of(pprof_string(tables, tables->period_type.type)), count = find_count(tables);
    int found = choose_by_name(measures, tables, &only);
    bool is_samples = count >= 0 && equal(type_of(tables, count), "samples");
    if (found <= 1 && only != NO_VIEW && is_samples && measures[only].count < 0) {
        measures[only].count = count;
    } else if (!found && count >= 0) {
        /* Like collapsed stacks, these counts go into whichever view is selected. */
        measures[profile->selection.view - views].count = count;
        profile->imported.has_bare_counts = true;
        if (!is_samples)
            import_warn(import, "its values count %.60s, whatever the view",
                        type_of(tables, count));
        warn_of_unused(measures, tables, import);
        return;
    }
    for (int view = 0; view < VIEW_COUNT && tables->period > 0; view++)
        measures[view].period = saturating_scale(
            (uint64_t)tables->period,
            scale_of(pprof_string(tables, tables->period_type.unit), &views[view]), 1);
    for (int view = 0; view < VIEW_COUNT; view++) {
        const struct pprof_measure *measure = &measures[view];
        unsigned activities = view_is_time(&views[view]) ? THREAD_TIME : views[view].activities;
        if (measure->count >= 0 && strstr(type_of(tables, measure->count), "_objects"))
            profile->imported.counts_objects = true;
        if (measure->weight >= 0 && measure->count < 0)
            profile->imported.uncounted |= activities;
    }
    warn_of_unused(measures, tables, import);
}

bool pprof_columns_weigh(const struct pprof_measure *measure, const struct view *view,
                         const struct pprof_tables *tables, const int64_t *values,
                         struct sample *sample) {
    bool is_time = view_is_time(view);
    uint64_t count = measure->count < 0 ? 0 : (uint64_t)values[measure->count];
    uint64_t weight = measure->weight >= 0
                          ? saturating_scale((uint64_t)values[measure->weight], measure->scale, 1)
                          : saturating_scale(count, is_time ? measure->period : 0, 1);
    if (measure->weight >= 0 ? !weight : !count)
        return false;
    sample->amount = (struct amount){.counted = count};
    if (!weight)
        return true;
    /* Without a count or a period, no sample weighs more than the smallest sum. That overstates the
     * sampling error, if anything. */
    uint64_t each = count ? weight / count
                    : measure->period
                        ? measure->period
                        : saturating_scale(tables->smallest[measure->weight], measure->scale, 1);
    /* Go scales the counts of its heap samples up to objects. The period is what a sample weighs.
     */
    sample->tick_weight = each > measure->period ? each : measure->period;
    sample->samples = measure->count >= 0 ? count : weight / (each ? each : 1);
    sample->interval = measure->period ? measure->period : measure->count < 0 ? each : 0;
    /* Like the agent's, a sum of time need not be a whole number of intervals. */
    sample->amount = is_time ? (struct amount){.weight = weight, .uncounted = weight}
                             : (struct amount){.weight = weight, .counted = sample->samples};
    return true;
}
