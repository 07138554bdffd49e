#include "cli/args/flags.h"

#include "common/ascii.h"
#include "common/option_equivalents.h"
#include "common/units.h"
#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { DEFAULT_TOP = 15, FIRST_LONG_CODE = 256 };

static const struct choice unit_rows[] = {
    {"ns", "Time; nanoseconds in a file (default, but for collapsed)"},
    {"bytes", "For the views of memory (their default)"},
    {"samples", "Time over the view's smallest interval, or a foreign file's own count"},
    {0},
};
static const enum unit unit_values[] = {UNIT_NS, UNIT_BYTES, UNIT_SAMPLES};

static const struct choice normalize_rows[] = {
    [NORMALIZE_SHARE] = {"share", "To the same total (default)"},
    [NORMALIZE_DURATION] = {"duration", "To the same recorded time"},
    [NORMALIZE_NONE] = {"none", "Not at all: both did the same work"},
    {0},
};

static const struct choice split_rows[SPLIT_COUNT + 1] = {
    [SPLIT_JVM] = {"jvm", "[jvm=Main pid=N]"},
    [SPLIT_THREAD] = {"thread", "[name tid=N], then any [virtual name id=N] that it carries"},
    [SPLIT_TAG] = {"tag", "[tag=checkout], or [no tag]"},
    [SPLIT_STATE] = {"state", "[state=parked]"},
    [SPLIT_VM] = {"vm", "[vm=c2]: what the JVM was running"},
    [SPLIT_AGE] = {"age", "[age=1m to 10m], in the live view"},
    [SPLIT_SYSCALL] = {"syscall", "[syscall=read pipe], of a thread blocked in native code"},
    [SPLIT_TARGET] = {"target",
                      "[target=10.0.0.5:5432]: its peer or file, with the option targets"},
    [SPLIT_LOCK] = {"lock", "[lock=com.shop.Cache #3], in the lock and blame views"},
};

static const struct choices view_choices = CHOICES("view", views);
static const struct choices state_choices = CHOICES("state", state_filters);
static const struct choices unit_choices = CHOICES("unit", unit_rows);
static const struct choices split_choices = CHOICES("key", split_rows);
static const struct choices format_choices = CHOICES("format", formats);
static const struct choices diff_format_choices = CHOICES("format", diff_formats);
static const struct choices normalize_choices = CHOICES("normalization", normalize_rows);

static bool set_view(struct args *args, const char *value, struct error *err) {
    int index = choice_find(&view_choices, "--view ", value, err);
    if (index >= 0)
        args->convert.selection.view = &views[index];
    args->convert.has_view = true;
    return index >= 0;
}

static bool set_state(struct args *args, const char *value, struct error *err) {
    int index = choice_find(&state_choices, "--state ", value, err);
    if (index >= 0)
        args->convert.selection.state = &state_filters[index];
    return index >= 0;
}

static bool set_unit(struct args *args, const char *value, struct error *err) {
    int index = choice_find(&unit_choices, "--unit ", value, err);
    if (index >= 0)
        args->convert.layout.unit = unit_values[index];
    return index >= 0;
}

static bool set_format(struct args *args, const char *value, struct error *err) {
    int index = choice_find(&format_choices, "--format ", value, err);
    if (index >= 0)
        args->convert.format = &formats[index];
    return index >= 0;
}

static bool set_diff_format(struct args *args, const char *value, struct error *err) {
    int index = choice_find(&diff_format_choices, "--format ", value, err);
    if (index >= 0)
        args->convert.format = &diff_formats[index];
    return index >= 0;
}

static bool set_normalize(struct args *args, const char *value, struct error *err) {
    int index = choice_find(&normalize_choices, "--normalize ", value, err);
    args->normalize = (enum normalize)index;
    return index >= 0;
}

/* A value under 1 needs its % sign, since a bare 0.05 could also mean 5%. */
static bool set_fail_above(struct args *args, const char *value, struct error *err) {
    char *end, sign = 0, extra;
    double points = strtod(value, &end);
    int words = sscanf(end, " %c %c", &sign, &extra);
    if (end == value || words == 2 || (sign && sign != '%') || !(points >= 0 && points < 1e6))
        return error_set(
            err, "--fail-above %s: not a number of points; use one such as 5%% or 2.5%%", value);
    args->fail_above = points;
    return sign || points == 0 || points >= 1 ||
           error_set(err, "--fail-above %s: is ambiguous without a unit; use %g%% or %g%%", value,
                     points, 100 * points);
}

