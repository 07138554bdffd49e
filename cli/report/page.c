#include "cli/report/page.h"

struct page page_new(FILE *out, const struct report *report) {
    const struct profile *profile = report->lines->profile;
    return (struct page){out, report, report->lines, profile,
                         selection_activities(&profile->selection) & OFF_CPU};
}

size_t page_shown(const struct page *page, size_t count) {
    return count < page->report->top ? count : page->report->top;
}

struct figure page_amount(const struct page *page, uint64_t weight) {
    if (page->lines->unit != UNIT_SAMPLES)
        return page->lines->unit == UNIT_NS ? figure_time(weight) : figure_bytes(weight);
    uint64_t samples = lines_in_unit(page->lines, weight);
    return weight && !samples ? (struct figure){"<1"} : figure_count(samples);
}

struct figure page_share(const struct page *page, uint64_t weight) {
    return figure_share(weight, page->lines->total);
}

const char *page_measure(const struct page *page) {
    return page->lines->unit == UNIT_NS ? "time" : unit_names[page->lines->unit];
}

void page_heading(const struct page *page, const char *title) {
    fprintf(page->out, page->report->styled ? "\n\033[1m%s\033[0m\n" : "\n%s\n", title);
}

void page_rest(const struct page *page, size_t count, const char *noun) {
    size_t rest = count - page_shown(page, count);
    if (rest)
        fprintf(page->out, "  and %s more %s%s\n", figure_count(rest).text, noun, plural(rest));
}

void page_origin(const struct page *page, uint32_t origin) {
    for (const char *text = intern_get(&page->lines->origins, origin, NULL); *text; text++)
        fputc(*text == ORIGIN_SEPARATOR ? ' ' : *text, page->out);
}
