/* What the parts of a text report share. */
#pragma once
#include "cli/base/humanize.h"
#include "cli/formats/format.h"

struct printer {
    FILE *out;
    const struct report *report;
    const struct folded_lines *lines;
    const struct profile *profile;
    bool has_off_cpu; /* Whether threads that are not running were asked for. */
};

struct printer printer_new(FILE *out, const struct report *report);

/* How many of that many rows a table shows. */
size_t printer_shown(const struct printer *printer, size_t count);

struct human_text printer_amount(const struct printer *printer, uint64_t weight);
struct human_text printer_share(const struct printer *printer, uint64_t weight);

void printer_heading(const struct printer *printer, const char *title);

/* Says how many rows a table of `count` left out. */
void printer_rest(const struct printer *printer, size_t count, const char *noun);

/* Prints the origin's root frames, each with a space after it. */
void printer_group(const struct printer *printer, uint32_t group);

static inline const char *plural(uint64_t count) { return count == 1 ? "" : "s"; }