static bool add_glob(struct globs *globs, const char *value, struct error *err) {
    if (globs->count == GLOBS_LIMIT)
        return error_set(err, "%s: is over the limit of %d globs for one flag; use wider ones",
                         value, GLOBS_LIMIT);
    globs->all[globs->count++] = value;
    return true;
}

static bool set_thread(struct args *args, const char *value, struct error *err) {
    return add_glob(&args->convert.selection.threads, value, err);
}

static bool set_tag(struct args *args, const char *value, struct error *err) {
    return add_glob(&args->convert.selection.tags, value, err);
}

static bool set_target(struct args *args, const char *value, struct error *err) {
    return add_glob(&args->convert.selection.targets, value, err);
}

/* Takes hex digits, also with 0x before them, as a UUID, or as a whole traceparent header. */
static bool set_trace(struct args *args, const char *value, struct error *err) {
    char digits[2 * TRACE_DIGITS] = "";
    const char *at = value + strspn(value, ASCII_SPACES);
    if (ascii_after(at, "0x") || (ascii_after(at, "00-") && strcspn(at + 3, "-") == TRACE_DIGITS))
        at += at[2] == '-' ? 3 : 2;
    size_t count = 0;
    for (; count < TRACE_DIGITS && (isxdigit((unsigned char)*at) || *at == '-'); at++)
        if (*at != '-')
            digits[count++] = (char)ascii_lower(*at);
    if (strchr(value, '.'))
        return error_set(err,
                         "--trace %.200s: takes a trace id here, not a method; time a method's "
                         "calls with the option latency=%.*s",
                         value, (int)strcspn(value, ":"), value);
    if (count == 0 || (*at != '-' && at[strspn(at, ASCII_SPACES)]))
        return error_set(err, "--trace %s: is no trace id; use up to %d hexadecimal digits", value,
                         TRACE_DIGITS);
    memset(args->convert.selection.trace, '0', TRACE_DIGITS);
    memcpy(args->convert.selection.trace + TRACE_DIGITS - count, digits, count);
    return true;
}

static bool set_by_thread(struct args *args, const char *value, struct error *err) {
    args->convert.layout = (struct layout){.splits = {SPLIT_THREAD}, .split_count = 1};
    return ascii_same(value, "thread") ||
           error_set(err, "--by %s: counters have only threads; use --by thread", value);
}

static bool set_include(struct args *args, const char *value, struct error *err) {
    return add_glob(&args->convert.selection.includes, value, err);
}

static bool set_exclude(struct args *args, const char *value, struct error *err) {
    return add_glob(&args->convert.selection.excludes, value, err);
}

static bool set_application(struct args *args, const char *value, struct error *err) {
    return add_glob(&args->convert.application, value, err);
}

static bool set_from(struct args *args, const char *value, struct error *err) {
    return time_arg_parse(&args->convert.from, "--from", value, err);
}

static bool set_to(struct args *args, const char *value, struct error *err) {
    return time_arg_parse(&args->convert.to, "--to", value, err);
}

static bool set_debug_folder(struct args *args, const char *value, struct error *err) {
    struct stat status;
    args->convert.debug_folder = value;
    args->convert.detail.lines = true;
    return (stat(value, &status) == 0 && S_ISDIR(status.st_mode)) ||
           error_set(err, "--debug-dir %s: is no folder; name the one that holds the debug files",
                     value);
}

static void add_split(struct layout *layout, enum split split) {
    if (!layout_has(layout, split))
        layout->splits[layout->split_count++] = split;
}

static bool set_splits(struct args *args, const char *value, struct error *err) {
    const char *const separators = ", ";
    for (value += strspn(value, separators); *value; value += strspn(value, separators)) {
        char key[64];
        size_t size = strcspn(value, separators);
        snprintf(key, sizeof key, "%.*s", (int)size, value);
        int index = choice_find(&split_choices, "--by ", key, err);
        if (index < 0)
            return false;
        add_split(&args->convert.layout, (enum split)index);
        value += size;
    }
    return true;
}

static bool set_threads(struct args *args, const char *value, struct error *err) {
    (void)value;
    return set_splits(args, "thread", err);
}

static bool set_top(struct args *args, const char *value, struct error *err) {
    char *end;
    long top = strtol(value, &end, 10);
    if (*end || top < 1)
        return error_set(err, "--top %s: not a number of rows; use a whole number from 1 up",
                         value);
    args->convert.top = (size_t)top;
    return true;
}

