#include "cli/formats/text/pause_rows.h"

#include "cli/base/fit.h"
#include "cli/formats/diagnosis.h"
#include "cli/profile/pauses.h"
#include <stdlib.h>

static const struct event_total {
    const char *label, *key;
    enum activity activity;
    unsigned lack;
} event_totals[] = {
    {"Stalls", "allocationStalls", ACTIVITY_STALL, LACKS_ALLOCATION_STALLS},
    {"Class init", "classInitWaits", ACTIVITY_CLINIT, LACKS_CLASS_INIT},
    {"Deopts", "deoptimizations", ACTIVITY_DEOPT, LACKS_EVENT_LOG},
};
enum { TOTAL_COUNT = sizeof event_totals / sizeof *event_totals };

/* Whatever the report's own view. */
static struct amount amount_of(const struct printer *printer, enum activity activity) {
    size_t count;
    const struct row *rows = profile_rows(printer->report->diagnosis->analysis.profile, &count);
    struct amount sum = {0};
    for (size_t i = 0; i < count; i++)
        if (rows[i].key.activity == activity)
            amount_add(&sum, rows[i].amount);
    return sum;
}

static bool has_all_safepoints(const struct profile *profile) {
    return profile->activities_on & WITH(LATE) && !(profile->pause_sums.lacks & LACKS_SAFEPOINTS);
}

static void write_safepoints(FILE *out, const struct profile *profile) {
    const struct pause_sums *sums = &profile->pause_sums;
    struct safepoint_sum all = sums->all_safepoints;
    struct label text =
        label_format("%s in %s, the longest %s", humanize_time(all.nanos).text,
                     humanize_count(all.count).text, humanize_time(all.longest).text);
    if (all.reaching)
        text = label_format("%s; %s of that to reach them", text.text,
                            humanize_time(all.reaching).text);
    if (all.nanos)
        printer_row(out, "Safepoints", "%s%s%s", text.text,
                    sums->unended.longest ? ". The last had not ended" : "",
                    sums->has_foreign ? ". The JDK's recorder may leave out short ones" : "");
    else if (has_all_safepoints(profile))
        printer_row(out, "Safepoints", "none");
}

void pause_rows_write_totals(const struct printer *printer) {
    const struct profile *profile = printer->profile;
    write_safepoints(printer->out, profile);
    if (profile->paused.count)
        printer_row(printer->out, "GC pauses", "%s in %s, the longest %s",
                    humanize_time(profile->paused.nanos).text,
                    humanize_count(profile->paused.count).text,
                    humanize_time(profile->paused.longest).text);
    for (const struct event_total *total = event_totals; total < event_totals + TOTAL_COUNT;
         total++) {
        const struct view *view = view_of_activity(total->activity);
        struct amount sum = amount_of(printer, total->activity);
        if (!sum.weight || view == profile->selection.view)
            continue;
        if (view->unit == UNIT_NS)
            printer_row(printer->out, total->label, "%s in %s %s%s; see --view %s",
                        humanize_time(sum.weight).text, humanize_count(sum.counted).text,
                        view->noun, plural(sum.counted), view->name);
        else
            printer_row(printer->out, total->label, "%s; see --view %s",
                        humanize_count(sum.counted).text, view->name);
    }
}

static void write_name(const struct printer *printer, int used, uint32_t name) {
    fprintf(printer->out, "%s\n",
            fit_text(profile_name(printer->profile, name), printer_room(printer, used)).text);
}

static void write_operations(const struct printer *printer, const struct safepoint_sum *sums,
                             size_t count) {
    printer_heading(printer, "Safepoints");
    fprintf(printer->out, "  %9s %9s %9s %9s  %s\n", "stopped", "count", "longest", "to reach",
            "operation");
    for (const struct safepoint_sum *sum = sums; sum < sums + printer_shown(printer, count); sum++)
        write_name(printer,
                   fprintf(printer->out, "  %9s %9s %9s %9s  ", humanize_time(sum->nanos).text,
                           humanize_count(sum->count).text, humanize_time(sum->longest).text,
                           sum->reaching ? humanize_time(sum->reaching).text : "?"),
                   sum->operation);
    printer_rest(printer, count, "operation");
}

static struct human_text mean_bytes(uint64_t bytes, uint64_t count) {
    return count ? humanize_bytes(bytes / count) : (struct human_text){"?"};
}

