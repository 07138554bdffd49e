/* `sampler stream`: copies a recording's chunks to standard output as they come. */
#include "cli/base/write_watchdog.h"
#include "cli/client/download.h"
#include "cli/commands/commands.h"
#include <string.h>
#include <unistd.h>

struct job {
    struct agent_options options;
    struct download download;
};

static bool copy_stream(struct target *target, void *context, struct error *err) {
    struct job *job = context;
    struct download *download = &job->download;
    if (!subscription_start(target, "stream", SUBSCRIBE_TO_EXISTING, &job->options,
                            &download->stream, err))
        return false;
    write_watchdog_start(download->out);
    download_chunks(download, target);
    if (write_watchdog_stop() && !write_would_block(STDERR_FILENO))
        fputs("sampler: warning: the stream's reader stopped reading, so its last chunk is cut "
              "short\n",
              stderr);
    if (download->write_error)
        return error_set(err, "standard output: cannot write: %s", strerror(download->write_error));
    int64_t duration = job->options.parsed.duration;
    if (!chunk_stream_was_due(&download->stream, duration) &&
        (duration || !download->stream.is_complete))
        fprintf(stderr, "sampler: warning: the stream was cut short: %s\n",
                download_end_reason(download, target));
    return true;
}

enum exit_status stream_command(const struct args *args, struct error *err) {
    struct job job = {.download.out = STDOUT_FILENO};
    if (!agent_options_parse_for_client(&job.options, args->operands + 1, args->operand_count - 1,
                                        args->duration, err))
        return STATUS_BAD_USAGE;
    if (!isatty(STDOUT_FILENO))
        return subscription_run(&job.download.stream, args->operands[0], copy_stream, &job, err);
    error_set(err, "standard output: is a terminal, and JFR is not text; add > FILE.jfr, or | "
                   "sampler report -");
    return STATUS_BAD_USAGE;
}
