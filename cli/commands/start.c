/* `sampler start`: starts a recording that the JVM itself writes or keeps. */
#include "cli/client/agent_options.h"
#include "cli/client/status.h"
#include "cli/commands/commands.h"

static bool start(struct target *target, void *context, struct error *err) {
    struct agent_options *options = context;
    if (!agent_options_resolve_paths(options, &target->process, err) ||
        !target_connect(target, true, err) || !target_request(target, "start", options->text, err))
        return false;
    status_print_outcome(target, "Sampling");
    return true;
}

enum exit_status start_command(const struct args *args, struct error *err) {
    struct agent_options options;
    return agent_options_parse(&options, args->operands + 1, args->operand_count - 1,
                               args->duration, err)
               ? target_run(args->operands[0], start, &options, err)
               : STATUS_BAD_USAGE;
}