static bool parse_time(const char *flag, const char *value, int64_t *nanos, struct error *err) {
    const char *cause = units_parse_duration(value, nanos);
    if (!cause && (*nanos == 0 || *nanos > INT64_MAX / 2))
        cause = *nanos ? "too long" : "must be more than 0";
    return !cause || error_set(err, "%s %s: %s; use a time such as 30s or 5m", flag, value, cause);
}

static bool set_duration(struct args *args, const char *value, struct error *err) {
    char seconds[32];
    bool is_bare = !value[strspn(value, ASCII_DIGITS)] &&
                   (size_t)snprintf(seconds, sizeof seconds, "%ss", value) < sizeof seconds;
    return parse_time("--duration", is_bare ? seconds : value, &args->duration, err);
}

static bool set_event(struct args *args, const char *value, struct error *err) {
    return add_glob(&args->aliases.events, value, err);
}

static bool set_every(struct args *args, const char *value, struct error *err) {
    return parse_time("--every", value, &args->every, err);
}

static bool set_push_every(struct args *args, const char *value, struct error *err) {
    return parse_time("--every", value, &args->push.every, err);
}

static bool set_slower_than(struct args *args, const char *value, struct error *err) {
    int64_t nanos = 0;
    bool is_time = parse_time("--slower-than", value, &nanos, err);
    args->convert.selection.slower_than = (uint64_t)nanos;
    return is_time;
}

static bool set_last(struct args *args, const char *value, struct error *err) {
    return parse_time("--last", value, &args->last, err);
}

static bool set_label(struct args *args, const char *value, struct error *err) {
    struct push_settings *push = &args->push;
    if (push->label_count == sizeof push->labels / sizeof *push->labels)
        return error_set(err, "--label %s: is more than Pyroscope takes; use fewer labels", value);
    push->labels[push->label_count++] = value;
    return true;
}

static bool set_backlog(struct args *args, const char *value, struct error *err) {
    const char *cause = units_parse_size(value, &args->push.backlog);
    if (!cause && args->push.backlog == 0)
        cause = "must be more than 0";
    return !cause || error_set(err, "--backlog %s: %s; use a size such as 16mb", value, cause);
}

#define FIELD(name) .field = offsetof(struct args, name)

