/* The tool's flags: one table drives parsing, --help, the man page and completion. */
#pragma once
#include "cli/base/choice.h"
#include "cli/formats/convert_options.h"
#include "cli/push/settings.h"

/* A command takes the flags of some of these groups. */
enum {
    FLAGS_FILTER = 1 << 0, /* Choose among the view's samples. */
    FLAGS_OUTPUT = 1 << 1,
    FLAGS_TEXT = 1 << 2,
    FLAGS_VIEW = 1 << 3,
    FLAGS_DURATION = 1 << 4,
    FLAGS_LAST = 1 << 5,
    FLAGS_JSON = 1 << 6,
    FLAGS_ARRANGE = 1 << 7, /* Set how samples are grouped, named and measured. */
    FLAGS_DIFF = 1 << 8,
    FLAGS_COUNTERS = 1 << 9,
    FLAGS_PUSH = 1 << 10,
    FLAGS_SITES = 1 << 11,
    FLAGS_HEALTH = 1 << 12,
    FLAGS_CACHE = 1 << 13,
    FLAGS_EVENTS = 1 << 14, /* async-profiler's -e and -i. */
    FLAGS_FILE = 1 << 15,   /* Its -f. */
    FLAGS_EVERY_GROUP = -1,
};

/* A parsed command line. Its strings point into argv. */
struct args {
    char **operands;
    size_t operand_count;
    char **command; /* What follows `--`, for `run`. */
    struct convert_options convert;
    struct push_settings push;
    int64_t duration, last, every; /* In nanoseconds; 0 unless given. */
    enum normalize normalize;
    struct {
        struct globs events;
        const char *interval, *file;
        bool lacks_command;
    } aliases; /* For aliases_apply. */
    bool no_cache;
    double fail_above; /* In percentage points; negative unless given. */
    bool json, help;
};

struct flag {
    const char *name, *help;
    const char *value; /* What --help calls its value; NULL if it takes none. */
    int groups;
    char letter;
    bool (*set)(struct args *args, const char *value, struct error *err);
    const struct choices *choices;
    size_t field; /* Without `set`: the offset in struct args of its text, or of its bool. */
};

/* Iterates over the flags in these groups. Pass NULL for the first; returns NULL after the last. */
const struct flag *flags_next(const struct flag *flag, unsigned groups);

/* argv[0] is the command's name. Moves the operands to the end of argv. */
bool flags_parse(struct args *args, unsigned groups, int argc, char **argv, struct error *err);

void flags_print(FILE *out, unsigned groups);
