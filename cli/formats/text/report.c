/* The text report: totals, hottest methods, states, threads, tags, VM tags and health. */
#include "cli/formats/format.h"

#include "cli/formats/text/call_counts.h"
#include "cli/formats/text/callers.h"
#include "cli/formats/text/health.h"
#include "cli/formats/text/scopes.h"
#include "cli/formats/text/totals.h"
#include "cli/profile/ranking.h"
#include "cli/profile/virtual_threads.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { BAR_WIDTH = 20 };

static void write_frames(const struct printer *printer, const char *order,
                         const struct ranked *frames, size_t count) {
    char title[64];
    snprintf(title, sizeof title, "Hottest methods by %s %s", order,
             folded_measure_name(printer->lines));
    printer_heading(printer, title);
    fprintf(printer->out, "  %17s  %17s  %-6s  %s\n", "self", "total", "kind", "method");
    for (size_t i = 0; i < printer_shown(printer, count); i++) {
        const struct ranked *frame = &frames[i];
        fprintf(printer->out, "  %9s %7s  %9s %7s  %-6s  %s\n",
                frame->weight ? printer_amount(printer, frame->weight).text : "-",
                ranking_share(frame, frame->weight, printer->lines->total).text,
                printer_amount(printer, frame->total).text,
                ranking_share(frame, frame->total, printer->lines->total).text,
                kind_names[profile_frame_kind(printer->profile, frame->number)],
                profile_frame_name(printer->profile, frame->number, NULL));
    }
    printer_rest(printer, count, "method");
}

static bool write_methods(const struct printer *printer, size_t first_line) {
    size_t count = printer->profile->frames.keys.count;
    struct ranked *frames = ranking_new(count);
    if (!frames)
        return false;
    ranking_add_frames(printer->lines, frames, first_line);
    size_t leaves = ranking_sort(frames, count);
    write_frames(printer, "self", frames, leaves);
    bool fits = !printer->report->layout->is_reversed ||
                callers_write(printer, first_line, frames, printer_shown(printer, leaves));
    write_frames(printer, "total", frames, ranking_sort_by_total(frames, count));
    free(frames);
    return fits;
}

static void write_group(const struct printer *printer, const struct ranked *group) {
    if (!*intern_get(&printer->lines->groups, group->number, NULL))
        return;
    fputs("\n== ", printer->out);
    printer_group(printer, group->number);
    fprintf(printer->out, "%s, %s\n", printer_amount(printer, group->weight).text,
            printer_share(printer, group->weight).text);
}

/* Without --by there is one group, which has no name. */
static bool write_groups(const struct printer *printer) {
    const struct folded_lines *lines = printer->lines;
    struct ranked *groups = ranking_new(lines->groups.count);
    if (!groups)
        return false;
    for (size_t i = lines->count; i-- > 0;) {
        struct ranked *group = &groups[lines->all[i].group];
        group->weight = saturating_add(group->weight, lines->all[i].weight);
        group->line = i;
    }
    size_t count = ranking_sort(groups, lines->groups.count);
    bool fits = true;
    for (size_t i = 0; fits && i < printer_shown(printer, count); i++) {
        write_group(printer, &groups[i]);
        fits = write_methods(printer, groups[i].line);
    }
    size_t rest = count - printer_shown(printer, count);
    if (rest)
        fprintf(printer->out, "\n== and %s more group%s\n", humanize_count(rest).text,
                plural(rest));
    free(groups);
    return fits;
}

static void write_bar(const struct printer *printer, uint64_t weight) {
    char bar[BAR_WIDTH + 1] = "";
    size_t halves = (size_t)(2.0 * BAR_WIDTH * (double)weight / (double)printer->lines->total);
    memset(bar, '#', halves < sizeof bar * 2 - 1 ? (halves + 1) / 2 : BAR_WIDTH);
    fprintf(printer->out, "  %9s %7s  %-*s  ", printer_amount(printer, weight).text,
            printer_share(printer, weight).text, BAR_WIDTH, bar);
}

static void write_states(const struct printer *printer, const struct ranked *ranking,
                         size_t count) {
    if (!printer->has_off_cpu || count == 0)
        return;
    printer_heading(printer, "Thread states");
    for (size_t i = 0; i < count; i++) {
        write_bar(printer, ranking[i].weight);
        fprintf(printer->out, "%s\n", state_names[ranking[i].number]);
    }
}

static void write_thread(const struct printer *printer, const struct thread *thread,
                         const char *id_name) {
    size_t jvm_count;
    const struct jvm *jvms = profile_jvms(printer->profile, &jvm_count);
    const char *name = profile_name(printer->profile, thread->name);
    fputs(*name ? name : VIRTUAL_UNNAMED, printer->out);
    if (thread->id)
        fprintf(printer->out, " %s=%" PRIu64, id_name, thread->id);
    if (jvm_count > 1 && jvms[thread->jvm].pid)
        fprintf(printer->out, " pid=%s", jvm_pid_text(&jvms[thread->jvm]).text);
    fputc('\n', printer->out);
}

