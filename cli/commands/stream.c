/* `sampler stream`: copies a recording's chunks to standard output as they come. */
#include "cli/base/write_watchdog.h"
#include "cli/client/download.h"
#include "cli/commands/commands.h"
#include <string.h>
#include <unistd.h>

static bool copy_stream(struct target *target, void *context, struct error *err) {
    struct download *download = context;
    if (!target_connect(target, false, err) || !target_request(target, "stream", "", err))
        return false;
    chunk_stream_follow(&download->stream, target->socket, END_AT_ONCE, download->duration);
    write_watchdog_start(download->out);
    download_chunks(download, target);
    if (write_watchdog_stop() && !write_would_block(STDERR_FILENO))
        fputs("sampler: warning: the stream's reader stopped reading, so its last chunk is cut "
              "short\n",
              stderr);
    if (download->write_error)
        return error_set(err, "standard output: cannot write: %s", strerror(download->write_error));
    if (!download->stream.is_complete && !download->stream.end_requested)
        fprintf(stderr, "sampler: warning: the stream was cut short: %s\n",
                download_end_reason(download, target));
    return true;
}

enum exit_status stream_command(const struct args *args, struct error *err) {
    struct download download = {.out = STDOUT_FILENO, .duration = args->duration};
    if (!isatty(STDOUT_FILENO))
        return subscription_run(&download.stream, args->operands[0], copy_stream, &download, err);
    error_set(err, "standard output: is a terminal, and JFR is not text; add > FILE.jfr, or | "
                   "sampler report -");
    return STATUS_BAD_USAGE;
}
