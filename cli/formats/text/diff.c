/* A comparison as text, and as JSON. */
#include "cli/base/json.h"
#include "cli/formats/text/positions.h"
#include "cli/formats/text/printer.h"
#include "cli/formats/text/totals.h"
#include "cli/profile/comparison.h"
#include "cli/profile/ranking.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const side_titles[] = {[SIDE_AFTER] = "After", [SIDE_BEFORE] = "Before"};
static const char *const side_keys[] = {[SIDE_AFTER] = "after", [SIDE_BEFORE] = "before"};

static void write_head(const struct printer *printer, const char *selected) {
    static const char *const scales[] = {
        [NORMALIZE_SHARE] = "in points of each one's total",
        [NORMALIZE_DURATION] = "per second recorded, in points of the total before",
        [NORMALIZE_NONE] = "in points of the total before",
    };
    const struct comparison *comparison = printer->report->comparison;
    const struct selection *selection = &printer->profile->selection;
    fprintf(printer->out,
            printer->report->styled ? "\033[1m%s\033[0m (view %s)\n" : "%s (view %s)\n", "Diff",
            selection->view->name);
    for (int side = SIDE_COUNT; side-- > 0;) {
        uint64_t nanos = comparison->recorded_nanos[side];
        fprintf(printer->out, "  %-12s %s: %s%s%s%s\n", side_titles[side], comparison->names[side],
                printer_amount(printer, comparison->totals[side]).text,
                printer->lines->unit == UNIT_SAMPLES ? " samples" : "",
                nanos ? ", recorded over " : "", nanos ? humanize_time(nanos).text : "");
    }
    totals_write_bare_counts(printer->out, printer->profile);
    if (printer->profile->own_events && printer->profile->untimed)
        fprintf(printer->out,
                "  %-12s as not all samples have a time, each %s of time counts as one\n", "Unit",
                humanize_time(printer->lines->per_sample).text);
    if (*selected)
        fprintf(printer->out, "  %-12s %s\n", "Selected", selected);
    totals_write_missed_ticks(printer->out, printer->profile, true);
    positions_write_note(printer->out, printer->profile, true);
    fprintf(printer->out, "  %-12s %s; ~ marks one within sampling error\n", "Changes",
            scales[comparison->normalize]);
}

static void write_row(const struct printer *printer, const struct change *change,
                      const struct measure *measure) {
    fprintf(printer->out, "  %c%+7.1f %6.1f", fabs(measure->change) > measure->error ? ' ' : '~',
            measure->change, measure->error);
    for (int side = SIDE_COUNT; side-- > 0;) {
        uint64_t weight = measure->weights[side];
        struct ranked frame = {.total = change->total.weights[side],
                               .uneven = change->uneven[side]};
        fprintf(printer->out, "  %9s %7s", weight ? printer_amount(printer, weight).text : "-",
                ranking_share(&frame, weight, printer->report->comparison->totals[side]).text);
    }
    fputs("  ", printer->out);
    printer_group(printer, change->group);
    fprintf(printer->out, "%s%s\n", profile_frame_name(printer->profile, change->frame, NULL),
            !change->total.weights[SIDE_BEFORE]  ? "  (new)"
            : !change->total.weights[SIDE_AFTER] ? "  (gone)"
                                                 : "");
}

static void write_table(const struct printer *printer, bool by_self) {
    const struct comparison *comparison = printer->report->comparison;
    char title[64];
    snprintf(title, sizeof title, "Largest changes in %s %s", by_self ? "self" : "total",
             folded_measure_name(printer->lines));
    printer_heading(printer, title);
    fprintf(printer->out, "  %8s %6s  %17s  %17s  %s\n", "change", "error", "before", "after",
            "method");
    comparison_rank(comparison, by_self);
    size_t count = 0;
    for (const struct change *change = comparison->changes; count < comparison->count; change++) {
        const struct measure *measure = by_self ? &change->self : &change->total;
        if (fabs(measure->change) < 1e-6)
            break;
        if (count++ < printer->report->top)
            write_row(printer, change, measure);
    }
    if (count == 0)
        fputs("  none\n", printer->out);
    printer_rest(printer, count, "method");
}

bool diff_write_text(FILE *out, const struct report *report, struct error *err) {
    const struct printer printer = printer_new(out, report);
    char *selected = selection_format(&printer.profile->selection);
    if (!selected)
        return error_out_of_memory(err);
    write_head(&printer, selected);
    free(selected);
    write_table(&printer, true);
    write_table(&printer, false);
    return true;
}

static void put_measure(json_object *object, const struct folded_lines *lines,
                        const struct measure *measure) {
    for (int side = SIDE_COUNT; side-- > 0;)
        json_object_object_add(
            object, side_keys[side],
            json_object_new_uint64(folded_in_unit(lines, measure->weights[side])));
    json_put_real(object, "change", measure->change, 3);
    json_put_real(object, "error", measure->error, 3);
}

static void put_change(json_object *object, const struct report *report,
                       const struct change *change) {
    const struct folded_lines *lines = report->lines;
    json_put_text(object, "method", profile_frame_name(lines->profile, change->frame, NULL));
    const char *rest = intern_get(&lines->groups, change->group, NULL), *frame;
    json_object *roots = json_put_array(object, "by");
    for (size_t size; (size = folded_next_root(&rest, &frame));)
        json_object_array_add(roots, json_object_new_string_len(frame, (int)size));
    put_measure(json_put_object(object, "total"), lines, &change->total);
    put_measure(json_put_object(object, "self"), lines, &change->self);
    json_put_flag(object, "uneven", comparison_is_uneven(change));
    json_put_flag(object, "failed", comparison_fails(report->comparison, change));
}

bool diff_write_json(FILE *out, const struct report *report, struct error *err) {
    const struct comparison *comparison = report->comparison;
    const struct folded_lines *lines = report->lines;
    char *selected = selection_format(&lines->profile->selection);
    if (!selected)
        return error_out_of_memory(err);
    json_object *all = json_object_new_object();
    json_put_text(all, "view", lines->profile->selection.view->name);
    json_put_text(all, "unit", unit_names[lines->unit]);
    json_put_text(all, "normalize", normalize_names[comparison->normalize]);
    json_put_text(all, "selected", selected);
    free(selected);
    for (int side = SIDE_COUNT; side-- > 0;) {
        json_object *object = json_put_object(all, side_keys[side]);
        json_put_text(object, "file", comparison->names[side]);
        json_put_number(object, "total", (int64_t)folded_in_unit(lines, comparison->totals[side]));
        json_put_number(object, "recordedNanos", (int64_t)comparison->recorded_nanos[side]);
    }
    json_object *methods = json_put_array(all, "methods");
    comparison_rank(comparison, false);
    for (size_t i = 0; i < comparison->count; i++)
        put_change(json_put_object(methods, NULL), report, &comparison->changes[i]);
    return json_print(out, all, err);
}
