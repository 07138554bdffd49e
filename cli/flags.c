#include "cli/flags.h"

#include "cli/choice.h"
#include "common/units.h"
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_TOP = 15, EVERY_GROUP = -1, FIRST_LONG_CODE = 256 };

static const struct choice unit_rows[] = {
    {"ns", "Time; nanoseconds in a file (default for report)"},
    {"samples", "Time over the view's smallest interval (default for collapsed)"},
    {0},
};
static const enum unit unit_values[] = {UNIT_NS, UNIT_SAMPLES};

static const struct choice split_rows[SPLIT_COUNT + 1] = {
    [SPLIT_JVM] = {"jvm", "[jvm=Main pid=N]"},
    [SPLIT_THREAD] = {"thread", "[name tid=N], then any [virtual name id=N] that it carries"},
    [SPLIT_STATE] = {"state", "[state=parked]"},
    [SPLIT_VM] = {"vm", "[vm=c2]: what the JVM was running"},
};

static const struct choices view_choices = CHOICES("view", views);
static const struct choices state_choices = CHOICES("state", state_filters);
static const struct choices unit_choices = CHOICES("unit", unit_rows);
static const struct choices split_choices = CHOICES("key", split_rows);
static const struct choices format_choices = CHOICES("format", formats);

static bool set_view(struct request *request, const char *value, struct error *err) {
    int index = choice_find(&view_choices, "--view ", value, err);
    if (index >= 0)
        request->selection.view = &views[index];
    return index >= 0;
}

static bool set_state(struct request *request, const char *value, struct error *err) {
    int index = choice_find(&state_choices, "--state ", value, err);
    if (index >= 0)
        request->selection.state = &state_filters[index];
    return index >= 0;
}

static bool set_unit(struct request *request, const char *value, struct error *err) {
    int index = choice_find(&unit_choices, "--unit ", value, err);
    if (index >= 0)
        request->layout.unit = unit_values[index];
    return index >= 0;
}

static bool set_format(struct request *request, const char *value, struct error *err) {
    int index = choice_find(&format_choices, "--format ", value, err);
    if (index >= 0)
        request->format = &formats[index];
    return index >= 0;
}

static void add_split(struct layout *layout, enum split split) {
    if (!layout_has(layout, split))
        layout->splits[layout->split_count++] = split;
}

static bool set_splits(struct request *request, const char *value, struct error *err) {
    const char *const separators = ", ";
    for (value += strspn(value, separators); *value; value += strspn(value, separators)) {
        char key[64];
        size_t size = strcspn(value, separators);
        snprintf(key, sizeof key, "%.*s", (int)size, value);
        int index = choice_find(&split_choices, "--by ", key, err);
        if (index < 0)
            return false;
        add_split(&request->layout, (enum split)index);
        value += size;
    }
    return true;
}

static bool set_threads(struct request *request, const char *value, struct error *err) {
    (void)value;
    return set_splits(request, "thread", err);
}

static bool set_top(struct request *request, const char *value, struct error *err) {
    char *end;
    long top = strtol(value, &end, 10);
    if (*end || top < 1)
        return error_set(err, "--top %s: not a number of rows; use a whole number from 1 up",
                         value);
    request->top = (size_t)top;
    return true;
}

static bool set_output(struct request *request, const char *value, struct error *err) {
    (void)err;
    request->output = value;
    return true;
}

static bool set_jvm(struct request *request, const char *value, struct error *err) {
    (void)err;
    request->selection.jvm = value;
    return true;
}

static bool parse_time(const char *flag, const char *value, int64_t *nanos, struct error *err) {
    const char *cause = units_parse_duration(value, nanos);
    if (!cause && (*nanos == 0 || *nanos > INT64_MAX / 2))
        cause = *nanos ? "too long" : "no time at all";
    return !cause || error_set(err, "%s %s: %s; use a time such as 30s or 5m", flag, value, cause);
}

static bool set_duration(struct request *request, const char *value, struct error *err) {
    return parse_time("--duration", value, &request->duration, err);
}

static bool set_last(struct request *request, const char *value, struct error *err) {
    return parse_time("--last", value, &request->last, err);
}

static bool set_json(struct request *request, const char *value, struct error *err) {
    (void)value, (void)err;
    request->json = true;
    return true;
}

static bool set_help(struct request *request, const char *value, struct error *err) {
    (void)value, (void)err;
    request->help = true;
    return true;
}

