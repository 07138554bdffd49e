/* The text report: totals, hottest methods, states, threads, VM tags and health. */
#include "cli/report/format.h"

#include "cli/profile/virtual.h"
#include "cli/report/figure.h"
#include "cli/report/health.h"
#include "cli/report/tally.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BAR_WIDTH = 20 };

struct page {
    FILE *out;
    const struct report *report;
    const struct lines *lines;
    const struct profile *profile;
    bool has_off_cpu; /* Whether threads that are not running were asked for. */
};

static size_t shown(const struct page *page, size_t count) {
    return count < page->report->top ? count : page->report->top;
}

static struct figure amount(const struct page *page, uint64_t weight) {
    if (page->lines->unit == UNIT_NS)
        return figure_time(weight);
    uint64_t samples = lines_in_unit(page->lines, weight);
    return weight && !samples ? (struct figure){"<1"} : figure_count(samples);
}

static struct figure share(const struct page *page, uint64_t weight) {
    return figure_share(weight, page->lines->total);
}

static const char *plural(uint64_t count) { return count == 1 ? "" : "s"; }

static void write_heading(const struct page *page, const char *title) {
    fprintf(page->out, page->report->styled ? "\n\033[1m%s\033[0m\n" : "\n%s\n", title);
}

static void write_rest(const struct page *page, size_t count, const char *noun) {
    size_t rest = count - shown(page, count);
    if (rest)
        fprintf(page->out, "  and %s more %s%s\n", figure_count(rest).text, noun, plural(rest));
}

static void write_jvm(const struct page *page, const struct jvm *jvm) {
    const char *version = profile_name(page->profile, jvm->version);
    time_t start = (time_t)(jvm->start_nanos / 1000000000);
    struct tm parts;
    char date[64] = "";
    if (gmtime_r(&start, &parts))
        strftime(date, sizeof date, "%Y-%m-%d %H:%M:%S UTC", &parts);
    fprintf(page->out, "  %-12s %s", "JVM", profile_name(page->profile, jvm->name));
    if (jvm->pid)
        fprintf(page->out, ", pid %" PRIu64, jvm->pid);
    fprintf(page->out, "%s%s\n", *version ? ", " : "", version);
    fprintf(page->out, "  %-12s %s%s%s\n", "Recorded",
            jvm->recorded_nanos ? figure_time(jvm->recorded_nanos).text : "",
            jvm->recorded_nanos ? " from " : "from ", date);
}

static void write_intervals(const struct page *page) {
    bool any = false;
    for (int i = 0; i < INTERVAL_COUNT; i++)
        any |= page->profile->intervals[i].smallest || page->profile->intervals[i].was_off;
    if (!any)
        return;
    fprintf(page->out, "  %-12s", "Intervals");
    for (int i = 0; i < INTERVAL_COUNT; i++) {
        uint64_t interval = page->profile->intervals[i].smallest;
        fprintf(page->out, "%s %s %s", i ? "," : "", interval_specs[i].option,
                interval ? figure_time(interval).text : "off");
    }
    fputc('\n', page->out);
}

static void write_coverage(const struct page *page) {
    const struct profile *profile = page->profile;
    uint64_t process = health_value(profile, "processTime"), running = 0;
    if (!process || !(selection_activities(&profile->selection) & ON_CPU))
        return;
    size_t count;
    const struct row *rows = profile_rows(profile, &count);
    for (size_t i = 0; i < count; i++)
        if (rows[i].key.state == STATE_RUNNING)
            running = add_capped(running, rows[i].amount.nanos);
    fprintf(page->out,
            "  %-12s %s samples%s cover %s of the %s of CPU time that the process used\n",
            "Coverage",
            profile->total.untimed ? "the timed"
            : page->has_off_cpu    ? "the"
                                   : "these",
            page->has_off_cpu ? " of running threads" : "", figure_share(running, process).text,
            figure_time(process).text);
}

static void write_late_looks(const struct page *page) {
    uint64_t late = health_value(page->profile, "looksLate");
    if (late && page->has_off_cpu)
        fprintf(
            page->out,
            "  %-12s %s of the looks for blocked threads were put off to keep their cost down;\n"
            "  %-12s totals are right, but short waits are seen less often\n",
            "Late", figure_share(late, health_value(page->profile, "looks")).text, "");
}

