#include "cli/formats/format.h"

enum {
    PAGE = WANTS_LINES | WANTS_TYPES | WANTS_ROWS | WANTS_ALL_VIEWS | WANTS_NO_GROUPS |
           WANTS_FORWARD | WANTS_VIRTUAL,
    PROTOBUF = WANTS_LINES | WANTS_ROWS | WANTS_IDS | IS_BINARY,
};

const struct format formats[] = {
    {"text", "The report", ".txt", UNIT_NS,
     WANTS_FORWARD | WANTS_SCOPES | WANTS_CALLS | WANTS_FINDINGS, text_write},
    {"html", "One page with a flame graph, a timeline and a method table", ".html", UNIT_NS,
     PAGE | WANTS_TIMELINE | WANTS_SCOPES | WANTS_COUNTERS | WANTS_CALLS | WANTS_FINDINGS,
     html_write},
    {"collapsed", "One line for each stack, root first, for flame graph tools", ".collapsed",
     UNIT_SAMPLES, 0, collapsed_write},
    {"pprof", "For pprof and what reads its files", ".pb.gz", UNIT_NS, PROTOBUF | WANTS_LATENCY,
     pprof_write},
    {"speedscope", "For speedscope", ".speedscope.json", UNIT_NS, 0, speedscope_write},
    {"otlp", "OpenTelemetry profiles", ".otlp", UNIT_NS, PROTOBUF, otlp_write},
    {"jfr", "The recordings: merged, filtered and repaired", ".jfr", UNIT_DEFAULT,
     IS_JFR | IS_BINARY, NULL},
    {"json", "The report, for programs", ".json", UNIT_NS, WANTS_FORWARD | WANTS_FINDINGS,
     report_json_write},
    {0},
};

const struct format diff_formats[] = {
    {"text", "Methods, ranked by change", ".txt", UNIT_NS, WANTS_ROWS, diff_write_text},
    {"json", "The same for every method", ".json", UNIT_NS, WANTS_ROWS, diff_write_json},
    {"html", "A differential flame graph", ".html", UNIT_NS, PAGE | WANTS_OVERVIEWS, html_write},
    {0},
};

const struct format *const report_json_format = &formats[sizeof formats / sizeof *formats - 2];
const struct format *const diff_json_format = &diff_formats[1];

const struct format portable_format = {.name = "jfr",
                                       .unit = UNIT_NS,
                                       .traits = WANTS_LINES | WANTS_TYPES | WANTS_OVERLOADS |
                                                 WANTS_TIMELINE | IS_JFR | IS_BINARY,
                                       .write = portable_write};
