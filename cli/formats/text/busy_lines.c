#include "cli/formats/text/busy_lines.h"

#include "cli/analysis/analysis.h"
#include "cli/profile/unmounted.h"
#include <stdlib.h>

static bool count_idle(struct busy_lines *busy, const struct report *report) {
    const struct profile *profile = report->lines->profile;
    size_t count;
    const struct row *rows = profile_rows(profile, &count);
    struct analysis analysis;
    bool *is_counted = calloc(profile->threads.keys.count + 1, sizeof *is_counted);
    struct amount idle = {0};
    if (analysis_build(&analysis, profile, report->application))
        busy->is_idle = analysis_mark_idle(&analysis, false, &idle);
    busy->idle_weight = folded_weigh(report->lines, idle);
    bool fits = is_counted && busy->is_idle;
    uint64_t unmounted = 0;
    uint32_t unmounted_thread = 0;
    for (size_t i = 0; fits && i < count; i++) {
        if (!busy->is_idle[i])
            continue;
        if (unmounted_is(profile, rows[i].key.thread)) {
            unmounted = saturating_add(unmounted, rows[i].amount.weight);
            unmounted_thread = rows[i].key.thread;
            continue;
        }
        busy->idle_threads += !is_counted[rows[i].key.thread];
        is_counted[rows[i].key.thread] = true;
    }
    busy->idle_threads += unmounted ? unmounted_count(profile, unmounted_thread, unmounted) : 0;
    analysis_free(&analysis);
    free(is_counted);
    return fits;
}

bool busy_lines_build(struct busy_lines *busy, const struct report *report, struct error *err) {
    const struct profile *profile = report->lines->profile;
    *busy = (struct busy_lines){.lines = report->lines};
    if (report->shows_idle ||
        !(profile->activities_kept & (OFF_CPU | WITH(IN_NATIVE) | WITH(LOCK))))
        return true;
    if (!count_idle(busy, report))
        return error_out_of_memory(err);
    struct layout layout = *report->layout;
    layout.unit = report->lines->unit;
    layout.is_left_out = busy->is_idle;
    busy->lines = &busy->own;
    return folded_build(&busy->own, profile, &layout, layout.unit, err);
}

void busy_lines_free(struct busy_lines *busy) {
    free(busy->is_idle);
    folded_free(&busy->own);
}
