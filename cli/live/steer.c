#include "cli/live/steer.h"

#include "cli/live/settings.h"
#include "cli/live/status.h"

static void print_outcome(struct target *target, const char *what) {
    printf("%s %d (%s)\n", what, target->process.pid, target->name.text);
    status_print_summary(target);
    if (*target_value(target, "waiting"))
        fprintf(stderr, "sampler: %s\n", target_value(target, "waiting"));
    target_warn(target);
}

static bool start(struct target *target, void *context, struct error *err) {
    struct settings *settings = context;
    if (!settings_anchor_paths(settings, &target->process, err) ||
        !target_connect(target, true, err) || !target_ask(target, "start", settings->text, err))
        return false;
    print_outcome(target, "Sampling");
    return true;
}

static bool set(struct target *target, void *context, struct error *err) {
    const struct settings *settings = context;
    if (!target_connect(target, false, err) || !target_ask(target, "set", settings->text, err))
        return false;
    print_outcome(target, "Sampling");
    return true;
}

static bool stop(struct target *target, void *context, struct error *err) {
    (void)context;
    if (!target_connect(target, false, err) || !target_ask(target, "stop", "", err))
        return false;
    print_outcome(target, "Stopped sampling");
    return true;
}

enum status steer_start(const struct request *request, struct error *err) {
    struct settings settings;
    return settings_parse(&settings, request, 1, err)
               ? target_run(request->operands[0], start, &settings, err)
               : STATUS_BAD_USAGE;
}

enum status steer_set(const struct request *request, struct error *err) {
    struct settings settings;
    return settings_parse(&settings, request, 1, err) &&
                   options_change(&settings.options, settings.text, err)
               ? target_run(request->operands[0], set, &settings, err)
               : STATUS_BAD_USAGE;
}

enum status steer_stop(const struct request *request, struct error *err) {
    return target_run(request->operands[0], stop, NULL, err);
}
