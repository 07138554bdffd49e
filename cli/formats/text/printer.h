/* The state and helpers that the sections of a text report share. */
#pragma once
#include "cli/base/humanize.h"
#include "cli/formats/format.h"

struct printer {
    FILE *out;
    const struct report *report;
    const struct folded_lines *lines;
    const struct profile *profile;
    bool has_off_cpu; /* The selection includes threads that are not running. */
};

struct printer printer_new(FILE *out, const struct report *report);

/* How many rows a table of `count` rows shows, given --top. */
size_t printer_shown(const struct printer *printer, size_t count);

struct human_text printer_amount(const struct printer *printer, uint64_t weight);
struct human_text printer_share(const struct printer *printer, uint64_t weight);

void printer_heading(const struct printer *printer, const char *title);

/* Prints how many rows a table of `count` rows left out, if any. */
void printer_rest(const struct printer *printer, size_t count, const char *noun);

/* Prints the group's root frames, each followed by a space. */
void printer_group(const struct printer *printer, uint32_t group);

static inline const char *plural(uint64_t count) { return count == 1 ? "" : "s"; }
