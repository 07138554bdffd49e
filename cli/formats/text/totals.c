#include "cli/formats/text/totals.h"

#include "cli/base/timestamp.h"
#include "cli/formats/text/carriers.h"
#include "cli/formats/text/health.h"
#include "cli/formats/text/omissions.h"
#include "cli/formats/text/pause_rows.h"
#include "cli/formats/text/positions.h"
#include "cli/formats/text/system.h"
#include "cli/profile/unread.h"
#include <stdlib.h>

static void write_jvm(const struct printer *printer, const struct jvm *jvm) {
    const char *version = profile_name(printer->profile, jvm->version);
    printer_row(printer->out, jvm->is_file ? "File" : "JVM", "%s%s%s%s%s",
                profile_name(printer->profile, jvm->name),
                jvm->pid         ? ", pid "
                : jvm->namesakes ? " "
                                 : "",
                jvm_pid_text(jvm).text, *version ? ", " : "", version);
    if (jvm->extent.to)
        printer_row(printer->out, "Recorded", "%s%sfrom %s",
                    jvm->recorded_nanos ? humanize_time(jvm->recorded_nanos).text : "",
                    jvm->recorded_nanos ? " " : "", timestamp_format(jvm->extent.from, false).text);
}

static void write_intervals(FILE *out, const struct profile *profile) {
    bool any = false;
    for (int i = 0; i < INTERVAL_COUNT; i++)
        any |= profile->intervals[i].smallest || profile->intervals[i].was_off;
    if (!any)
        return;
    fprintf(out, "  %-12s", "Intervals");
    for (int i = 0; i < INTERVAL_COUNT; i++) {
        uint64_t interval = profile->intervals[i].smallest;
        fprintf(out, "%s %s %s", i ? "," : "", interval_specs[i].option,
                interval ? humanize_time(interval).text : "off");
    }
    fputc('\n', out);
}

static uint64_t held_time(const struct profile *profile) {
    return saturating_add(profile->held.running, profile->held.blocked);
}

/* Health says exactly how much time the agent's samples had, before any filter took some out. */
static uint64_t sampled_time(const struct profile *profile) {
    return saturating_add(profile_health_value(profile, "sampledTime"),
                          profile_health_value(profile, "blockedTime"));
}

static void write_partial(FILE *out, const struct profile *profile) {
    uint64_t held = held_time(profile), sampled = sampled_time(profile);
    if (held < sampled)
        printer_row(out, "Partial",
                    "filtered or damaged: holds %s of the %s that were sampled, which Health "
                    "is about",
                    humanize_time(held).text, humanize_time(sampled).text);
}

void totals_write_missed_ticks(FILE *out, const struct profile *profile, bool is_row) {
    uint64_t missed = profile_health_value(profile, "unevenTime");
    uint64_t process = profile_health_value(profile, "processTime");
    if (missed && process && (!is_row || (selection_activities(&profile->selection) & ON_CPU)))
        printer_row(
            out, is_row ? "Warning" : NULL,
            "Threads with %s of all CPU time ran in step with the kernel's ticks. Their totals "
            "are right, but not their methods' shares, which are marked with ? or lie "
            "under " UNEVEN_MARKER
            ". To avoid that, allow perf_event_open, and do not set timer=posix",
            humanize_share(missed < process ? missed : process, process).text);
}

void totals_write_bare_counts(FILE *out, const struct profile *profile) {
    if (profile->imported.has_bare_counts)
        printer_row(out, "Counts",
                    "a file has plain counts, which are taken as samples of this view");
}

void totals_write_settings(FILE *out, const struct profile *profile) {
    enum { MOST_TYPES = 4 };
    struct error unread;
    totals_write_bare_counts(out, profile);
    if (unread_list(&profile->unread, UNREAD_STACKS, MOST_TYPES, &unread))
        printer_row(out, "Not read", "%s", unread.text);
    write_intervals(out, profile);
    write_partial(out, profile);
    if (profile_thread_filter(profile))
        printer_row(out, "Filter", "only threads that match thread=%s%s",
                    profile_thread_filter(profile),
                    profile->thread_filter.varies ? ", for part of the time" : "");
}

