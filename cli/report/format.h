/* The formats that a profile can be written in, each in a file of its own. */
#pragma once
#include "cli/profile/lines.h"
#include <stdio.h>

struct report {
    const struct lines *lines;
    size_t top;  /* Rows in each table of a text report. */
    bool styled; /* The output is a terminal that takes escape codes. */
};

struct format {
    const char *name, *help;
    const char *ending; /* Of a file's name. */
    enum unit unit;     /* Unless the user picks one. */
    /* Returns false only when out of memory. The caller checks the stream.
     * NULL for the format that is a copy of the recordings. */
    bool (*write)(FILE *out, const struct report *report);
};

/* Those that `convert` offers. Ends with a row of zeros. */
extern const struct format formats[];

/* That of `report`. */
extern const struct format text_format;

bool collapsed_write(FILE *out, const struct report *report);
bool text_write(FILE *out, const struct report *report);
