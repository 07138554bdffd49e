#include "cli/args/aliases.h"

#include "common/ascii.h"
#include "common/option_aliases.h"
#include "common/option_equivalents.h"
#include <stdlib.h>

/* async-profiler's default for -d. */
#define USUAL_DURATION MINUTE

static bool is_one_of(const char *word, const char *const *words) {
    while (*words && strcmp(*words, word) != 0)
        words++;
    return *words != NULL;
}

int aliases_find_command(int argc, char **argv) {
    static const char *const actions[] = {"start", "stop", "dump", "status", NULL};
    static const char *const own[] = {"-h", "--help", "--version", "--man", "--completion", NULL};
    bool is_pid = *argv[0] && !argv[0][strspn(argv[0], ASCII_DIGITS)];
    if (!is_pid && (*argv[0] != '-' || argc == 1 || is_one_of(argv[0], own)))
        return -1;
    for (int i = 1; i < argc; i++)
        if (is_one_of(argv[i], actions))
            return i;
    return argc;
}

/* Without --format, an OUT that has no ending would be refused anyway. */
static bool check_output(const struct convert_options *options, struct error *err) {
    static const char *const theirs[] = {"collapsed", "flamegraph", "tree", "flat",
                                         "traces",    "jfr",        "otlp", NULL};
    char name[16];
    const char *output = options->output && !options->format ? options->output : "";
    snprintf(name, sizeof name, "%.*s", (int)strcspn(output, "=,"), output);
    if (!is_one_of(name, theirs) || !option_equivalents_explain(name, NULL, err))
        return true;
    return error_set(err, "-o %.100s: names a file here, not a format; %s", output,
                     strchr(err->text, ';') + 2);
}

static bool set_output(struct args *args, struct error *err) {
    const char *file = args->aliases.file;
    if (args->convert.output)
        return error_set(err, "-f %.200s: -o names the output too; leave one of them out", file);
    if (strstr(file, "%p") || strstr(file, "%t") || strstr(file, "%n") || strstr(file, "%{"))
        return error_set(err, "-f %.200s: only start fills in a %%; give the name itself", file);
    args->convert.output = file;
    return true;
}

static bool add_option(struct alias_storage *storage, const char *name, const char *quote,
                       const char *value, struct error *err) {
    size_t used = strlen(storage->options), room = sizeof storage->options - used;
    return !value ||
           (size_t)snprintf(storage->options + used, room, "%s%s=%s%s%s", used ? "," : "", name,
                            quote, value, quote) < room ||
           error_set(err, "%s=%.60s...: too long; use at most %d bytes", name, value, PATH_MAX - 1);
}

/* Returns the value of the first `event=` in the options, up to the end of its word; or NULL. */
static const char *find_event(const struct args *args) {
    for (size_t i = 0; i < args->operand_count; i++)
        for (const char *at = args->operands[i]; at; at = strchr(at, ',')) {
            const char *value = ascii_after(at += *at == ',', "event=");
            if (value)
                return value;
        }
    return NULL;
}

/* A .jfr would lose the other events if it had a view. */
static void choose_view(struct convert_options *options, const char *event) {
    const char *ending = options->output ? strrchr(options->output, '.') : NULL;
    if (options->has_view ||
        (options->format ? options->format->traits & IS_JFR : ending && ascii_same(ending, ".jfr")))
        return;
    for (const struct view *view = views; view->name; view++) {
        if (ascii_after(event, view->name) == strchrnul(event, ',')) {
            options->selection.view = view;
            options->has_view = true;
        }
    }
}

static bool append_operand(struct args *args, struct alias_storage *storage, struct error *err) {
    storage->operands = calloc(args->operand_count + 1, sizeof *storage->operands);
    if (!storage->operands)
        return error_out_of_memory(err);
    memcpy(storage->operands, args->operands, args->operand_count * sizeof *args->operands);
    args->operands = storage->operands;
    args->operands[args->operand_count++] = storage->options;
    return true;
}

bool aliases_apply(const struct command *command, struct args *args, struct alias_storage *storage,
                   struct error *err) {
    const char *file = args->aliases.file, *interval = args->aliases.interval;
    bool has_output = command->flag_groups & FLAGS_OUTPUT;
    struct units_text time;
    if (!check_output(&args->convert, err) || (file && has_output && !set_output(args, err)))
        return false;
    for (size_t i = 0; i < args->aliases.events.count; i++)
        if (!add_option(storage, "event", "", args->aliases.events.all[i], err))
            return false;
    if (!add_option(storage, "interval", "", interval ? option_aliases_time(interval, &time) : NULL,
                    err) ||
        !add_option(storage, "file", file && strchr(file, '"') ? "'" : "\"",
                    has_output ? NULL : file, err) ||
        (*storage->options && !append_operand(args, storage, err)))
        return false;
    if (command->flag_groups & FLAGS_EVENTS && find_event(args))
        choose_view(&args->convert, find_event(args));
    if (args->aliases.lacks_command && !args->duration)
        args->duration = USUAL_DURATION;
    return true;
}
