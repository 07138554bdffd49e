#include "cli/formats/text/site_tables.h"

#include "cli/formats/diagnosis.h"
#include <stdlib.h>
#include <string.h>

static bool add(struct site_tables *tables, const struct report *report, struct site_table table) {
    const struct analysis *analysis = &report->diagnosis->analysis;
    unsigned activities =
        table.view->activities & (table.is_blocked ? OFF_CPU | WITH(IN_NATIVE) : ~0U);
    table.ranking = site_ranking_build(
        &(struct ranking_request){analysis, &table.measure, activities, report->shows_idle});
    bool fits = table.ranking.rows != NULL;
    if (table.ranking.count || !tables->count)
        tables->all[tables->count++] = table;
    else
        free(table.ranking.rows);
    return fits;
}

static bool add_other(struct site_tables *tables, const struct report *report,
                      const struct view *view) {
    struct site_table table = {view, .is_blocked = view_is_time(view)};
    struct error ignored;
    const struct profile *profile = report->diagnosis->analysis.profile;
    /* Plain counts go into whichever view is selected. */
    return profile->imported.has_bare_counts ||
           !folded_measure(&table.measure, profile, view, UNIT_DEFAULT, UNIT_NS, &ignored) ||
           add(tables, report, table);
}

static bool has_finding(const struct findings *findings, const struct view *view) {
    for (size_t i = 0; i < findings->count; i++)
        if (findings->all[i].view == view)
            return true;
    return false;
}

bool site_tables_build(struct site_tables *tables, const struct report *report) {
    tables->count = 0;
    bool fits =
        add(tables, report,
            (struct site_table){report->lines->profile->selection.view, .measure = *report->lines});
    if (report->has_view)
        return fits;
    fits = fits && add_other(tables, report, &views[VIEW_WALL]);
    for (const struct view *view = views; fits && view->name; view++)
        fits = view_is_time(view) ||
               (view->is_incidental && !has_finding(&report->diagnosis->findings, view)) ||
               add_other(tables, report, view);
    return fits;
}

void site_tables_free(struct site_tables *tables) {
    for (size_t i = 0; i < tables->count; i++)
        free(tables->all[i].ranking.rows);
}

/* A label that is too long has its action on a line of its own, so that both stay whole. */
static void write_label(const struct printer *printer, uint32_t site, int column) {
    size_t room = printer_room(printer, column);
    struct label label = label_of_site(&printer->report->diagnosis->analysis, site);
    char *arrow = strlen(label.text) > room ? strstr(label.text, SITE_ARROW) : NULL;
    if (arrow)
        *arrow = '\0';
    fprintf(printer->out, "%s\n", fit_text(label.text, room).text);
    if (arrow)
        fprintf(printer->out, "%*s%s\n", column + 2, "", fit_text(arrow + 1, room - 2).text);
}

static void write_table(const struct printer *printer, const struct site_table *table,
                        size_t most) {
    const struct ranking *ranking = &table->ranking;
    size_t shown = ranking->count < most ? ranking->count : most;
    struct label title = label_format("Sites (view %s%s): %s%s", table->view->name,
                                      table->is_blocked ? ", state blocked" : "",
                                      folded_humanize(&table->measure, ranking->total).text,
                                      table->measure.unit == UNIT_SAMPLES ? " samples" : "");
    if (shown < ranking->count)
        title = label_format("%s, the top %zu of %s", title.text, shown,
                             humanize_count(ranking->count).text);
    printer_heading(printer, title.text);
    for (const struct ranked *site = ranking->rows; site < ranking->rows + shown; site++) {
        int used = fprintf(printer->out, "  %9s %7s  ",
                           folded_humanize(&table->measure, site->weight).text,
                           ranking_share(site, site->weight, ranking->total).text);
        write_label(printer, site->number, used);
    }
}

/* Several tables get a third of the rows each, so that the first screen has more than one. */
bool site_tables_write(const struct printer *printer) {
    struct site_tables tables;
    bool fits = site_tables_build(&tables, printer->report);
    size_t top = printer->report->top;
    for (size_t i = 0; fits && i < tables.count; i++)
        if (tables.all[i].ranking.count)
            write_table(printer, &tables.all[i], tables.count > 1 ? (top - 1) / 3 + 1 : top);
    site_tables_free(&tables);
    return fits;
}
