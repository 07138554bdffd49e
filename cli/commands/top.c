/* `sampler top`: shows the hottest sites, methods and threads of a running JVM, live. */
#include "cli/client/top/top.h"
#include "cli/commands/commands.h"
#include "common/units.h"

#define DEFAULT_WINDOW (10 * SECOND)

enum exit_status top_command(const struct args *args, struct error *err) {
    struct top_settings settings = {.view = args->convert.selection.view,
                                    .window_nanos =
                                        (uint64_t)(args->last ? args->last : DEFAULT_WINDOW),
                                    .application = &args->convert.application,
                                    .shows_idle = args->convert.shows_idle,
                                    .rows = args->convert.top};
    if (!agent_options_parse_for_client(&settings.agent_options, args->operands + 1,
                                        args->operand_count - 1, args->duration, err))
        return STATUS_BAD_USAGE;
    agent_options_add_view(&settings.agent_options, settings.view);
    return top_run(args->operands[0], &settings, err);
}