static void write_threads(const struct printer *printer, const struct ranked *ranking,
                          size_t count) {
    printer_heading(printer, "Threads");
    for (size_t i = 0; i < printer_shown(printer, count); i++) {
        write_bar(printer, ranking[i].weight);
        write_thread(printer, profile_threads(printer->profile, NULL) + ranking[i].number, "tid");
    }
    printer_rest(printer, count, "thread");
}

static bool write_virtual_threads(const struct printer *printer) {
    size_t count;
    const struct virtual_group *virtual_groups = virtual_threads_groups(printer->profile, &count);
    struct ranked *ranking = ranking_new(count);
    if (!ranking)
        return false;
    for (size_t i = 0; i < count; i++)
        ranking[i].weight = folded_weigh(printer->lines, virtual_groups[i].amount);
    count = ranking_sort(ranking, count);
    if (count)
        printer_heading(printer, "Virtual threads, while the threads above carried them");
    for (size_t i = 0; i < printer_shown(printer, count); i++) {
        const struct virtual_group *group = &virtual_groups[ranking[i].number];
        write_bar(printer, ranking[i].weight);
        if (group->has_several)
            fprintf(printer->out, "%s\n", profile_name(printer->profile, group->pattern));
        else
            write_thread(printer, &group->first, "id");
    }
    printer_rest(printer, count, "name");
    free(ranking);
    return true;
}

static void write_vm_tags(const struct printer *printer, const struct ranked *ranking,
                          size_t count) {
    if (count == 0 ||
        (count == 1 && strcmp(profile_name(printer->profile, ranking[0].number), "unknown") == 0))
        return;
    printer_heading(printer, printer->profile->activities_kept == WITH(LIVE) ? "Ages"
                             : printer->has_off_cpu ? "VM tags of running threads"
                                                    : "VM tags");
    for (size_t i = 0; i < count; i++) {
        write_bar(printer, ranking[i].weight);
        fprintf(printer->out, "%s\n", profile_name(printer->profile, ranking[i].number));
    }
}

static void write_tags(const struct printer *printer, const struct ranked *ranking, size_t count) {
    if (count == 0 || (count == 1 && ranking[0].number == 0))
        return;
    printer_heading(printer, "Tags");
    for (size_t i = 0; i < printer_shown(printer, count); i++) {
        write_bar(printer, ranking[i].weight);
        fprintf(printer->out, "%s\n", profile_tag_name(printer->profile, ranking[i].number));
    }
    printer_rest(printer, count, "tag");
}

static bool write_breakdowns(const struct printer *printer) {
    size_t row_count, thread_count, name_count = printer->profile->names.count;
    const struct row *rows = profile_rows(printer->profile, &row_count);
    profile_threads(printer->profile, &thread_count);
    struct ranked *states = ranking_new(STATE_COUNT), *threads = ranking_new(thread_count),
                  *vm_tags = ranking_new(name_count), *tags = ranking_new(name_count);
    bool fits = states && threads && vm_tags && tags;
    for (size_t i = 0; fits && i < row_count; i++) {
        struct row_key key = rows[i].key;
        uint64_t weight = folded_weigh(printer->lines, rows[i].amount);
        ranking_add(&states[key.state], weight);
        ranking_add(&threads[key.thread], weight);
        if (key.state == STATE_RUNNING)
            ranking_add(&vm_tags[key.vm_tag], weight);
        ranking_add(&tags[key.tag], weight);
    }
    if (fits) {
        write_states(printer, states, ranking_sort(states, STATE_COUNT));
        if (!printer->profile->live_snapshot.times.count) /* Live objects have no threads. */
            write_threads(printer, threads, ranking_sort(threads, thread_count));
        fits = write_virtual_threads(printer);
        write_tags(printer, tags, ranking_sort(tags, name_count));
        fits = fits && scopes_write(printer);
        write_vm_tags(printer, vm_tags, ranking_sort(vm_tags, name_count));
    }
    free(states);
    free(threads);
    free(vm_tags);
    free(tags);
    return fits;
}

bool text_write(FILE *out, const struct report *report, struct error *err) {
    const struct printer printer = printer_new(out, report);
    totals_write(&printer);
    if (!write_groups(&printer) || !call_counts_write(&printer) || !write_breakdowns(&printer))
        return error_out_of_memory(err);
    size_t health_count;
    profile_health(printer.profile, &health_count);
    if (health_count) {
        printer_heading(&printer, "Health");
        health_write(out, printer.profile);
    }
    return true;
}
