#include "cli/client/subscription.h"

#include "cli/base/clock.h"

bool subscription_start(struct target *target, const struct agent_options *agent_options,
                        struct chunk_stream *stream, enum stream_end_mode end_mode,
                        struct error *err) {
    int64_t duration = agent_options->parsed.duration;
    if (!target_connect(target, true, err))
        return false;
    stream->began = clock_now();
    if (target_request(target, "record", agent_options->text, err)) {
        /* The agent ends the recording on time. Our later deadline covers a frozen JVM. */
        chunk_stream_follow(stream, target->socket, END_RECORDING,
                            duration ? duration + SECOND : 0);
        return true;
    }
    if (!*target_value(target, "error") || !target_poll_status(target) ||
        !target_is_recording(target))
        return false;
    if (agent_options->were_typed)
        return error_set(err,
                         "is being sampled already; leave out the options to follow that "
                         "recording, change it with sampler set %d, or end it with sampler stop %d",
                         target->process.pid, target->process.pid);
    if (!target_connect(target, true, err) || !target_request(target, "stream", "", err))
        return false;
    chunk_stream_follow(stream, target->socket, end_mode, duration);
    return true;
}

enum exit_status subscription_run(struct chunk_stream *stream, const char *jvm, target_work *work,
                                  void *context, struct error *err) {
    if (!chunk_stream_open(stream, err))
        return STATUS_FAILED;
    enum exit_status status = target_run(jvm, work, context, err);
    chunk_stream_close(stream);
    return status;
}
