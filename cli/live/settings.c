#include "cli/live/settings.h"

#include "cli/attach/inside.h"
#include "common/units.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool append(struct settings *settings, const char *joint, const char *more,
                   struct error *err) {
    size_t used = strlen(settings->text), room = sizeof settings->text - used;
    return (size_t)snprintf(settings->text + used, room, "%s%s", used ? joint : "", more) < room ||
           error_set(err, "the options are too long; use at most %zu bytes",
                     sizeof settings->text - 1);
}

static bool parse(struct settings *settings, const char *defaults, const struct request *request,
                  size_t first, struct error *err) {
    snprintf(settings->text, sizeof settings->text, "%s", defaults);
    settings->were_typed = request->operand_count > first;
    for (size_t i = first; i < request->operand_count; i++) {
        const char *word = request->operands[i], *end = strchr(settings->text, '\0');
        /* The shell makes three words of `wait = off`. */
        bool goes_on = *word == '=' || (end > settings->text && end[-1] == '=');
        if (!append(settings, goes_on ? "" : ",", word, err))
            return false;
    }
    if (request->duration &&
        !(append(settings, ",", "duration=", err) &&
          append(settings, "", units_format_duration(request->duration).text, err)))
        return false;
    options_init(&settings->options);
    if (options_parse(&settings->options, settings->text, err))
        return true;
    char *advice = strstr(err->text, "; jcmd "); /* On its quoting, which is not ours. */
    if (advice)
        *advice = '\0';
    return false;
}

bool settings_parse(struct settings *settings, const struct request *request, size_t first,
                    struct error *err) {
    return parse(settings, "", request, first, err);
}

bool settings_parse_for_tool(struct settings *settings, const struct request *request, size_t first,
                             struct error *err) {
    static const char *const outputs[] = {"file", "stream", "ring",    "rotate",
                                          "keep", "start",  "control", "slow-file"};
    /* An -agentpath may have given a duration for the recordings that it meant. */
    if (!parse(settings, "wait=50ms,duration=off", request, first, err))
        return false;
    for (size_t i = 0; i < sizeof outputs / sizeof *outputs; i++)
        if (options_has(&settings->options, outputs[i]))
            return error_set(
                err,
                "%s: is for a recording that the JVM writes itself; leave it out%s, or "
                "use sampler start or -agentpath",
                outputs[i], i == 0 ? " and name the output with -o" : "");
    return true;
}

bool settings_add_path(struct settings *settings, const char *option, const char *folder,
                       const char *pattern, struct error *err) {
    /* The quotes are for commas. */
    const char *quote = strchr(folder, '\'') || strchr(pattern, '\'') ? "\"" : "'";
    if (strchr(folder, *quote) || strchr(pattern, *quote))
        return error_set(err, "%s=%s/%s: has both kinds of quotes; use another path", option,
                         folder, pattern);
    bool fits = append(settings, ",", option, err) && append(settings, "=", quote, err);
    for (const char *at = folder; fits && *at; at++)
        fits = append(settings, "", *at == '%' ? "%%" : (char[]){*at, '\0'}, err);
    return fits && append(settings, "/", pattern, err) && append(settings, "", quote, err);
}

static bool anchor(struct settings *settings, const char *option, const char *pattern,
                   const struct process *process, struct error *err) {
    if (!options_has(&settings->options, option) || !*pattern || *pattern == '/')
        return true;
    const char *home = strncmp(pattern, "~/", 2) == 0 ? getenv("HOME") : NULL;
    char folder[PATH_MAX];
    if (!realpath(home ? home : ".", folder))
        return error_set(err, "%s=%s: %s; use an absolute path", option, pattern, strerror(errno));
    if (!inside_sees(process, folder, X_OK))
        return error_set(
            err,
            "%s=%.200s: the JVM cannot see %.200s; give an absolute path as the JVM "
            "sees it, or get the samples on this side with record, or ring=on and dump",
            option, pattern, folder);
    return settings_add_path(settings, option, strcmp(folder, "/") == 0 ? "" : folder,
                             home ? pattern + 2 : pattern, err);
}

bool settings_anchor_paths(struct settings *settings, const struct process *process,
                           struct error *err) {
    return anchor(settings, "file", settings->options.file, process, err) &&
           anchor(settings, "slow-file", settings->options.slow_file, process, err) &&
           anchor(settings, "stream", settings->options.stream, process, err);
}
