#include "cli/formats/text/printer.h"

#include "cli/base/fit.h"
#include "cli/base/name.h"
#include <stdarg.h>

struct printer printer_new(FILE *out, const struct report *report) {
    const struct profile *profile = report->lines->profile;
    return (struct printer){out,
                            report,
                            report->lines,
                            profile,
                            selection_activities(&profile->selection) & OFF_CPU,
                            .columns = fit_columns(out)};
}

struct printer printer_of_busy(FILE *out, const struct report *report,
                               const struct busy_lines *busy) {
    struct printer printer = printer_new(out, report);
    printer.busy = busy;
    printer.lines = busy->lines;
    return printer;
}

size_t printer_room(const struct printer *printer, int used) {
    return fit_room(printer->columns, used > 0 ? (size_t)used : SIZE_MAX);
}

void printer_row(FILE *out, const char *label, const char *format, ...) {
    enum { VALUE_COLUMN = 15 };
    char text[8192];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    name_clean(text); /* A cut may have split a UTF-8 character. */
    if (!label) {
        fprintf(out, "%s\n", text);
        return;
    }
    fprintf(out, "  %-*s", VALUE_COLUMN - 2, label);
    fit_wrap(out, VALUE_COLUMN, text);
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
