/* The report as JSON. Its tables are whole, and its names are not shortened. */
#include "cli/analysis/findings/json.h"
#include "cli/formats/diagnosis.h"
#include "cli/formats/text/breakdowns.h"
#include "cli/formats/text/carriers.h"
#include "cli/formats/text/latency_table.h"
#include "cli/formats/text/lock_table.h"
#include "cli/formats/text/methods.h"
#include "cli/formats/text/pause_rows.h"
#include "cli/formats/text/site_tables.h"
#include "cli/formats/text/system.h"
#include "cli/formats/text/totals.h"
#include <stdlib.h>
#include <string.h>

static void put_weight(json_object *object, const char *key, const struct folded_lines *lines,
                       uint64_t weight) {
    json_put_unsigned(object, key, folded_in_unit(lines, weight));
}

static void put_jvms(json_object *list, const struct profile *profile) {
    size_t count;
    const struct jvm *jvms = profile_jvms(profile, &count);
    for (const struct jvm *jvm = jvms; jvm < jvms + count; jvm++) {
        json_object *entry = json_put_object(list, NULL);
        json_put_text(entry, "name", profile_name(profile, jvm->name));
        json_put_unsigned(entry, "pid", jvm->pid);
        json_put_text(entry, "version", profile_name(profile, jvm->version));
        json_put_unsigned(entry, "recordedNanos", jvm->recorded_nanos);
    }
}

static bool put_caveats(json_object *list, const struct profile *profile) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (out)
        totals_write_caveats(out, profile, false);
    bool fits = out && fclose(out) == 0;
    for (char *rest = text, *line; fits && *(line = strsep(&rest, "\n")) && rest;)
        json_object_array_add(list, json_object_new_string(line));
    free(text);
    return fits;
}

static bool put_sites(json_object *object, const struct report *report) {
    struct site_tables tables;
    bool fits = site_tables_build(&tables, report);
    for (const struct site_table *table = tables.all; fits && table < tables.all + tables.count;
         table++) {
        json_object *entry =
            json_put_object(object, table->is_blocked ? "blocked" : table->view->name);
        json_put_text(entry, "unit", unit_names[table->measure.unit]);
        put_weight(entry, "total", &table->measure, table->ranking.total);
        json_object *rows = json_put_array(entry, "rows");
        for (size_t i = 0; i < table->ranking.count; i++) {
            const struct ranked *site = &table->ranking.rows[i];
            json_object *row = json_put_object(rows, NULL);
            json_put_site(row, &report->diagnosis->analysis, site->number);
            put_weight(row, "total", &table->measure, site->weight);
            json_put_flag(row, "uneven", ranking_is_uneven(site->uneven, site->total));
        }
    }
    site_tables_free(&tables);
    return fits;
}

static bool put_group(json_object *list, const struct folded_lines *lines,
                      const struct ranked *group) {
    size_t count = lines->profile->frames.keys.count;
    struct ranked *frames = ranking_new(count);
    if (!frames)
        return false;
    ranking_add_frames(lines, frames, group->line);
    count = ranking_sort_by_total(frames, count);
    for (const struct ranked *frame = frames; frame < frames + count; frame++) {
        json_object *row = json_put_object(list, NULL), *roots = json_put_array(row, "by");
        const char *rest = intern_get(&lines->groups, group->number, NULL), *root;
        for (size_t size; (size = folded_next_root(&rest, &root));)
            json_object_array_add(roots, json_object_new_string_len(root, (int)size));
        json_put_text(row, "method", profile_frame_name(lines->profile, frame->number, NULL));
        json_put_text(row, "kind", kind_names[profile_frame_kind(lines->profile, frame->number)]);
        put_weight(row, "self", lines, frame->weight);
        put_weight(row, "total", lines, frame->total);
        json_put_flag(row, "uneven", ranking_is_uneven(frame->uneven, frame->total));
    }
    free(frames);
    return true;
}

static bool put_methods(json_object *list, const struct folded_lines *lines) {
    size_t count;
    struct ranked *groups = methods_rank_groups(lines, &count);
    bool fits = groups != NULL;
    for (size_t i = 0; fits && i < count; i++)
        fits = put_group(list, lines, &groups[i]);
    free(groups);
    return fits;
}

