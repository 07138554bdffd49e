/* `sampler record`: samples a running JVM for a while, then writes the result. */
#include "cli/client/cache.h"
#include "cli/client/download.h"
#include "cli/commands/commands.h"
#include "common/units.h"
#include <unistd.h>

struct job {
    struct agent_options options;
    struct download download;
};

static void announce(const struct target *target, int64_t duration) {
    if (subscription_is_following(target))
        fprintf(stderr,
                "sampler: following the recording under way (java %s, native %s, wait %s), which "
                "goes on afterwards\n",
                target_value(target, "option.java"), target_value(target, "option.native"),
                target_value(target, "option.wait"));
    fprintf(stderr, "sampler: sampling %d (%s) %s%s%s\n", target->process.pid, target->name.text,
            duration ? "for " : "until Ctrl-C",
            duration ? units_format_duration(duration).text : "",
            duration ? "; Ctrl-C ends it sooner" : "");
}

static bool record(struct target *target, void *context, struct error *err) {
    struct job *job = context;
    struct chunk_stream *stream = &job->download.stream;
    const struct options *options = &job->options.parsed;
    if (!subscription_start(target, "record", SUBSCRIBE_UNTIL_STOP, &job->options, stream, err))
        return false;
    if (!options->quiet)
        announce(target, options->duration);
    target_print_warnings(target);
    download_chunks(&job->download, target);

    bool was_due = chunk_stream_was_due(stream, options->duration);
    if (stream->is_complete && target_poll_status(target))
        target_print_warnings(target);
    return download_write_result(&job->download, target, !stream->is_complete || !was_due, err);
}

enum exit_status record_command(const struct args *args, struct error *err) {
    struct job job;
    if (!agent_options_parse_for_client(&job.options, args->operands + 1, args->operand_count - 1,
                                        args->duration, err))
        return STATUS_BAD_USAGE;
    agent_options_add_view(&job.options, args->convert.selection.view);
    const struct options *options = &job.options.parsed;
    job.download = (struct download){.duration = options->duration,
                                     .is_quiet = options->quiet,
                                     .shows_progress = !options->quiet && isatty(STDERR_FILENO)};
    if (!args->no_cache && !cache_read_limit(&job.download.cache_limit, err))
        return STATUS_BAD_USAGE;
    return download_run_to_result(&job.download, &args->convert, args->operands[0], record, &job,
                                  err);
}
