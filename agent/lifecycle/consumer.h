/* Who wants a recording, and with which options. */
#pragma once
#include "common/control.h"
#include "common/options.h"

/* How a tool's subscription relates to the JVM's own recording. */
enum following {
    FOLLOW_NOTHING,
    FOLLOW_SETTINGS,  /* It samples as that one does, and goes on when that has ended. */
    FOLLOW_RECORDING, /* It also ends with that one. */
};

/* As `status` lists it. The tool says this of itself. */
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
    /* A follower is refused if the JVM has no recording of its own. But if it `accepts_any`, it
     * then takes the settings of the oldest tool, once. */
    enum following following;
    bool accepts_any;
    bool is_at_startup;
};

/* Whether it is to begin without an option that this JVM or system cannot serve. */
static inline bool consumer_may_do_without(const struct consumer *consumer) {
    return consumer->is_at_startup && consumer->options->onerror != ON_ERROR_EXIT;
}
