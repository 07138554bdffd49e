#include "cli/client/agent_options.h"

#include "cli/attach/process_fs.h"
#include "common/option_aliases.h"
#include "common/units.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool append(struct agent_options *options, const char *joint, const char *more,
                   struct error *err) {
    size_t used = strlen(options->text), room = sizeof options->text - used;
    return (size_t)snprintf(options->text + used, room, "%s%s", used ? joint : "", more) < room ||
           error_set(err, "the options are too long; use at most %zu bytes",
                     sizeof options->text - 1);
}

static bool parse(struct agent_options *options, const char *defaults, char *const *words,
                  size_t count, int64_t duration, struct error *err) {
    snprintf(options->text, sizeof options->text, "%s", defaults);
    options->were_typed = count > 0;
    options->needed[0] = '\0';
    options->optional = NULL;
    for (size_t i = 0; i < count; i++) {
        const char *word = words[i], *end = strchr(options->text, '\0');
        /* The shell makes three words of `wait = off`. */
        bool goes_on = *word == '=' || (end > options->text && end[-1] == '=');
        if (!append(options, goes_on ? "" : ",", word, err))
            return false;
    }
    if (duration && !(append(options, ",", "duration=", err) &&
                      append(options, "", units_format_duration(duration).text, err)))
        return false;
    options_init(&options->parsed);
    if (options_parse(&options->parsed, options->text, err))
        return true;
    char *advice = strstr(err->text, "; jcmd "); /* Advice on jcmd's quoting does not apply here. */
    if (advice)
        *advice = '\0';
    return false;
}

bool agent_options_parse(struct agent_options *options, char *const *words, size_t count,
                         int64_t duration, struct error *err) {
    return parse(options, "", words, count, duration, err);
}

bool agent_options_parse_for_client(struct agent_options *options, char *const *words, size_t count,
                                    int64_t duration, struct error *err) {
    static const char *const outputs[] = {"file", "stream", "ring",    "rotate",
                                          "keep", "start",  "control", "slow-file"};
    char defaults[64];
    if (!parse(options, "", words, count, duration, err))
        return false;
    /* event=alloc alone would leave time unsampled, and event=wall has its own `wait`. duration=off
     * overrides a duration from the JVM's -agentpath, which was not meant for us. */
    bool lacks_time = option_aliases_begin(options->text).has_event && !options->parsed.interval;
    snprintf(defaults, sizeof defaults, "%s%sduration=off", lacks_time ? "event=cpu," : "",
             options_has(&options->parsed, "wait") ? "" : "wait=50ms,");
    if (!parse(options, defaults, words, count, duration, err))
        return false;
    for (size_t i = 0; i < sizeof outputs / sizeof *outputs; i++)
        if (options_has(&options->parsed, outputs[i]))
            return error_set(
                err,
                "%s: is for a recording that the JVM writes itself; leave it out%s, or "
                "use sampler start or -agentpath",
                outputs[i], i == 0 ? " and name the output with -o" : "");
    return true;
}

void agent_options_add_view(struct agent_options *options, const struct view *view) {
    /* Without a collection, the live view would be empty. */
    snprintf(options->needed, sizeof options->needed, "%s%s", view->option ? view->option : "",
             view == &views[VIEW_LIVE] ? ",live-gc" : "");
    options->optional = CONTROL_OPTIONAL;
    struct options needed;
    options_init(&needed);
    if (options->were_typed && options_parse(&needed, options->needed, &(struct error){0}) &&
        !(needed.given & ~options->parsed.given))
        options->needed[0] = '\0';
}

bool agent_options_add_path(struct agent_options *options, const char *option, const char *folder,
                            const char *pattern, struct error *err) {
    /* The value is quoted because a path may contain commas. */
    const char *quote = strchr(folder, '\'') || strchr(pattern, '\'') ? "\"" : "'";
    if (strchr(folder, *quote) || strchr(pattern, *quote))
        return error_set(err, "%s=%s/%s: has both kinds of quotes; use another path", option,
                         folder, pattern);
    bool fits = append(options, ",", option, err) && append(options, "=", quote, err);
    for (const char *at = folder; fits && *at; at++)
        fits = append(options, "", *at == '%' ? "%%" : (char[]){*at, '\0'}, err);
    return fits && append(options, "/", pattern, err) && append(options, "", quote, err);
}

static bool resolve_path(struct agent_options *options, const char *option, const char *pattern,
                         const struct process *process, struct error *err) {
    if (!options_has(&options->parsed, option) || !*pattern || *pattern == '/')
        return true;
    const char *home = strncmp(pattern, "~/", 2) == 0 ? getenv("HOME") : NULL;
    char folder[PATH_MAX];
    if (!realpath(home ? home : ".", folder))
        return error_set(err, "%s=%s: %s; use an absolute path", option, pattern, strerror(errno));
    if (!process_fs_sees(process, folder, X_OK))
        return error_set(
            err,
            "%s=%.200s: the JVM cannot see %.200s; give an absolute path as the JVM "
            "sees it, or get the samples on this side with record, or ring=on and dump",
            option, pattern, folder);
    return agent_options_add_path(options, option, strcmp(folder, "/") == 0 ? "" : folder,
                                  home ? pattern + 2 : pattern, err);
}

bool agent_options_resolve_paths(struct agent_options *options, const struct process *process,
                                 struct error *err) {
    return resolve_path(options, "file", options->parsed.file, process, err) &&
           resolve_path(options, "slow-file", options->parsed.slow_file, process, err) &&
           resolve_path(options, "stream", options->parsed.stream, process, err);
}
