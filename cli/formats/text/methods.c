#include "cli/formats/text/methods.h"

#include "cli/analysis/tables.h"
#include "cli/base/name.h"
#include "cli/formats/text/callers.h"
#include <stdlib.h>

static void write_frames(const struct printer *printer, const char *order,
                         const struct ranked *frames, size_t count) {
    char title[64];
    snprintf(title, sizeof title, "Hottest methods by %s %s", order,
             folded_measure_name(printer->lines));
    printer_heading(printer, title);
    fprintf(printer->out, "  %17s %17s  %s\n", "self", "total", "method");
    for (size_t i = 0; i < printer_shown(printer, count); i++) {
        const struct ranked *frame = &frames[i];
        int used = fprintf(printer->out, "  %9s %7s %9s %7s  ",
                           frame->weight ? printer_amount(printer, frame->weight).text : "-",
                           ranking_share(frame, frame->weight, printer->lines->total).text,
                           printer_amount(printer, frame->total).text,
                           ranking_share(frame, frame->total, printer->lines->total).text);
        fprintf(printer->out, "%s\n",
                frame_fit(printer->profile, frame->number, printer_room(printer, used)).text);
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
    const char *roots = intern_get(&printer->lines->groups, group->number, NULL);
    if (!*roots)
        return;
    struct label title =
        label_format("%.500s%s, %s", roots, printer_amount(printer, group->weight).text,
                     printer_share(printer, group->weight).text);
    name_replace(title.text, ROOT_SEPARATOR, ' ');
    name_clean(title.text);
    fputs("\n== ", printer->out);
    fit_wrap(printer->out, 3, title.text);
}

struct ranked *methods_rank_groups(const struct folded_lines *lines, size_t *count) {
    struct ranked *groups = ranking_new(lines->groups.count);
    for (size_t i = lines->count; groups && i-- > 0;) {
        struct ranked *group = &groups[lines->all[i].group];
        group->weight = saturating_add(group->weight, lines->all[i].weight);
        group->line = i;
    }
    *count = groups ? ranking_sort(groups, lines->groups.count) : 0;
    return groups;
}

bool methods_write(const struct printer *printer) {
    size_t count;
    struct ranked *groups = methods_rank_groups(printer->lines, &count);
    bool fits = groups != NULL;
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
