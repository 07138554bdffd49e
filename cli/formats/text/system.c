#include "cli/formats/text/system.h"

#include "cli/analysis/cpu_load_text.h"
#include "cli/analysis/io_ranking.h"
#include "cli/formats/diagnosis.h"
#include "cli/profile/io_waits.h"
#include <stdlib.h>

/* Without --view, the table is as short as those of the sites. */
enum { FEW_ROWS = 5 };

static struct label describe_quota(const struct cpu_load *load) {
    struct label quota =
        cpu_load_has_unseen_quota(load)
            ? label_format("one outside the container")
            : label_format("%s%s", cpu_load_text_quota(load->quota).text,
                           load->has_quota_changed ? ", for part of the time" : "");
    if (!load->nanos)
        return label_format("%s; the recording is too short to tell whether it throttled",
                            quota.text);
    if (!load->throttled_time)
        return label_format("%s; never throttled", quota.text);
    return label_format("%s; throttled %s", quota.text, cpu_load_text_throttling(load).text);
}

/* Of several JVMs, only those that were throttled have a row. */
void system_write_cpu_load(FILE *out, const struct profile *profile) {
    size_t count, shown = 0;
    const struct jvm *jvms = profile_jvms(profile, &count);
    for (uint32_t jvm = 0; jvm < count && shown < FEW_ROWS; jvm++) {
        struct cpu_load load = cpu_load_of(profile, jvm);
        if (count == 1 && load.all.nanos)
            printer_row(out, "Machine", "%s", cpu_load_text_shares(&load.all).text);
        if (count == 1 && (load.quota.period || cpu_load_has_unseen_quota(&load)))
            printer_row(out, "CPU quota", "%s", describe_quota(&load).text);
        if (count > 1 && cpu_load_is_throttled(&load)) {
            printer_row(out, "CPU quota", "%s %s: %s", profile_name(profile, jvms[jvm].name),
                        jvm_pid_text(&jvms[jvm]).text, describe_quota(&load).text);
            shown++;
        }
    }
}

static struct ranking rank_calls(const struct printer *printer) {
    const struct report *report = printer->report;
    return io_ranking_build(&report->diagnosis->analysis,
                            report->has_view ? printer->profile->selection.view->activities : ~0U,
                            report->shows_idle);
}

bool system_write_calls(const struct printer *printer) {
    const struct profile *profile = printer->report->diagnosis->analysis.profile;
    struct ranking ranking = rank_calls(printer);
    size_t shown = printer_shown(printer, ranking.count);
    shown = printer->report->has_view || shown < FEW_ROWS ? shown : FEW_ROWS;
    bool lacks_target = false;
    if (shown) {
        printer_heading(printer, "Blocked in system calls");
        fprintf(printer->out, "  %17s  %s\n", "time", IO_RANKING_HEADING);
    }
    for (size_t i = 0; i < shown; i++) {
        const struct ranked *row = &ranking.rows[i];
        int used = fprintf(printer->out, "  %9s %7s  ", humanize_time(row->weight).text,
                           humanize_share(row->weight, ranking.total).text);
        fprintf(printer->out, "%s\n",
                io_ranking_fit(profile, row->number, printer_room(printer, used)).text);
        lacks_target |= io_waits_could_have_target(profile, row->number);
    }
    if (shown && shown < ranking.count)
        fprintf(printer->out, "  and %s more\n", humanize_count(ranking.count - shown).text);
    if (lacks_target && !io_waits_have_targets(profile))
        fputs("  The agent's option targets=on adds each peer's address and file's path.\n",
              printer->out);
    if (shown && !printer->report->has_view && io_waits_were_hidden(profile))
        fputs("  The kernel hides the calls of a JVM that is not dumpable.\n", printer->out);
    free(ranking.rows);
    return ranking.rows != NULL;
}

static void put_name(json_object *object, const char *key, const struct profile *profile,
                     uint32_t name) {
    if (name)
        json_put_text(object, key, profile_name(profile, name));
}

static void put_nanos(json_object *object, const char *key, uint64_t nanos) {
    json_object_object_add(object, key, json_object_new_uint64(nanos));
}

static void put_load(json_object *list, uint32_t jvm, const struct cpu_load *load) {
    json_object *entry = json_put_object(list, NULL);
    json_put_number(entry, "jvm", jvm);
    put_nanos(entry, "nanos", load->nanos);
    if (load->all.nanos) {
        json_put_real(entry, "cpus", (double)load->all.capacity / (double)load->all.nanos, 2);
        put_nanos(entry, "processNanos", load->all.process);
        put_nanos(entry, "othersNanos", load->all.others);
        put_nanos(entry, "stealNanos", load->all.steal);
    }
    if (load->quota.period) {
        put_nanos(entry, "quotaNanos", load->quota.time);
        put_nanos(entry, "periodNanos", load->quota.period);
    }
    if (load->throttled_time || (load->nanos && load->quota.period))
        put_nanos(entry, "throttledNanos", load->throttled_time);
    if (load->nanos && load->quota.period)
        json_put_real(entry, "throttledShare",
                      (double)load->in_throttled_periods / (double)load->nanos, 3);
}

bool system_put_json(json_object *all, const struct printer *printer) {
    json_object *loads = json_put_array(all, "cpuLoad"),
                *calls = json_put_array(all, "systemCalls");
    for (uint32_t jvm = 0; jvm < printer->profile->jvms.keys.count; jvm++) {
        struct cpu_load load = cpu_load_of(printer->profile, jvm);
        if (load.nanos || load.quota.period)
            put_load(loads, jvm, &load);
    }
    const struct profile *profile = printer->report->diagnosis->analysis.profile;
    struct ranking ranking = rank_calls(printer);
    for (size_t i = 0; i < ranking.count; i++) {
        struct io_wait wait = io_waits_get(profile, ranking.rows[i].number);
        json_object *row = json_put_object(calls, NULL);
        put_name(row, "syscall", profile, wait.call);
        put_name(row, "descriptor", profile, wait.descriptor);
        put_name(row, "target", profile, wait.target);
        put_nanos(row, "nanos", ranking.rows[i].weight);
    }
    free(ranking.rows);
    return ranking.rows != NULL;
}
