#include "cli/formats/text/printer.h"

struct printer printer_new(FILE *out, const struct report *report) {
    const struct profile *profile = report->lines->profile;
    return (struct printer){out, report, report->lines, profile,
                            selection_activities(&profile->selection) & OFF_CPU};
}

size_t printer_shown(const struct printer *printer, size_t count) {
    return count < printer->report->top ? count : printer->report->top;
}

struct human_text printer_amount(const struct printer *printer, uint64_t weight) {
    return folded_humanize(printer->lines, weight);
}

struct human_text printer_share(const struct printer *printer, uint64_t weight) {
    return humanize_share(weight, printer->lines->total);
}

void printer_heading(const struct printer *printer, const char *title) {
    fprintf(printer->out, printer->report->styled ? "\n\033[1m%s\033[0m\n" : "\n%s\n", title);
}

void printer_rest(const struct printer *printer, size_t count, const char *noun) {
    size_t rest = count - printer_shown(printer, count);
    if (rest)
        fprintf(printer->out, "  and %s more %s%s\n", humanize_count(rest).text, noun,
                plural(rest));
}

void printer_group(const struct printer *printer, uint32_t group) {
    for (const char *text = intern_get(&printer->lines->groups, group, NULL); *text; text++)
        fputc(*text == ROOT_SEPARATOR ? ' ' : *text, printer->out);
}
