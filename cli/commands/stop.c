/* `sampler stop`: ends a recording. */
#include "cli/client/status.h"
#include "cli/commands/commands.h"

static bool stop(struct target *target, void *context, struct error *err) {
    (void)context;
    if (!target_connect(target, false, err) || !target_request(target, "stop", "", err))
        return false;
    status_print_outcome(target, "Stopped sampling");
    return true;
}

enum exit_status stop_command(const struct args *args, struct error *err) {
    return target_run(args->operands[0], stop, NULL, err);
}