static void put_pools(json_object *list, const struct printer *printer,
                      const struct ranking *ranking) {
    const struct analysis *analysis = &printer->report->diagnosis->analysis;
    for (size_t i = 0; i < ranking->count; i++) {
        const struct pool *pool = analysis_pools(analysis, NULL) + ranking->rows[i].number;
        json_object *row = json_put_object(list, NULL);
        json_put_text(row, "name", analysis_text(analysis, pool->name));
        json_put_unsigned(row, "threads", pool->threads);
        put_weight(row, "total", printer->lines, ranking->rows[i].weight);
        json_put_unsigned(row, "busyNanos", pool->busy);
        json_put_unsigned(row, "recordedNanos", pool->capacity);
    }
}

static bool put_breakdowns(json_object *all, const struct printer *printer) {
    const struct profile *profile = printer->profile;
    struct breakdowns sums;
    bool fits = breakdowns_build(&sums, printer);
    put_pools(json_put_array(all, "pools"), printer, &sums.pools);
    json_object *states = json_put_object(all, "states"), *tags = json_put_object(all, "tags"),
                *vm_tags = json_put_object(all, "vmTags");
    for (size_t i = 0; fits && i < STATE_COUNT; i++)
        if (sums.states[i].weight)
            put_weight(states, state_names[i], printer->lines, sums.states[i].weight);
    for (uint32_t i = 0; fits && i < profile->names.count; i++) {
        if (sums.tags[i].weight)
            put_weight(tags, profile_tag_name(profile, i), printer->lines, sums.tags[i].weight);
        if (sums.vm_tags[i].weight)
            put_weight(vm_tags, profile_name(profile, i), printer->lines, sums.vm_tags[i].weight);
    }
    breakdowns_free(&sums);
    return fits;
}

static void put_totals(json_object *all, const struct printer *printer) {
    const struct profile *profile = printer->profile;
    json_put_text(all, "view", profile->selection.view->name);
    json_put_text(all, "unit", unit_names[printer->lines->unit]);
    put_weight(all, "total", printer->lines, printer->report->lines->total);
    put_weight(all, "idle", printer->lines, printer->busy->idle_weight);
    put_jvms(json_put_array(all, "jvms"), profile);
    json_object *health = json_put_object(all, "health");
    size_t count;
    const struct health *fields = profile_health(profile, &count);
    for (size_t i = 0; i < count; i++)
        json_put_unsigned(health, profile_name(profile, fields[i].name), fields[i].value);
}

static bool put_report(json_object *all, const struct printer *printer) {
    const struct diagnosis *diagnosis = printer->report->diagnosis;
    char *selected = selection_format(&printer->profile->selection);
    bool fits = selected && json_put_findings(all, &diagnosis->analysis, &diagnosis->findings,
                                              &diagnosis->provenance);
    json_put_text(all, "selected", selected ? selected : "");
    free(selected);
    put_totals(all, printer);
    fits = fits && pause_rows_put_json(all, printer);
    return fits && put_caveats(json_put_array(all, "caveats"), printer->profile) &&
           put_sites(json_put_object(all, "sites"), printer->report) &&
           put_breakdowns(all, printer) && system_put_json(all, printer) &&
           lock_table_put(all, printer) &&
           carriers_put_pins(json_put_array(all, "pinned"), printer) &&
           latency_table_put_json(json_put_array(all, "latency"), diagnosis->analysis.profile) &&
           put_methods(json_put_array(all, "methods"), printer->lines);
}

bool report_json_write(FILE *out, const struct report *report, struct error *err) {
    struct busy_lines busy;
    json_object *all = json_object_new_object();
    bool done = busy_lines_build(&busy, report, err);
    const struct printer printer = printer_of_busy(out, report, &busy);
    done = done && (put_report(all, &printer) || error_out_of_memory(err));
    busy_lines_free(&busy);
    if (done)
        return json_print(out, all, err);
    json_object_put(all);
    return false;
}
