/* The state and helpers that the sections of a text report share. */
#pragma once
#include "cli/base/humanize.h"
#include "cli/formats/text/busy_lines.h"

struct printer {
    FILE *out;
    const struct report *report;
    const struct folded_lines *lines;
    const struct profile *profile;
    bool has_off_cpu; /* The selection includes threads that are not running. */
    size_t columns;
    const struct busy_lines *busy; /* Set by printer_of_busy, whose `lines` are these. */
};

struct printer printer_new(FILE *out, const struct report *report);

struct printer printer_of_busy(FILE *out, const struct report *report,
                               const struct busy_lines *busy);

/* The width that is left in a line of which `used` bytes are printed. */
size_t printer_room(const struct printer *printer, int used);

/* Prints a row of Totals, wrapped. Without a label, it prints the text as one line. */
__attribute__((format(printf, 3, 4))) void printer_row(FILE *out, const char *label,
                                                       const char *format, ...);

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
