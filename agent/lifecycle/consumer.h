/* A consumer: the JVM's own recording or a tool, with the options that it asks for. */
#pragma once
#include "common/control.h"
#include "common/options.h"

/* How a tool's subscription relates to the JVM's own recording. */
enum following {
    FOLLOW_NOTHING,
    FOLLOW_SETTINGS,  /* The tool takes that recording's settings, and goes on after it ends. */
    FOLLOW_RECORDING, /* The tool takes its settings, and ends with it. */
};

/* How `status` lists a tool. The tool sends these values itself. */
struct consumer_name {
    char command[16];
    int64_t pid;
};

struct consumer {
    const struct options *options;
    /* A tool's socket, which gets the chunks and ends the subscription by hanging up. It is in the
     * private descriptor table, and the caller still closes it. -1 for the JVM's own recording. */
    int socket;
    struct consumer_name name;
    /* A follower is refused if the JVM has no recording of its own, unless `accepts_any` is set: it
     * then takes a copy of the oldest tool's settings. The changeable options that are on in a
     * follower's `options` are added to those settings (see option_set_add). */
    enum following following;
    bool accepts_any;
    bool is_at_startup;
};

/* Whether the consumer should start anyway if this JVM or system cannot serve one of its
 * options. */
static inline bool consumer_tolerates_unavailable_options(const struct consumer *consumer) {
    return consumer->is_at_startup && consumer->options->onerror != ON_ERROR_EXIT;
}