static const struct flag flags[] = {
    {"--url", "The Pyroscope server, as in http://localhost:4040", "URL", FLAGS_PUSH,
     FIELD(push.url)},
    {"--name", "The application's name there", "APP", FLAGS_PUSH, FIELD(push.name)},
    {"--label", "Add this label to every profile; can be given again", "KEY=VALUE", FLAGS_PUSH,
     .set = set_label},
    {"--every", "The time that each profile covers (default 10s)", "TIME", FLAGS_PUSH,
     .set = set_push_every},
    {"--tenant", "The tenant, for a server that has several", "ID", FLAGS_PUSH, FIELD(push.tenant)},
    {"--ca-file", "Trust the certificates in this file, instead of the system's", "FILE",
     FLAGS_PUSH, FIELD(push.ca_file)},
    {"--backlog", "The most to queue while the server is unreachable (default 16mb)", "SIZE",
     FLAGS_PUSH, .set = set_backlog},
    {"--redate", "Move a file's times so that it ends now", NULL, FLAGS_PUSH, FIELD(push.redate)},
    {"--duration", "Stop after this long, as in 30s; a bare number is seconds", "TIME",
     FLAGS_DURATION, 'd', .set = set_duration},
    {"--event", "As in async-profiler: record cpu, wall, alloc or lock, and show the first",
     "EVENT,...", FLAGS_EVENTS, 'e', .set = set_event},
    {"--interval", "As in async-profiler: the option interval; a bare number is nanoseconds",
     "TIME", FLAGS_EVENTS, 'i', FIELD(aliases.interval)},
    {"--file", "As in async-profiler: the file to write", "OUT", FLAGS_FILE, 'f',
     FIELD(aliases.file)},
    {"--last", "Use only the samples of this much of the recent past, as in 30s", "TIME",
     FLAGS_LAST, .set = set_last},
    {"--every", "Print them again after each such time, until Ctrl-C", "TIME", FLAGS_COUNTERS,
     .set = set_every},
    {"--by", "Print what each thread has added to the application's counters", "thread",
     FLAGS_COUNTERS, .set = set_by_thread},
    {"--json", "Print JSON", NULL, FLAGS_JSON, FIELD(json)},
    {"--output", "The file to write, or - for standard output", "OUT", FLAGS_OUTPUT | FLAGS_DIFF,
     'o', FIELD(convert.output)},
    {"--format", "The format, where OUT's ending does not give it:", "FORMAT", FLAGS_OUTPUT,
     .set = set_format, &format_choices},
    {"--format", "The format, where OUT's ending does not give it:", "FORMAT", FLAGS_DIFF,
     .set = set_diff_format, &diff_format_choices},
    {"--portable", "In a .jfr: samples of equal weight, for viewers that count events", NULL,
     FLAGS_OUTPUT, FIELD(convert.portable)},
    {"--no-cache", "Keep no copy of the recording in ~/.cache/sampler", NULL, FLAGS_CACHE,
     FIELD(no_cache)},
    {"--normalize", "How BEFORE is scaled to AFTER:", "WAY", FLAGS_DIFF, .set = set_normalize,
     &normalize_choices},
    {"--fail-above", "Exit with 3 if a method's total grew by this much beyond sampling error",
     "N%", FLAGS_DIFF, .set = set_fail_above},
    {"--view", "Which samples to use:", "VIEW", FLAGS_VIEW, .set = set_view, &view_choices},
    {"--state", "Keep only those of threads in this state:", "STATE", FLAGS_FILTER,
     .set = set_state, &state_choices},
    {"--jvm", "Keep only those of JVMs whose main class, jar or pid matches", "GLOB", FLAGS_FILTER,
     FIELD(convert.selection.jvm)},
    {"--thread", "Keep only those of threads whose name or id matches", "GLOB", FLAGS_FILTER,
     .set = set_thread},
    {"--tag", "Keep only those with a tag that matches", "GLOB", FLAGS_FILTER, .set = set_tag},
    {"--target", "Keep only those blocked on a peer or file that matches", "GLOB", FLAGS_FILTER,
     .set = set_target},
    {"--trace", "Keep only those of this trace", "HEX", FLAGS_FILTER, .set = set_trace},
    {"--slower-than", "Keep only those inside slow scopes that last this long", "TIME",
     FLAGS_FILTER, .set = set_slower_than},
    {"--include", "Keep only stacks with a frame that matches", "GLOB", FLAGS_FILTER,
     .set = set_include},
    {"--exclude", "Leave out stacks with a frame that matches", "GLOB", FLAGS_FILTER,
     .set = set_exclude},
    {"--from", "Start at an ISO 8601 time, 14:03:20, +30s from the start or -30s from the end",
     "WHEN", FLAGS_FILTER, .set = set_from},
    {"--to", "End there", "WHEN", FLAGS_FILTER, .set = set_to},
    {"--unit", "What to measure them in:", "UNIT", FLAGS_ARRANGE, .set = set_unit, &unit_choices},
    {"--by", "Split the stacks by these root frames, in the order given:", "KEY,...", FLAGS_ARRANGE,
     .set = set_splits, &split_choices},
    {"--threads", "Short for --by thread", NULL, FLAGS_ARRANGE, 't', .set = set_threads},
    {"--lines", "Tell lines apart; native ones come from debug files", NULL, FLAGS_ARRANGE,
     FIELD(convert.detail.lines)},
    {"--debug-dir", "Look for debug files in this folder too; implies --lines", "DIR",
     FLAGS_ARRANGE, .set = set_debug_folder},
    {"--signatures", "Tell overloaded methods apart", NULL, FLAGS_ARRANGE,
     FIELD(convert.detail.signatures)},
    {"--reverse", "Start from each leaf, and go to its callers", NULL, FLAGS_ARRANGE,
     FIELD(convert.layout.is_reversed)},
    {"--top", "Rows in each table (default 15)", "N", FLAGS_TEXT, .set = set_top},
    {"--app", "The application's own packages or classes, as in 'com.acme.*'", "GLOB", FLAGS_SITES,
     .set = set_application},
    {"--idle", "Rank the threads that wait for work too", NULL, FLAGS_SITES,
     FIELD(convert.shows_idle)},
    {"--health", "Print all of the agent's counts about itself", NULL, FLAGS_HEALTH,
     FIELD(convert.shows_health)},
    {"--help", "Print this help", NULL, FLAGS_EVERY_GROUP, 'h', FIELD(help)},
};

enum { FLAG_COUNT = sizeof flags / sizeof *flags };

/* The flags of one command, in the forms that getopt_long and choice_find take. */
struct command_flags {
    struct flag flags[FLAG_COUNT + 1];
    struct option options[FLAG_COUNT + 1];
    char letters[2 * FLAG_COUNT + 2];
};

