/* `sampler push`: sends the profiles of a JVM or of recordings to a Pyroscope server. */
#include "cli/push/push.h"
#include "cli/args/operands.h"
#include "cli/commands/commands.h"
#include "cli/push/batch.h"
#include "common/units.h"
#include <string.h>
#include <unistd.h>

#define SHORTEST_PERIOD (100 * MILLISECOND)

static bool check_flags(const struct args *args, bool is_file, struct error *err) {
    const char *misplaced = is_file                               ? (args->duration       ? "--duration"
                                                                     : args->push.backlog ? "--backlog"
                                                                                          : NULL)
                            : args->push.redate                   ? "--redate"
                            : args->convert.from.text             ? "--from"
                            : args->convert.to.text               ? "--to"
                            : args->convert.selection.slower_than ? "--slower-than"
                                                                  : NULL;
    if (misplaced)
        return error_set(err, "%s: is for pushing %s; leave it out", misplaced,
                         is_file ? "a JVM, not a file" : "a file, not a JVM");
    for (size_t i = 1; is_file && i < args->operand_count; i++)
        if (strchr(args->operands[i], '=') && access(args->operands[i], F_OK) != 0)
            return error_set(err, "%s: options are for pushing a JVM, not a file; leave it out",
                             args->operands[i]);
    if (!args->push.url)
        return error_set(err, "push: needs a server, and has no default; add --url URL");
    if (args->push.every && args->push.every < SHORTEST_PERIOD)
        return error_set(err, "--every %s: too short; use 100ms or more",
                         units_format_duration(args->push.every).text);
    return batcher_check_view(args->convert.selection.view, err);
}

enum exit_status push_command(const struct args *args, struct error *err) {
    bool is_file;
    if (!operands_name_recording(args->operands[0], &is_file, err) ||
        !check_flags(args, is_file, err))
        return STATUS_BAD_USAGE;
    if (is_file)
        return push_from_files(args->operands, args->operand_count, &args->push, &args->convert,
                               err);
    struct agent_options options;
    if (!agent_options_parse_for_client(&options, args->operands + 1, args->operand_count - 1,
                                        args->duration, err))
        return STATUS_BAD_USAGE;
    return push_from_jvm(args->operands[0], &options, &args->push, &args->convert, err);
}