static void write_causes(const struct printer *printer, const struct collection_sum *sums,
                         size_t count) {
    printer_heading(printer, "Collections, with the mean heap in use");
    fprintf(printer->out, "  %9s %9s %9s %9s %9s  %s\n", "paused", "count", "longest", "before",
            "after", "cause");
    for (const struct collection_sum *sum = sums; sum < sums + printer_shown(printer, count); sum++)
        write_name(printer,
                   fprintf(printer->out, "  %9s %9s %9s %9s %9s  ", humanize_time(sum->nanos).text,
                           humanize_count(sum->count).text, humanize_time(sum->longest).text,
                           mean_bytes(sum->before, sum->measured).text,
                           mean_bytes(sum->after, sum->measured).text),
                   sum->cause);
    printer_rest(printer, count, "cause");
}

bool pause_rows_write_tables(const struct printer *printer) {
    size_t operation_count, cause_count;
    struct safepoint_sum *by_operation = pauses_rank_operations(printer->profile, &operation_count);
    struct collection_sum *by_cause = pauses_rank_causes(printer->profile, &cause_count);
    bool fits = by_operation && by_cause;
    if (fits && operation_count)
        write_operations(printer, by_operation, operation_count);
    if (fits && cause_count)
        write_causes(printer, by_cause, cause_count);
    free(by_operation);
    free(by_cause);
    return fits;
}

static void put_times(json_object *object, uint64_t count, uint64_t nanos, uint64_t longest) {
    json_put_unsigned(object, "count", count);
    json_put_unsigned(object, "nanos", nanos);
    json_put_unsigned(object, "longestNanos", longest);
}

static void put_safepoints(json_object *object, struct safepoint_sum sum) {
    put_times(object, sum.count, sum.nanos, sum.longest);
    json_put_unsigned(object, "reachNanos", sum.reaching);
    json_put_unsigned(object, "longestReachNanos", sum.longest_reaching);
}

static bool put_operations(json_object *report, const struct profile *profile) {
    if (!profile->pause_sums.all_safepoints.nanos && !has_all_safepoints(profile))
        return true;
    json_object *all = json_put_object(report, "safepoints");
    put_safepoints(all, profile->pause_sums.all_safepoints);
    json_put_flag(all, "ongoing", profile->pause_sums.unended.longest);
    json_object *list = json_put_array(all, "operations");
    size_t count;
    struct safepoint_sum *sums = pauses_rank_operations(profile, &count);
    bool fits = sums != NULL;
    for (size_t i = 0; fits && i < count; i++) {
        json_object *entry = json_put_object(list, NULL);
        json_put_text(entry, "operation", profile_name(profile, sums[i].operation));
        put_safepoints(entry, sums[i]);
    }
    free(sums);
    return fits;
}

static bool put_causes(json_object *list, const struct profile *profile) {
    size_t count;
    struct collection_sum *sums = pauses_rank_causes(profile, &count);
    bool fits = sums != NULL;
    for (size_t i = 0; fits && i < count; i++) {
        json_object *entry = json_put_object(list, NULL);
        json_put_text(entry, "cause", profile_name(profile, sums[i].cause));
        put_times(entry, sums[i].count, sums[i].nanos, sums[i].longest);
        if (!sums[i].measured)
            continue;
        json_put_unsigned(entry, "meanBytesBefore", sums[i].before / sums[i].measured);
        json_put_unsigned(entry, "meanBytesAfter", sums[i].after / sums[i].measured);
    }
    free(sums);
    return fits;
}

/* What was not recorded has no key, so that it cannot pass for zero. */
bool pause_rows_put_json(json_object *report, const struct printer *printer) {
    const struct profile *profile = printer->profile;
    put_times(json_put_object(report, "gcPauses"), profile->paused.count, profile->paused.nanos,
              profile->paused.longest);
    for (const struct event_total *total = event_totals; total < event_totals + TOTAL_COUNT;
         total++) {
        struct amount sum = amount_of(printer, total->activity);
        if (!sum.weight && (!(profile->activities_on & 1U << total->activity) ||
                            profile->pause_sums.lacks & total->lack))
            continue;
        json_object *entry = json_put_object(report, total->key);
        json_put_unsigned(entry, "count", sum.counted);
        if (view_of_activity(total->activity)->unit == UNIT_NS)
            json_put_unsigned(entry, "nanos", sum.weight);
    }
    return put_operations(report, profile) &&
           put_causes(json_put_array(report, "collections"), profile);
}