static void write_totals(const struct page *page) {
    const struct profile *profile = page->profile;
    struct amount total = profile->total;
    FILE *out = page->out;
    const struct selection *selection = &profile->selection;
    fprintf(out, page->report->styled ? "\033[1m%s\033[0m (view %s%s%s)\n" : "%s (view %s%s%s)\n",
            "Totals", selection->view->name, selection->state ? ", state " : "",
            selection->state ? selection->state->name : "");
    size_t jvm_count;
    const struct jvm *jvms = profile_jvms(profile, &jvm_count);
    for (size_t i = 0; i < shown(page, jvm_count); i++)
        write_jvm(page, &jvms[i]);
    write_rest(page, jvm_count, "JVM");

    uint64_t timed = total.events - total.untimed;
    /* One event of a blocked thread can stand for many intervals, so their count says little. */
    if (timed && page->has_off_cpu)
        fprintf(out, "  %-12s %s, summed over threads\n", selection->view->title,
                figure_time(total.nanos).text);
    else if (timed)
        fprintf(out, "  %-12s %s in %s sample%s\n", selection->view->title,
                figure_time(total.nanos).text, figure_count(timed).text, plural(timed));
    if (total.untimed)
        fprintf(out, "  %-12s %s from another profiler, which records no time for them\n",
                "Samples", figure_count(total.untimed).text);
    write_intervals(page);
    if (profile_thread_filter(profile))
        fprintf(out, "  %-12s only threads that match thread=%s%s\n", "Filter",
                profile_thread_filter(profile),
                profile->thread_filter.varies ? ", for part of the time" : "");
    if (timed && page->lines->unit == UNIT_SAMPLES)
        fprintf(out, "  %-12s samples of %s each\n", "Unit",
                figure_time(page->lines->per_sample).text);
    write_coverage(page);
    write_late_looks(page);
}

static void write_frames(const struct page *page, const char *title, const struct tally *frames,
                         size_t count) {
    write_heading(page, title);
    fprintf(page->out, "  %17s  %17s  %-6s  %s\n", "self", "total", "kind", "method");
    for (size_t i = 0; i < shown(page, count); i++) {
        const struct tally *frame = &frames[i];
        fprintf(page->out, "  %9s %7s  %9s %7s  %-6s  %s\n",
                frame->weight ? amount(page, frame->weight).text : "-",
                frame->weight ? share(page, frame->weight).text : "-",
                amount(page, frame->total).text, share(page, frame->total).text,
                kind_names[profile_frame_kind(page->profile, frame->number)],
                profile_frame_name(page->profile, frame->number, NULL));
    }
    write_rest(page, count, "method");
}

static bool write_methods(const struct page *page, size_t first_line) {
    size_t count = page->profile->frames.keys.count;
    struct tally *frames = tally_new(count);
    if (!frames)
        return false;
    tally_frames(page->lines, frames, first_line);
    bool timed = page->lines->unit == UNIT_NS;
    write_frames(page, timed ? "Hottest methods by self time" : "Hottest methods by self samples",
                 frames, tally_rank(frames, count));
    write_frames(page, timed ? "Hottest methods by total time" : "Hottest methods by total samples",
                 frames, tally_rank_totals(frames, count));
    free(frames);
    return true;
}

static void write_origin(const struct page *page, const struct tally *origin) {
    const char *text = intern_get(&page->lines->origins, origin->number, NULL);
    if (!*text)
        return;
    fputs("\n== ", page->out);
    for (; *text; text++)
        fputc(*text == ORIGIN_SEPARATOR ? ' ' : *text, page->out);
    fprintf(page->out, "%s, %s\n", amount(page, origin->weight).text,
            share(page, origin->weight).text);
}

/* Without --by there is one origin, which has no name. */
static bool write_origins(const struct page *page) {
    const struct lines *lines = page->lines;
    struct tally *origins = tally_new(lines->origins.count);
    if (!origins)
        return false;
    for (size_t i = lines->count; i-- > 0;) {
        struct tally *origin = &origins[lines->all[i].origin];
        origin->weight = add_capped(origin->weight, lines->all[i].weight);
        origin->line = i;
    }
    size_t count = tally_rank(origins, lines->origins.count);
    bool fits = true;
    for (size_t i = 0; fits && i < shown(page, count); i++) {
        write_origin(page, &origins[i]);
        fits = write_methods(page, origins[i].line);
    }
    size_t rest = count - shown(page, count);
    if (rest)
        fprintf(page->out, "\n== and %s more group%s\n", figure_count(rest).text, plural(rest));
    free(origins);
    return fits;
}

static void write_bar(const struct page *page, uint64_t weight) {
    char bar[BAR_WIDTH + 1] = "";
    size_t halves = (size_t)(2.0 * BAR_WIDTH * (double)weight / (double)page->lines->total);
    memset(bar, '#', halves < sizeof bar * 2 - 1 ? (halves + 1) / 2 : BAR_WIDTH);
    fprintf(page->out, "  %9s %7s  %-*s  ", amount(page, weight).text, share(page, weight).text,
            BAR_WIDTH, bar);
}