static const struct flag {
    const char *name, *help;
    const char *value; /* What --help calls its value; NULL if it takes none. */
    int groups;
    char letter;
    bool (*set)(struct request *request, const char *value, struct error *err);
    const struct choices *choices;
} flags[] = {
    {"--duration", "Stop after this long, as in 30s", "TIME", FLAGS_DURATION, 'd', set_duration,
     NULL},
    {"--last", "Use only the samples of this last stretch, as in 30s", "TIME", FLAGS_LAST, 0,
     set_last, NULL},
    {"--json", "Print JSON", NULL, FLAGS_JSON, 0, set_json, NULL},
    {"--output", "The file to write, or - for standard output", "OUT", FLAGS_OUTPUT, 'o',
     set_output, NULL},
    {"--format", "The format, where OUT's ending does not give it:", "FORMAT", FLAGS_OUTPUT, 0,
     set_format, &format_choices},
    {"--view", "Which samples to use:", "VIEW", FLAGS_VIEW, 0, set_view, &view_choices},
    {"--state", "Keep only those of threads in this state:", "STATE", FLAGS_PROFILE, 0, set_state,
     &state_choices},
    {"--jvm", "Keep only those of JVMs whose main class, jar or pid matches", "GLOB", FLAGS_PROFILE,
     0, set_jvm, NULL},
    {"--unit", "What to measure them in:", "UNIT", FLAGS_PROFILE, 0, set_unit, &unit_choices},
    {"--by", "Split the stacks by these root frames, in the order given:", "KEY,...", FLAGS_PROFILE,
     0, set_splits, &split_choices},
    {"--threads", "Short for --by thread", NULL, FLAGS_PROFILE, 0, set_threads, NULL},
    {"--top", "Rows in each table (default 15)", "N", FLAGS_TEXT, 0, set_top, NULL},
    {"--help", "Print this help", NULL, EVERY_GROUP, 'h', set_help, NULL},
};

enum { FLAG_COUNT = sizeof flags / sizeof *flags };

/* The flags of one command, in the forms that getopt_long and choice_find take. */
struct offer {
    struct flag flags[FLAG_COUNT + 1];
    struct option options[FLAG_COUNT + 1];
    char letters[2 * FLAG_COUNT + 2];
};

static void make_offer(struct offer *offer, unsigned groups) {
    *offer = (struct offer){.letters = ":"};
    char *letter = offer->letters + 1;
    int count = 0;
    for (const struct flag *flag = flags; flag < flags + FLAG_COUNT; flag++) {
        if (!(flag->groups & groups))
            continue;
        offer->flags[count] = *flag;
        offer->options[count] =
            (struct option){flag->name + strlen("--"), flag->value != NULL, NULL,
                            flag->letter ? flag->letter : FIRST_LONG_CODE + count};
        count++;
        if (flag->letter)
            *letter++ = flag->letter;
        if (flag->letter && flag->value)
            *letter++ = ':';
    }
}

static const struct flag *flag_for(const struct offer *offer, int code) {
    for (int i = 0; offer->flags[i].name; i++)
        if (offer->options[i].val == code)
            return &offer->flags[i];
    return NULL;
}

static bool refuse_unknown(const struct offer *offer, const char *word, struct error *err) {
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    int index = choice_find(&(struct choices)CHOICES("flag", offer->flags), "", name, err);
    if (index >= 0)
        error_set(err, "%s: no such flag; did you mean %s?", name, offer->flags[index].name);
    return false;
}

/* getopt_long takes any unique start of a name, which the next new flag could make mean another. */
static const char *abbreviation_of(const struct flag *flag, char **argv) {
    const char *word = argv[optind - 1 - (optarg == argv[optind - 1])];
    return strcspn(word, "=") < strlen(flag->name) ? word : NULL;
}

bool flags_parse(struct request *request, unsigned groups, int argc, char **argv,
                 struct error *err) {
    *request = (struct request){.selection.view = &views[0], .top = DEFAULT_TOP};
    struct offer offer;
    make_offer(&offer, groups);
    optind = 0;
    for (;;) {
        int long_index = -1;
        int code = getopt_long(argc, argv, offer.letters, offer.options, &long_index);
        if (code == -1)
            break;
        const struct flag *flag = flag_for(&offer, code == '?' || code == ':' ? optopt : code);
        if (!flag)
            return refuse_unknown(
                &offer, optopt ? (char[]){'-', (char)optopt, '\0'} : argv[optind - 1], err);
        if (long_index >= 0 && abbreviation_of(flag, argv))
            return refuse_unknown(&offer, abbreviation_of(flag, argv), err);
        if (code == '?')
            return error_set(err, "%s: takes no value; use %s alone", argv[optind - 1], flag->name);
        if (code == ':' || (flag->value && !*optarg))
            return error_set(err, "%s: needs a value; use %s %s", flag->name, flag->name,
                             flag->value);
        if (!flag->set(request, optarg, err))
            return false;
        if (flag->groups == FLAGS_VIEW || flag->groups == FLAGS_PROFILE)
            request->shaping = flag->name;
    }
    request->operands = argv + optind;
    request->operand_count = (size_t)(argc - optind);
    return true;
}

void flags_print(FILE *out, unsigned groups) {
    for (const struct flag *flag = flags; flag < flags + FLAG_COUNT; flag++) {
        if (!(flag->groups & groups))
            continue;
        char form[40], letter[8] = "";
        if (flag->letter)
            snprintf(letter, sizeof letter, "-%c,", flag->letter);
        snprintf(form, sizeof form, "%s %s", flag->name, flag->value ? flag->value : "");
        fprintf(out, "  %-3s %-16s %s\n", letter, form, flag->help);
        if (flag->choices)
            choice_print(out, flag->choices, 25, 10);
    }
}