static void write_coverage(const struct printer *printer) {
    const struct profile *profile = printer->profile;
    uint64_t process = profile_health_value(profile, "processTime"), running = 0;
    const struct selection *selection = &profile->selection;
    /* The process's CPU time covers the whole recording, so the samples must cover all of it
     * too. */
    if (!process || !(selection_activities(selection) & ON_CPU) || selection->range.from ||
        selection->range.to || profile->imported.activities ||
        profile->held.running != profile_health_value(profile, "sampledTime"))
        return;
    size_t count;
    const struct row *rows = profile_rows(profile, &count);
    for (size_t i = 0; i < count; i++)
        if (rows[i].key.state == STATE_RUNNING)
            running = saturating_add(running, rows[i].amount.uncounted);
    printer_row(printer->out, "Coverage",
                "%s samples%s cover %s of the %s of CPU time that the process used",
                profile->foreign_samples ? "the agent's"
                : printer->has_off_cpu   ? "the"
                                         : "these",
                printer->has_off_cpu ? " of running threads" : "",
                humanize_share(running, process).text, humanize_time(process).text);
}

/* The mean time between polls for blocked threads. Returns 0 where it is unknown: Health counts the
 * polls of the whole recording, so the profile must cover all of that, with polling on throughout.
 */
static uint64_t mean_poll_period(const struct profile *profile, uint64_t polls) {
    if (!polls || profile->selection.range.from || profile->selection.range.to ||
        profile->foreign_samples || held_time(profile) < sampled_time(profile) ||
        (profile->intervals[INTERVAL_NATIVE].was_off && profile->intervals[INTERVAL_WAIT].was_off))
        return 0;
    size_t count;
    const struct jvm *jvms = profile_jvms(profile, &count);
    uint64_t nanos = 0;
    for (size_t i = 0; i < count; i++)
        nanos = saturating_add(nanos, jvms[i].recorded_nanos);
    return nanos / polls;
}

static void write_delayed_polls(FILE *out, const struct profile *profile, bool is_row) {
    uint64_t polls = profile_health_value(profile, "looks"),
             delayed = profile_health_value(profile, "looksLate");
    if (delayed <= polls / 100 || !(selection_activities(&profile->selection) & OFF_CPU))
        return;
    uint64_t interval = min_nonzero(profile->intervals[INTERVAL_NATIVE].smallest,
                                    profile->intervals[INTERVAL_WAIT].smallest);
    uint64_t mean = mean_poll_period(profile, polls);
    char how[64] = "not always sampled";
    if (mean > interval + interval / 20)
        snprintf(how, sizeof how, "sampled every %s on average, not", humanize_time(mean).text);
    printer_row(
        out, is_row ? "Warning" : NULL,
        "Blocked threads were %s every %s: %s of the polls were delayed to limit their cost. "
        "Totals are right, but short waits are seen less often",
        how, humanize_time(interval).text, humanize_share(delayed, polls).text);
}

void totals_write_caveats(FILE *out, const struct profile *profile, bool is_row) {
    if (selection_activities(&profile->selection) & ON_CPU)
        totals_write_missed_ticks(out, profile, is_row);
    write_delayed_polls(out, profile, is_row);
    positions_write_note(out, profile, is_row);
    omissions_write(out, profile, is_row);
}

static void write_idle(const struct printer *printer) {
    const struct busy_lines *busy = printer->busy;
    if (busy->idle_weight)
        printer_row(printer->out, "Idle", "%s (%s) in %s thread%s; only --idle ranks that",
                    printer_amount(printer, busy->idle_weight).text,
                    humanize_share(busy->idle_weight, printer->report->lines->total).text,
                    humanize_count(busy->idle_threads).text, plural(busy->idle_threads));
}

