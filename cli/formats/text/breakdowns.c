#include "cli/formats/text/breakdowns.h"

#include "cli/formats/diagnosis.h"
#include "cli/formats/text/lock_table.h"
#include "cli/formats/text/scopes.h"
#include "cli/profile/virtual_threads.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { BAR_WIDTH = 20 };

static void write_row(const struct printer *printer, uint64_t weight, const char *name) {
    char bar[BAR_WIDTH + 1] = "";
    size_t halves = (size_t)(2.0 * BAR_WIDTH * (double)weight / (double)printer->lines->total);
    memset(bar, '#', halves < sizeof bar * 2 - 1 ? (halves + 1) / 2 : BAR_WIDTH);
    int used = fprintf(printer->out, "  %9s %7s  %-*s  ", printer_amount(printer, weight).text,
                       printer_share(printer, weight).text, BAR_WIDTH, bar);
    fprintf(printer->out, "%s\n", fit_text(name, printer_room(printer, used)).text);
}

static void write_states(const struct printer *printer, const struct ranked *ranking,
                         size_t count) {
    if (!printer->has_off_cpu || count == 0)
        return;
    const struct printer whole = printer_new(printer->out, printer->report);
    printer_heading(printer, printer->busy->idle_weight ? "Thread states, with the idle threads"
                                                        : "Thread states");
    for (size_t i = 0; i < count; i++)
        write_row(&whole, ranking[i].weight, state_names[ranking[i].number]);
}

static struct label name_thread(const struct profile *profile, const struct thread *thread,
                                const char *id_name) {
    size_t jvm_count;
    const struct jvm *jvms = profile_jvms(profile, &jvm_count);
    const char *name = profile_name(profile, thread->name);
    struct label label =
        label_format("%s", fit_text(*name ? name : VIRTUAL_UNNAMED, sizeof label.text / 2).text);
    if (thread->id)
        label = label_format("%s %s=%" PRIu64, label.text, id_name, thread->id);
    if (jvm_count > 1 && jvms[thread->jvm].pid)
        label = label_format("%s pid=%s", label.text, jvm_pid_text(&jvms[thread->jvm]).text);
    return label;
}

static void write_pools(const struct printer *printer, const struct ranking *ranking) {
    const struct analysis *analysis = &printer->report->diagnosis->analysis;
    const struct thread *threads = profile_threads(analysis->profile, NULL);
    /* Without the waits, a pool that is held up would pass for idle. */
    bool knows_waits = profile_has_waits(analysis->profile);
    printer_heading(printer, "Threads, by pool");
    fprintf(printer->out, "  %17s  %7s  %6s  %s\n", folded_measure_name(printer->lines), "threads",
            "busy", "pool");
    for (size_t i = 0; i < printer_shown(printer, ranking->count); i++) {
        const struct ranked *row = &ranking->rows[i];
        const struct pool *pool = analysis_pools(analysis, NULL) + row->number;
        int used = fprintf(printer->out, "  %9s %7s  %7s  %6s  ",
                           row->weight ? printer_amount(printer, row->weight).text : "-",
                           row->weight ? humanize_share(row->weight, ranking->total).text : "-",
                           humanize_count(pool->threads).text,
                           knows_waits ? pool_busy_share(pool).text : "-");
        struct label name =
            pool->threads > 1 ? label_format("%s", analysis_text(analysis, pool->name))
                              : name_thread(analysis->profile, &threads[pool->first_thread], "tid");
        fprintf(printer->out, "%s\n", fit_text(name.text, printer_room(printer, used)).text);
    }
    printer_rest(printer, ranking->count, "pool");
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
    const struct printer whole = printer_new(printer->out, printer->report);
    if (count)
        printer_heading(printer, printer->busy->idle_weight
                                     ? "Virtual threads, by name, with the idle ones"
                                     : "Virtual threads, by name");
    for (size_t i = 0; i < printer_shown(printer, count); i++) {
        const struct virtual_group *group = &virtual_groups[ranking[i].number];
        write_row(&whole, ranking[i].weight,
                  group->has_several ? profile_name(printer->profile, group->pattern)
                                     : name_thread(printer->profile, &group->first, "id").text);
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
    for (size_t i = 0; i < count; i++)
        write_row(printer, ranking[i].weight, profile_name(printer->profile, ranking[i].number));
}

static void write_tags(const struct printer *printer, const struct ranked *ranking, size_t count) {
    if (count == 0 || (count == 1 && ranking[0].number == 0))
        return;
    printer_heading(printer, "Tags");
    for (size_t i = 0; i < printer_shown(printer, count); i++)
        write_row(printer, ranking[i].weight,
                  profile_tag_name(printer->profile, ranking[i].number));
    printer_rest(printer, count, "tag");
}

bool breakdowns_build(struct breakdowns *sums, const struct printer *printer) {
    const struct profile *profile = printer->profile;
    size_t count;
    const struct row *rows = profile_rows(profile, &count);
    struct ranking_request pools = {&printer->report->diagnosis->analysis, printer->lines,
                                    profile->selection.view->activities,
                                    printer->report->shows_idle};
    *sums = (struct breakdowns){ranking_new(STATE_COUNT), ranking_new(profile->names.count),
                                ranking_new(profile->names.count), pool_ranking_build(&pools)};
    bool fits = sums->states && sums->tags && sums->vm_tags && sums->pools.rows;
    for (size_t i = 0; fits && i < count; i++) {
        struct row_key key = rows[i].key;
        uint64_t weight = folded_weigh(printer->lines, rows[i].amount);
        ranking_add(&sums->states[key.state], weight);
        if (key.state == STATE_RUNNING)
            ranking_add(&sums->vm_tags[key.vm_tag], weight);
        if (!printer->busy->is_idle || !printer->busy->is_idle[i])
            ranking_add(&sums->tags[key.tag], weight);
    }
    return fits;
}

void breakdowns_free(struct breakdowns *sums) {
    free(sums->states);
    free(sums->tags);
    free(sums->vm_tags);
    free(sums->pools.rows);
}

bool breakdowns_write(const struct printer *printer) {
    size_t name_count = printer->profile->names.count;
    struct breakdowns sums;
    bool fits = breakdowns_build(&sums, printer);
    if (fits) {
        write_states(printer, sums.states, ranking_sort(sums.states, STATE_COUNT));
        if (!printer->profile->live_snapshot.times.count) /* Live objects have no threads. */
            write_pools(printer, &sums.pools);
        fits = write_virtual_threads(printer);
        write_tags(printer, sums.tags, ranking_sort(sums.tags, name_count));
        fits = fits && lock_table_write(printer) && scopes_write(printer);
        write_vm_tags(printer, sums.vm_tags, ranking_sort(sums.vm_tags, name_count));
    }
    breakdowns_free(&sums);
    return fits;
}