static void collect_flags(struct command_flags *accepted, unsigned groups) {
    *accepted = (struct command_flags){.letters = ":"};
    char *letter = accepted->letters + 1;
    int count = 0;
    for (const struct flag *flag = NULL; (flag = flags_next(flag, groups));) {
        accepted->flags[count] = *flag;
        accepted->options[count] =
            (struct option){flag->name + strlen("--"), flag->value != NULL, NULL,
                            flag->letter ? flag->letter : FIRST_LONG_CODE + count};
        count++;
        if (flag->letter)
            *letter++ = flag->letter;
        if (flag->letter && flag->value)
            *letter++ = ':';
    }
}

static const struct flag *flag_for(const struct command_flags *accepted, int code) {
    for (int i = 0; accepted->flags[i].name; i++)
        if (accepted->options[i].val == code)
            return &accepted->flags[i];
    return NULL;
}

static bool refuse_unknown(const struct command_flags *accepted, const char *word,
                           struct error *err) {
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    if (option_equivalents_explain(name, NULL, err))
        return false;
    int index = choice_find(&(struct choices)CHOICES("flag", accepted->flags), "", name, err);
    if (index >= 0)
        error_set(err, "%s: no such flag; did you mean %s?", name, accepted->flags[index].name);
    return false;
}

/* Returns the word that was typed if it only abbreviates the flag. getopt_long accepts that, but we
 * refuse it: a flag added later could change its meaning. */
static const char *abbreviation_of(const struct flag *flag, char **argv) {
    const char *word = argv[optind - 1 - (optarg == argv[optind - 1])];
    return strcspn(word, "=") < strlen(flag->name) ? word : NULL;
}

static bool apply(struct args *args, const struct flag *flag, const char *value,
                  struct error *err) {
    if (flag->groups == FLAGS_ARRANGE)
        args->convert.last_arranging_flag = flag->name;
    if (flag->groups == FLAGS_VIEW || flag->groups == FLAGS_FILTER || flag->groups == FLAGS_ARRANGE)
        args->convert.last_selecting_flag = flag->name;
    if (flag->set)
        return flag->set(args, value, err);
    if (flag->value)
        memcpy((char *)args + flag->field, &value, sizeof value);
    else
        *((bool *)args + flag->field) = true;
    return true;
}

bool flags_parse(struct args *args, unsigned groups, int argc, char **argv, struct error *err) {
    *args = (struct args){.convert = {.selection.view = &views[0], .top = DEFAULT_TOP},
                          .fail_above = -1};
    struct command_flags accepted;
    collect_flags(&accepted, groups);
    optind = 0;
    for (;;) {
        int long_index = -1;
        int code = getopt_long(argc, argv, accepted.letters, accepted.options, &long_index);
        if (code == -1)
            break;
        const struct flag *flag = flag_for(&accepted, code == '?' || code == ':' ? optopt : code);
        if (!flag)
            return refuse_unknown(
                &accepted, optopt ? (char[]){'-', (char)optopt, '\0'} : argv[optind - 1], err);
        if (long_index >= 0 && abbreviation_of(flag, argv))
            return refuse_unknown(&accepted, abbreviation_of(flag, argv), err);
        if (code == '?')
            return error_set(err, "%s: takes no value; use %s alone", argv[optind - 1], flag->name);
        if (code == ':' || (flag->value && !*optarg))
            return error_set(err, "%s: needs a value; use %s %s", flag->name, flag->name,
                             flag->value);
        if (!apply(args, flag, optarg, err))
            return false;
    }
    args->operands = argv + optind;
    args->operand_count = (size_t)(argc - optind);
    return true;
}

const struct flag *flags_next(const struct flag *flag, unsigned groups) {
    for (flag = flag ? flag + 1 : flags; flag < flags + FLAG_COUNT; flag++)
        if (flag->groups == FLAGS_EVERY_GROUP || flag->groups & groups)
            return flag;
    return NULL;
}

void flags_print(FILE *out, unsigned groups) {
    for (const struct flag *flag = NULL; (flag = flags_next(flag, groups));) {
        char form[40], letter[8] = "";
        if (flag->letter)
            snprintf(letter, sizeof letter, "-%c,", flag->letter);
        snprintf(form, sizeof form, "%s %s", flag->name, flag->value ? flag->value : "");
        fprintf(out, "  %-3s %-18s %s\n", letter, form, flag->help);
        if (flag->choices)
            choice_print(out, flag->choices, 27, 10);
    }
}