static void write_states(const struct page *page, const struct tally *tallies, size_t count) {
    if (!page->has_off_cpu || count == 0)
        return;
    write_heading(page, "Thread states");
    for (size_t i = 0; i < count; i++) {
        write_bar(page, tallies[i].weight);
        fprintf(page->out, "%s\n", state_names[tallies[i].number]);
    }
}

static void write_thread(const struct page *page, const struct thread *thread,
                         const char *id_name) {
    size_t jvm_count;
    const struct jvm *jvms = profile_jvms(page->profile, &jvm_count);
    const char *name = profile_name(page->profile, thread->name);
    fputs(*name ? name : VIRTUAL_UNNAMED, page->out);
    if (thread->id)
        fprintf(page->out, " %s=%" PRIu64, id_name, thread->id);
    if (jvm_count > 1 && jvms[thread->jvm].pid)
        fprintf(page->out, " pid=%" PRIu64, jvms[thread->jvm].pid);
    fputc('\n', page->out);
}

static void write_threads(const struct page *page, const struct tally *tallies, size_t count) {
    write_heading(page, "Threads");
    for (size_t i = 0; i < shown(page, count); i++) {
        write_bar(page, tallies[i].weight);
        write_thread(page, profile_threads(page->profile, NULL) + tallies[i].number, "tid");
    }
    write_rest(page, count, "thread");
}

static bool write_virtual_threads(const struct page *page) {
    size_t count;
    const struct family *families = virtual_families(page->profile, &count);
    struct tally *tallies = tally_new(count);
    if (!tallies)
        return false;
    for (size_t i = 0; i < count; i++)
        tallies[i].weight = lines_weigh(page->lines, families[i].amount);
    count = tally_rank(tallies, count);
    if (count)
        write_heading(page, "Virtual threads, while the threads above carried them");
    for (size_t i = 0; i < shown(page, count); i++) {
        const struct family *family = &families[tallies[i].number];
        write_bar(page, tallies[i].weight);
        if (family->has_several)
            fprintf(page->out, "%s\n", profile_name(page->profile, family->pattern));
        else
            write_thread(page, &family->first, "id");
    }
    write_rest(page, count, "name");
    free(tallies);
    return true;
}

static void write_vm_tags(const struct page *page, const struct tally *tallies, size_t count) {
    if (count == 0 ||
        (count == 1 && strcmp(profile_name(page->profile, tallies[0].number), "unknown") == 0))
        return;
    write_heading(page, page->has_off_cpu ? "VM tags of running threads" : "VM tags");
    for (size_t i = 0; i < count; i++) {
        write_bar(page, tallies[i].weight);
        fprintf(page->out, "%s\n", profile_name(page->profile, tallies[i].number));
    }
}

static bool write_breakdowns(const struct page *page) {
    size_t row_count, thread_count, name_count = page->profile->names.count;
    const struct row *rows = profile_rows(page->profile, &row_count);
    profile_threads(page->profile, &thread_count);
    struct tally *states = tally_new(THREAD_STATE_COUNT), *threads = tally_new(thread_count),
                 *tags = tally_new(name_count);
    bool fits = states && threads && tags;
    for (size_t i = 0; fits && i < row_count; i++) {
        struct row_key key = rows[i].key;
        uint64_t weight = lines_weigh(page->lines, rows[i].amount);
        tally_add(&states[key.state], weight);
        tally_add(&threads[key.thread], weight);
        if (key.state == STATE_RUNNING)
            tally_add(&tags[key.vm_tag], weight);
    }
    if (fits) {
        write_states(page, states, tally_rank(states, THREAD_STATE_COUNT));
        write_threads(page, threads, tally_rank(threads, thread_count));
        fits = write_virtual_threads(page);
        write_vm_tags(page, tags, tally_rank(tags, name_count));
    }
    free(states);
    free(threads);
    free(tags);
    return fits;
}

bool text_write(FILE *out, const struct report *report) {
    const struct profile *profile = report->lines->profile;
    const struct page page = {out, report, report->lines, profile,
                              selection_activities(&profile->selection) & OFF_CPU};
    write_totals(&page);
    if (!write_origins(&page) || !write_breakdowns(&page))
        return false;
    size_t health_count;
    profile_health(page.profile, &health_count);
    if (health_count) {
        write_heading(&page, "Health");
        health_write(out, page.profile);
    }
    return true;
}
