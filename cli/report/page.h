/* What the parts of a text report share. */
#pragma once
#include "cli/report/figure.h"
#include "cli/report/format.h"

struct page {
    FILE *out;
    const struct report *report;
    const struct lines *lines;
    const struct profile *profile;
    bool has_off_cpu; /* Whether threads that are not running were asked for. */
};

struct page page_new(FILE *out, const struct report *report);

/* How many of that many rows a table shows. */
size_t page_shown(const struct page *page, size_t count);

struct figure page_amount(const struct page *page, uint64_t weight);
struct figure page_share(const struct page *page, uint64_t weight);

/* "time", "bytes" or "samples". */
const char *page_measure(const struct page *page);

void page_heading(const struct page *page, const char *title);

/* Says how many rows a table of `count` left out. */
void page_rest(const struct page *page, size_t count, const char *noun);

/* Prints the origin's root frames, each with a space after it. */
void page_origin(const struct page *page, uint32_t origin);

static inline const char *plural(uint64_t count) { return count == 1 ? "" : "s"; }
