/* `sampler dump`: writes out a recording's ring while sampling goes on. */
#include "cli/client/download.h"
#include "cli/commands/commands.h"
#include "common/units.h"
#include <inttypes.h>

struct job {
    int64_t last;
    struct download download;
};

/* Replaces the error of a refused request, if the agent's status gives a better one. */
static bool explain_refusal(struct target *target, struct error *err) {
    bool has_status = target->socket >= 0 && target_poll_status(target);
    if (has_status && *target_value(target, "unavailable"))
        error_set(err, "%s", target_value(target, "unavailable"));
    else if (target->socket < 0 || (has_status && !target_is_recording(target)))
        error_set(err,
                  "is not being sampled, so there is no ring to dump; begin with sampler start "
                  "%d ring=on",
                  target->process.pid);
    return false;
}

static bool dump(struct target *target, void *context, struct error *err) {
    struct job *job = context;
    struct chunk_stream *stream = &job->download.stream;
    char last[24];
    snprintf(last, sizeof last, "%" PRId64, job->last);
    if (!target_connect(target, false, err))
        return false;
    if (!target_request(target, "dump", last, err))
        return explain_refusal(target, err);
    chunk_stream_follow(stream, target->socket, END_AT_ONCE, 10 * MINUTE);
    download_chunks(&job->download, target);
    if (stream->end_requested && !stream->is_complete)
        return error_set(err, "the dump was interrupted; nothing was written");
    return download_write_result(&job->download, target, !stream->is_complete, err);
}

enum exit_status dump_command(const struct args *args, struct error *err) {
    struct job job = {.last = args->last};
    return download_run_to_result(&job.download, &args->convert, args->operands[0], dump, &job,
                                  err);
}
