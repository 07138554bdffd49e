#include "cli/client/subscription.h"

#include "cli/base/clock.h"
#include "common/control.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool subscription_start(struct target *target, const char *command, enum subscription_kind kind,
                        const struct agent_options *agent_options, struct chunk_stream *stream,
                        struct error *err) {
    bool needs_existing = kind == SUBSCRIBE_TO_EXISTING && !agent_options->were_typed;
    if (!target_connect(target, !needs_existing, err))
        return false;
    struct buffer request = {0};
    control_put(&request, needs_existing ? "stream" : "record", agent_options->text);
    control_put(&request, "command", command);
    control_put_number(&request, "pid", getpid());
    if (*agent_options->needed)
        control_put(&request, "needed", agent_options->needed);
    if (agent_options->optional)
        control_put(&request, "optional", agent_options->optional);
    if (!agent_options->were_typed)
        control_put(&request, "follow", kind == SUBSCRIBE_UNTIL_ENDED ? "settings" : "recording");
    stream->began = clock_now();
    bool is_subscribed = target_send(target, &request, err);
    buffer_free(&request);
    if (!is_subscribed)
        return false;
    snprintf(target->calls, sizeof target->calls, "%s", target_value(target, "option.calls"));
    snprintf(target->latency, sizeof target->latency, "%s", target_value(target, "option.latency"));
    /* The agent keeps the time. Our own deadline is for a JVM that has frozen. */
    int64_t duration = agent_options->parsed.duration;
    chunk_stream_follow(stream, target->socket, END_SUBSCRIPTION, duration ? duration + SECOND : 0);
    return true;
}

bool subscription_is_following(const struct target *target) {
    return control_find(&target->reply, "following") != NULL;
}

bool subscription_poll_samples(struct target *target, uint64_t *samples) {
    if (!target_poll_status(target))
        return false;
    bool is_ours = false;
    for (const char *key = (const char *)target->reply.data; *key; key = control_next(key)) {
        if (strcmp(key, "consumer.pid") == 0) {
            is_ours = strtoll(control_value(key), NULL, 10) == getpid();
        } else if (is_ours && strcmp(key, "consumer.samples") == 0) {
            *samples = strtoull(control_value(key), NULL, 10);
            return true;
        }
    }
    return false;
}

enum exit_status subscription_run(struct chunk_stream *stream, const char *jvm, target_work *work,
                                  void *context, struct error *err) {
    if (!chunk_stream_open(stream, err))
        return STATUS_FAILED;
    enum exit_status status = target_run(jvm, work, context, err);
    chunk_stream_close(stream);
    return status;
}
