/* The consumers of one recording. Each has a subscription with its own options and writer, and the
 * agent samples with the combination of all their options. The writer thread only. */
#pragma once
#include "agent/lifecycle/consumer.h"
#include "agent/lifecycle/dispatch.h"
#include "agent/lifecycle/tables.h"

struct subscription {
    struct options options;
    struct options additions; /* What a follower takes beside the settings that it follows. */
    struct writer writer;
    struct consumer_name name;
    enum following following;
    bool is_own;    /* The JVM's own recording, as opposed to a tool's. */
    bool is_ending; /* Marked for removal. */
    size_t budget;  /* The writer's, while this is the primary subscription. */
    int64_t last_flush, end;
};

/* To initialise, set `tables` and zero the rest. */
struct subscriptions {
    struct tables *tables;
    struct writer_shared shared;
    struct dispatch dispatch;
    struct subscription *of[MAX_CONSUMERS]; /* Oldest first. */
    unsigned count;
    /* Samples missed by the readers of subscriptions that have ended. */
    int64_t missed_by_past_readers;
};

/* Once the tables are allocated with the consumer's options, and before sampling starts. */
bool subscriptions_add_first(struct subscriptions *all, const struct consumer *consumer,
                             struct error *err);

/* Gives a tool's socket the reply and then the chunks. The clock of `duration` starts here. */
bool subscriptions_connect(struct subscription *subscription, const struct consumer *consumer,
                           struct error *err);

/* The remaining functions are for while sampling runs. A call that fails has changed nothing. */

/* Adds and connects a subscription. */
bool subscriptions_add(struct subscriptions *all, const struct consumer *consumer,
                       struct error *err);

/* The JVM's own recording if there is one, or else the oldest subscription. The status describes
 * it, and it has the largest share of memory. */
struct subscription *subscriptions_primary(const struct subscriptions *all);

/* The one that `set`, `stop` and `dump` apply to: the JVM's own recording, or else the only
 * subscription. NULL if there is neither. */
struct subscription *subscriptions_addressed(const struct subscriptions *all, struct error *err);

/* Changes the subscription's options, and those of its followers. */
bool subscriptions_change(struct subscriptions *all, struct subscription *subscription,
                          const struct options *next, struct error *err);

/* Marks the subscription as ending. For the JVM's own recording, that includes the tools with
 * FOLLOW_RECORDING, and the other followers stop following. */
void subscriptions_end(struct subscriptions *all, struct subscription *subscription);
bool subscriptions_are_all_ending(const struct subscriptions *all);

/* Removes the subscriptions that are ending, and samples only what the rest need. If all are
 * ending, this does nothing and returns false: the caller then ends the recording with
 * subscriptions_close. */
bool subscriptions_remove_ending(struct subscriptions *all);

/* Stops sampling, and finishes and removes every subscription. */
void subscriptions_close(struct subscriptions *all);

/* Has blocked threads queue their time until now (see sampling_flush), and empties the queue. */
void subscriptions_catch_up(struct subscriptions *all, bool is_complete);

/* Updates what `status` replies. */
void subscriptions_publish(struct subscriptions *all);
