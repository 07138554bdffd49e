/* The tool's flags: one table drives parsing and --help. */
#pragma once
#include "cli/report/format.h"

/* A command takes the flags of some of these groups. */
enum {
    FLAGS_PROFILE = 1 << 0, /* Which of the view's samples, and how they are split and measured. */
    FLAGS_OUTPUT = 1 << 1,
    FLAGS_TEXT = 1 << 2,
    FLAGS_VIEW = 1 << 3,
    FLAGS_DURATION = 1 << 4,
    FLAGS_LAST = 1 << 5,
    FLAGS_JSON = 1 << 6,
};

/* A parsed command line. Its strings are those of argv. */
struct request {
    char **operands;
    size_t operand_count;
    struct selection selection;
    struct layout layout;
    const char *output;          /* NULL unless given. */
    const struct format *format; /* NULL unless given. */
    size_t top;
    int64_t duration, last; /* In nanoseconds; 0 unless given. */
    char **command;         /* What follows `--`, for `run`. */
    const char *shaping;    /* The last flag given that selects or arranges samples, or NULL. */
    bool json, help;
};

/* argv[0] is the command's name. Moves the operands to the end of argv. */
bool flags_parse(struct request *request, unsigned groups, int argc, char **argv,
                 struct error *err);

void flags_print(FILE *out, unsigned groups);
