/* `sampler run`: runs a command, and samples every JVM that it starts. */
#include "cli/client/launcher.h"
#include "cli/commands/commands.h"

enum exit_status run_command(const struct args *args, struct error *err) {
    struct agent_options options;
    struct conversion conversion;
    if (!agent_options_parse_for_client(&options, args->operands, args->operand_count,
                                        args->duration, err))
        return STATUS_BAD_USAGE;
    agent_options_add_view(&options, args->convert.selection.view);
    enum exit_status status = convert_prepare(&conversion, &args->convert, err);
    if (status != STATUS_DONE)
        return status;
    status = launcher_run(args->command, &options, &conversion, err);
    convert_abandon(&conversion);
    return status;
}