static void write_selection(FILE *out, const struct selection *selection) {
    struct selection filters = *selection;
    filters.jvm = NULL;
    filters.state = NULL;
    char *text = selection_format(&filters);
    if (text && *text)
        printer_row(out, "Selected", "%s", text);
    free(text);
}

static void write_time(const struct printer *printer) {
    const struct profile *profile = printer->profile;
    const char *title = profile->selection.view->title;
    struct amount total = profile->total;
    uint64_t own = profile->own_events;
    /* One event of a blocked thread can stand for many intervals, so the number of events is left
     * out. */
    if (own && printer->has_off_cpu)
        printer_row(printer->out, title, "%s, summed over threads",
                    humanize_time(total.uncounted).text);
    else if (own && profile->imported.uncounted & THREAD_TIME)
        printer_row(printer->out, title, "%s", humanize_time(total.uncounted).text);
    else if (own)
        printer_row(printer->out, title, "%s in %s sample%s", humanize_time(total.uncounted).text,
                    humanize_count(own).text, plural(own));
    if (profile->untimed)
        printer_row(printer->out, "Samples",
                    "%s from another profiler, which records no time for them",
                    humanize_count(total.counted).text);
    else if (total.counted)
        printer_row(printer->out, "Samples", "%s from another profiler; %s by its interval",
                    humanize_count(total.counted).text,
                    humanize_time(total.weight - total.uncounted).text);
}

static void write_count(const struct printer *printer) {
    const struct profile *profile = printer->profile;
    const struct view *view = profile->selection.view;
    struct amount total = profile->total;
    bool has_weight =
             view->unit != UNIT_SAMPLES && !(profile->imported.unweighed & view->activities),
         has_count = !(profile->imported.uncounted & view->activities);
    fprintf(printer->out, "  %-12s ",
            has_weight || view->unit == UNIT_SAMPLES ? view->title : "Count");
    if (has_weight)
        fprintf(printer->out, "%s%s",
                (view->unit == UNIT_BYTES ? humanize_bytes : humanize_time)(total.weight).text,
                has_count ? " in " : "");
    if (has_count)
        fprintf(printer->out, "%s %s%s", humanize_count(total.counted).text,
                profile->imported.has_bare_counts                              ? "sample"
                : profile->imported.counts_objects && view->unit == UNIT_BYTES ? "object"
                                                                               : view->noun,
                plural(total.counted));
    fputc('\n', printer->out);
}

void totals_write(const struct printer *printer) {
    const struct profile *profile = printer->profile;
    FILE *out = printer->out;
    const struct selection *selection = &profile->selection;
    fprintf(out,
            printer->report->styled ? "\n\033[1m%s\033[0m (view %s%s%s)\n" : "\n%s (view %s%s%s)\n",
            "Totals", selection->view->name, selection->state ? ", state " : "",
            selection->state ? selection->state->name : "");
    size_t jvm_count;
    const struct jvm *jvms = profile_jvms(profile, &jvm_count);
    for (size_t i = 0; i < printer_shown(printer, jvm_count); i++)
        write_jvm(printer, &jvms[i]);
    printer_rest(printer, jvm_count, "JVM");

    (view_is_time(selection->view) ? write_time : write_count)(printer);
    write_idle(printer);
    carriers_write_row(printer);
    totals_write_settings(out, profile);
    write_selection(out, selection);
    if ((profile->own_events || printer->lines->counts_time) &&
        printer->lines->unit == UNIT_SAMPLES)
        printer_row(out, "Unit", "samples of %s each",
                    humanize_time(printer->lines->per_sample).text);
    write_coverage(printer);
    totals_write_caveats(out, profile, true);
    if (view_is_time(selection->view))
        system_write_cpu_load(out, profile);
    pause_rows_write_totals(printer);
}
