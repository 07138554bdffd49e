/* The tool's flags: one table drives parsing and --help. */
#pragma once
#include "cli/report/format.h"

/* A command takes the flags of some of these groups. */
enum {
    FLAGS_PROFILE = 1 << 0, /* Which samples, and how they are split and measured. */
    FLAGS_OUTPUT = 1 << 1,
    FLAGS_TEXT = 1 << 2,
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
    bool help;
};

/* argv[0] is the command's name. Moves the operands to the end of argv. */
bool flags_parse(struct request *request, unsigned groups, int argc, char **argv,
                 struct error *err);

void flags_print(FILE *out, unsigned groups);
