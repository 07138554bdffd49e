/* `sampler status`: prints a recording's settings and health. */
#include "cli/client/status.h"
#include "cli/commands/commands.h"

static bool status(struct target *target, void *wants_json, struct error *err) {
    if (!target_connect(target, false, err) ||
        (target->socket >= 0 && !target_request(target, "status", "", err)))
        return false;
    if (*(bool *)wants_json)
        return status_print_json(target, err);
    status_print_text(target);
    return true;
}

enum exit_status status_command(const struct args *args, struct error *err) {
    return target_run(args->operands[0], status, &(bool){args->json}, err);
}
