#include "cli/live/join.h"

#include "cli/clock.h"

bool join_recording(struct target *target, const struct settings *settings, struct feed *feed,
                    enum feed_ending ending, struct error *err) {
    int64_t duration = settings->options.duration;
    if (!target_connect(target, true, err))
        return false;
    feed->began = clock_now();
    if (target_ask(target, "record", settings->text, err)) {
        /* The agent keeps the time. Ours is for a JVM that has frozen. */
        feed_follow(feed, target->socket, FEED_ENDS_RECORDING, duration ? duration + SECOND : 0);
        return true;
    }
    if (!*target_value(target, "error") || !target_glance(target) || !target_is_recording(target))
        return false;
    if (settings->were_typed)
        return error_set(err,
                         "is being sampled already; leave out the options to follow that "
                         "recording, change it with sampler set %d, or end it with sampler stop %d",
                         target->process.pid, target->process.pid);
    if (!target_connect(target, true, err) || !target_ask(target, "stream", "", err))
        return false;
    feed_follow(feed, target->socket, ending, duration);
    return true;
}
