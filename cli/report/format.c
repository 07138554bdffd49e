#include "cli/report/format.h"

const struct format formats[] = {
    {"collapsed", "One line for each stack, root first, for flame graph tools", ".collapsed",
     UNIT_SAMPLES, collapsed_write},
    {"jfr", "The recordings as they are, one after another", ".jfr", UNIT_DEFAULT, NULL},
    {0},
};

const struct format text_format = {.name = "text", .unit = UNIT_NS, .write = text_write};
