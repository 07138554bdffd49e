/* `sampler set`: changes a recording's options while it runs. */
#include "cli/client/agent_options.h"
#include "cli/client/status.h"
#include "cli/commands/commands.h"

static bool set(struct target *target, void *context, struct error *err) {
    const struct agent_options *options = context;
    if (!target_connect(target, false, err) || !target_request(target, "set", options->text, err))
        return false;
    status_print_outcome(target, "Sampling");
    return true;
}

enum exit_status set_command(const struct args *args, struct error *err) {
    struct agent_options options;
    return agent_options_parse(&options, args->operands + 1, args->operand_count - 1,
                               args->duration, err) &&
                   options_change(&options.parsed, options.text, err)
               ? target_run(args->operands[0], set, &options, err)
               : STATUS_BAD_USAGE;
}
