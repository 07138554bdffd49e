/* The output formats. Each has a row in format.c and a file of its own. */
#pragma once
#include "cli/base/errors.h"
#include "cli/profile/comparison.h"
#include "cli/profile/folded.h"
#include <stdio.h>

struct diagnosis;

struct report {
    const struct folded_lines *lines;
    const struct layout *layout;             /* As the user asked for it. */
    const struct comparison *comparison;     /* NULL unless it is a diff. */
    size_t top;                              /* Rows in each table of a text report. */
    bool styled;                             /* The output is a terminal that takes escape codes. */
    const struct diagnosis *diagnosis;       /* NULL unless the format has WANTS_FINDINGS. */
    const struct globs *application;         /* From --app. */
    bool has_view, shows_idle, shows_health; /* Whether --view, --idle and --health were given. */
};

/* The `traits` of a format: what it needs the profile and its lines to keep. */
enum {
    WANTS_LINES = 1 << 0,     /* Line numbers of Java frames, even without --lines. */
    WANTS_TYPES = 1 << 1,     /* Frame types. */
    WANTS_OVERLOADS = 1 << 2, /* As --signatures does. */
    WANTS_ROWS = 1 << 3,      /* One line for each row of the profile. */
    WANTS_TIMELINE = 1 << 4,
    WANTS_ALL_VIEWS = 1 << 5,
    WANTS_NO_GROUPS = 1 << 6, /* It applies --by itself. */
    WANTS_FORWARD = 1 << 7,   /* It applies --reverse itself. */
    IS_BINARY = 1 << 8,
    IS_JFR = 1 << 9,
    WANTS_IDS = 1 << 10, /* Trace and span ids in rows. */
    WANTS_SCOPES = 1 << 11,
    WANTS_COUNTERS = 1 << 12,
    WANTS_CALLS = 1 << 13,
    WANTS_STABLE_CLASSES = 1 << 14, /* Its output will be merged with that of other JVMs. */
    WANTS_FINDINGS = 1 << 15,
    WANTS_VIRTUAL = 1 << 16,   /* Virtual threads in rows, within a limit. */
    WANTS_OVERVIEWS = 1 << 17, /* In a diff: the comparison's `overviews`. */
    WANTS_LATENCY = 1 << 18,   /* As WANTS_FINDINGS does too. */
};

struct format {
    const char *name, *help;
    const char *ending; /* The suffix of its files' names. */
    enum unit unit;     /* The default unit for views of time. */
    unsigned traits;
    /* The caller checks `out` for write errors. NULL for JFR, which is copied while it is read. */
    bool (*write)(FILE *out, const struct report *report, struct error *err);
};

/* The formats of `convert`, and those of `diff`. Each table starts with text, and ends with a row
 * of zeros. */
extern const struct format formats[], diff_formats[];

/* The formats that --portable and --json select. */
extern const struct format portable_format, *const report_json_format, *const diff_json_format;

bool collapsed_write(FILE *out, const struct report *report, struct error *err);
bool html_write(FILE *out, const struct report *report, struct error *err);
bool otlp_write(FILE *out, const struct report *report, struct error *err);
bool portable_write(FILE *out, const struct report *report, struct error *err);
bool pprof_write(FILE *out, const struct report *report, struct error *err);
bool report_json_write(FILE *out, const struct report *report, struct error *err);
bool speedscope_write(FILE *out, const struct report *report, struct error *err);
bool text_write(FILE *out, const struct report *report, struct error *err);
bool diff_write_text(FILE *out, const struct report *report, struct error *err);
bool diff_write_json(FILE *out, const struct report *report, struct error *err);
