/* The formats that a profile can be written in, each in a file of its own. */
#pragma once
#include "cli/base/errors.h"
#include "cli/profile/comparison.h"
#include "cli/profile/folded.h"
#include <stdio.h>

struct report {
    const struct folded_lines *lines;
    const struct layout *layout;         /* As the user asked for it. */
    const struct comparison *comparison; /* NULL unless it is a diff. */
    size_t top;                          /* Rows in each table of a text report. */
    bool styled;                         /* The output is a terminal that takes escape codes. */
};

/* What a format asks of the profile and its lines. */
enum {
    WANTS_LINES = 1 << 0,     /* Of Java frames, whether --lines was given or not. */
    WANTS_TYPES = 1 << 1,     /* Of frames. */
    WANTS_OVERLOADS = 1 << 2, /* As --signatures does. */
    WANTS_ROWS = 1 << 3,      /* One line for each. */
    WANTS_TIMELINE = 1 << 4,
    WANTS_ALL_VIEWS = 1 << 5,
    WANTS_NO_GROUPS = 1 << 6, /* It applies --by itself. */
    WANTS_FORWARD = 1 << 7,   /* It applies --reverse itself. */
    IS_BINARY = 1 << 8,
    IS_JFR = 1 << 9,
    WANTS_IDS = 1 << 10, /* Of traces and spans, in rows. */
    WANTS_SCOPES = 1 << 11,
    WANTS_COUNTERS = 1 << 12,
    WANTS_CALLS = 1 << 13,
};

struct format {
    const char *name, *help;
    const char *ending; /* Of a file's name. */
    enum unit unit;     /* Of time, unless the user picks one. */
    unsigned traits;
    /* The caller checks the stream. NULL for the format that is a copy of the recordings. */
    bool (*write)(FILE *out, const struct report *report, struct error *err);
};

/* Those of `convert`, and of `diff`. Each starts with text, and ends with a row of zeros. */
extern const struct format formats[], diff_formats[];

/* What --portable makes of jfr, and --json of a diff. */
extern const struct format portable_format, *const diff_json_format;

bool collapsed_write(FILE *out, const struct report *report, struct error *err);
bool html_write(FILE *out, const struct report *report, struct error *err);
bool otlp_write(FILE *out, const struct report *report, struct error *err);
bool portable_write(FILE *out, const struct report *report, struct error *err);
bool pprof_write(FILE *out, const struct report *report, struct error *err);
bool speedscope_write(FILE *out, const struct report *report, struct error *err);
bool text_write(FILE *out, const struct report *report, struct error *err);
bool diff_write_text(FILE *out, const struct report *report, struct error *err);
bool diff_write_json(FILE *out, const struct report *report, struct error *err);
