#include "agent/lifecycle/subscriptions.h"

#include "agent/base/clock.h"
#include "agent/base/log.h"
#include "agent/lifecycle/jvm_call_thread.h"
#include "agent/model/option_set.h"
#include "agent/sources/jvm_switch.h"
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>

/* How long readers that keep up are served after their last flush. */
#define LINGER (2 * SECOND)

/* Every subscription but the primary one gets 1/SECONDARY_SHARE of its `memory` option. */
enum { SECONDARY_SHARE = 8 };

static struct subscription *find_own(const struct subscriptions *all) {
    for (unsigned i = 0; i < all->count; i++)
        if (all->of[i]->is_own)
            return all->of[i];
    return NULL;
}

struct subscription *subscriptions_primary(const struct subscriptions *all) {
    struct subscription *own = find_own(all);
    return own ? own : all->of[0];
}

struct subscription *subscriptions_addressed(const struct subscriptions *all, struct error *err) {
    struct subscription *primary = subscriptions_primary(all);
    if (primary->is_own || all->count == 1)
        return primary;
    error_set(err,
              "the JVM has no recording of its own, and %u tools are sampling it; end one where it "
              "runs (sampler status lists them), or begin a recording with sampler start",
              all->count);
    return NULL;
}

static struct status_totals sum_readers(const struct subscriptions *all) {
    struct status_totals totals = {.missed_by_readers = all->missed_by_past_readers};
    for (unsigned i = 0; i < all->count; i++) {
        totals.readers += all->of[i]->writer.status.readers;
        totals.missed_by_readers += all->of[i]->writer.status.missed_by_readers;
    }
    return totals;
}

void subscriptions_publish(struct subscriptions *all) {
    struct status_tool tools[MAX_CONSUMERS];
    unsigned count = 0;
    for (unsigned i = 0; i < all->count; i++) {
        const struct subscription *each = all->of[i];
        if (!each->is_own)
            tools[count++] =
                (struct status_tool){&each->name, &each->writer.status, &each->options};
    }
    const struct subscription *primary = subscriptions_primary(all);
    status_publish(&primary->writer.status, &primary->options, sum_readers(all), tools, count,
                   all->count > 1 ? &all->shared.environment.combined : NULL);
    all->shared.has_flushed = false;
}

/* After a subscription was added or removed: updates the dispatcher and the memory budgets. */
static void update_members(struct subscriptions *all) {
    all->dispatch.count = all->shared.environment.consumers = all->count;
    for (unsigned i = 0; i < all->count; i++) {
        struct subscription *each = all->of[i];
        bool is_primary = each == subscriptions_primary(all);
        size_t share = (size_t)each->options.memory / SECONDARY_SHARE;
        all->dispatch.writers[i] = &each->writer;
        writer_set_budget(&each->writer, is_primary ? each->budget : share, is_primary);
    }
}

/* The queue must be drained afterwards. */
static void catch_up_sources(struct subscriptions *all, bool is_complete) {
    for (int id = 0; id < SOURCE_COUNT; id++)
        while (sources[id]->catch_up && !sources[id]->catch_up(is_complete))
            dispatch_make_room(&all->dispatch);
}

void subscriptions_catch_up(struct subscriptions *all, bool is_complete) {
    catch_up_sources(all, is_complete);
    sampling_flush(all->tables->sampling, is_complete, dispatch_make_room, &all->dispatch);
}

static bool follows(const struct subscription *subscription, const struct subscription *leader) {
    return leader->is_own && subscription->following != FOLLOW_NOTHING;
}

/* Takes the leader's changeable options, and then the additions. An optional one stays off if the
 * leader's user has turned it off by name. */
static void follow(struct options *options, const struct options *leader,
                   const struct options *additions) {
    option_set_copy(options, leader, option_set_changeable());
    options->optional = leader->optional;
    option_set_add(options, additions, leader->given);
}

/* Sets *combined to the combination of `options` with those of all subscriptions but `replaced`,
 * whose followers are taken to follow `options`. Either may be NULL. */
static bool combine(const struct subscriptions *all, const struct options *options,
                    const struct subscription *replaced, struct options *combined,
                    struct error *err) {
    bool is_first = true;
    for (unsigned i = 0; i < all->count; i++) {
        const struct subscription *each = all->of[i];
        if (each == replaced)
            continue;
        struct options own = each->options;
        if (replaced && follows(each, replaced))
            follow(&own, options, &each->additions);
        if (is_first)
            *combined = own;
        else if (!option_set_combine(combined, &own, err))
            return false;
        is_first = false;
    }
    if (is_first)
        *combined = *options;
    return is_first || !options || option_set_combine(combined, options, err);
}

/* Samples with these options from now on. All that was sampled before reaches the writers first. */
static bool apply(struct subscriptions *all, const struct options *combined, struct error *err) {
    struct options *current = &all->shared.environment.combined;
    struct tables *tables = all->tables;
    if (!tables_set_depth(tables, combined, err))
        return false;
    catch_up_sources(all, true);
    if (!sampling_change(tables->sampling, combined, dispatch_make_room, &all->dispatch, err)) {
        tables_set_depth(tables, current, &(struct error){0});
        return false;
    }
    *current = *combined;
    return true;
}

/* After `apply`: has the JVM follow. Threads may have been renamed since their names were last
 * read. */
static void update_jvm(const struct options *combined) {
    jvm_switch_want(combined);
    if (combined->thread[0])
        jvm_call_thread_ask(JVM_CALL_FILTER, JVM_CALL_TIMEOUT);
}

/* Samples only what the present subscriptions need. If that fails, sampling more does no harm. */
static void fall_back(struct subscriptions *all) {
    struct options combined;
    struct error err;
    if (!combine(all, NULL, NULL, &combined, &err))
        return;
    if (!apply(all, &combined, &err))
        log_warning("%s (the agent goes on sampling as before)", err.text);
    update_jvm(&combined);
}

/* Copies the options that say how the leader samples, but not those that say where its samples
 * go. */
static void begin_following(struct subscription *follower, const struct options *leader) {
    follower->additions = follower->options;
    option_set_copy(&follower->options, leader,
                    OPTION_BIT(depth) | OPTION_BIT(memory) | OPTION_BIT(timer) |
                        OPTION_BIT(signal) | OPTION_BIT(flush));
    follow(&follower->options, leader, &follower->additions);
}

static struct subscription *create(const struct subscriptions *all, const struct consumer *consumer,
                                   struct error *err) {
    struct subscription *subscription = calloc(1, sizeof *subscription);
    const struct subscription *own = find_own(all);
    if (!subscription) {
        error_set(err, "the JVM is out of memory; free some, and try again");
        return NULL;
    }
    subscription->options = *consumer->options;
    subscription->name = consumer->name;
    subscription->is_own = consumer->socket < 0;
    subscription->following = own ? consumer->following : FOLLOW_NOTHING;
    if (consumer->following != FOLLOW_NOTHING)
        begin_following(subscription, &subscriptions_primary(all)->options);
    subscription->budget = tables_writer_budget(&subscription->options, err);
    if (subscription->budget)
        return subscription;
    free(subscription);
    return NULL;
}

static bool open_writer(struct subscriptions *all, struct subscription *subscription,
                        struct error *err) {
    if (!writer_open(&subscription->writer, &subscription->options, &all->shared,
                     subscription->budget, err))
        return false;
    all->of[all->count++] = subscription;
    update_members(all);
    return true;
}

static void collect(enum source_id source, bool waits) {
    jvm_call_thread_ask(JVM_CALL_FIRST_SOURCE << source, waits ? JVM_CALL_TIMEOUT : 0);
}

bool subscriptions_add_first(struct subscriptions *all, const struct consumer *consumer,
                             struct error *err) {
    all->shared.environment.combined = *consumer->options;
    all->shared.environment.ask_to_collect = collect;
    all->shared.environment.is_jvm_stalled = jvm_call_thread_is_stalled;
    all->shared.sampling = all->tables->sampling;
    all->dispatch.queue = &all->tables->capture.queue;
    jvm_info_read(&all->shared.jvm);
    struct subscription *subscription = create(all, consumer, err);
    if (subscription && open_writer(all, subscription, err))
        return true;
    free(subscription);
    return false;
}

bool subscriptions_connect(struct subscription *subscription, const struct consumer *consumer,
                           struct error *err) {
    int64_t duration = subscription->options.duration;
    subscription->writer.status.is_following = subscription->following != FOLLOW_NOTHING;
    if (!subscription->is_own)
        snprintf(subscription->writer.status.tool, sizeof subscription->writer.status.tool,
                 "%s, pid %" PRId64, subscription->name.command, subscription->name.pid);
    subscription->last_flush = now();
    subscription->end = duration ? subscription->last_flush + duration : INT64_MAX;
    return subscription->is_own ||
           writer_add_reader(&subscription->writer, READER_CONSUMER, consumer->socket, 0, err);
}

static bool check_admission(const struct subscriptions *all, const struct consumer *consumer,
                            struct error *err) {
    if (consumer->socket < 0 && find_own(all))
        return error_set(err,
                         "a recording is under way already; follow it with sampler top or sampler "
                         "stream, change it with sampler set, or end it with sampler stop");
    if (consumer->following != FOLLOW_NOTHING && !consumer->accepts_any && !find_own(all))
        return error_set(err, "the JVM has no recording of its own to follow");
    return all->count < MAX_CONSUMERS ||
           error_set(err,
                     "the JVM has %d consumers already, which is the limit; end one of them "
                     "(sampler status lists them)",
                     MAX_CONSUMERS);
}

static bool check_signal(const struct subscriptions *all, const struct options *options,
                         struct error *err) {
    int signal = sampling_signal(all->tables->sampling);
    return !options->signal || !signal || options->signal == signal ||
           error_set(err,
                     "signal=%d: the JVM is being sampled with signal %d; leave the option out, or "
                     "end the other consumers first",
                     (int)options->signal, signal);
}

bool subscriptions_add(struct subscriptions *all, const struct consumer *consumer,
                       struct error *err) {
    struct subscription *subscription =
        check_admission(all, consumer, err) ? create(all, consumer, err) : NULL;
    struct options combined;
    if (!subscription)
        return false;
    if (subscription->is_own)
        log_begin_recording(subscription->options.quiet);
    bool is_applied = check_signal(all, &subscription->options, err) &&
                      combine(all, &subscription->options, NULL, &combined, err) &&
                      apply(all, &combined, err);
    if (!is_applied || !open_writer(all, subscription, err)) {
        free(subscription);
        if (is_applied)
            fall_back(all);
        return false;
    }
    if (consumer->following != FOLLOW_NOTHING)
        subscription->writer.encoder.history_start =
            subscriptions_primary(all)->writer.encoder.history_start;
    if (!subscriptions_connect(subscription, consumer, err)) {
        subscription->is_ending = true;
        subscriptions_remove_ending(all);
        return false;
    }
    update_jvm(&combined);
    subscriptions_publish(all);
    return true;
}

bool subscriptions_change(struct subscriptions *all, struct subscription *subscription,
                          const struct options *next, struct error *err) {
    struct options combined, before;
    if (!combine(all, next, subscription, &combined, err))
        return false;
    for (unsigned i = 0; i < all->count; i++)
        if (all->of[i] == subscription || follows(all->of[i], subscription))
            source_set_snapshot(&all->of[i]->writer.sources);
    if (!apply(all, &combined, err))
        return false;
    for (unsigned i = 0; i < all->count; i++) {
        struct subscription *each = all->of[i];
        if (each != subscription && !follows(each, subscription))
            continue;
        before = each->options;
        follow(&each->options, next, &each->additions);
        writer_note_change(&each->writer, &before);
    }
    subscription->options.given = next->given;
    update_jvm(&combined);
    subscriptions_publish(all);
    return true;
}

static unsigned count_ending(const struct subscriptions *all) {
    unsigned ending = 0;
    for (unsigned i = 0; i < all->count; i++)
        ending += all->of[i]->is_ending;
    return ending;
}

bool subscriptions_are_all_ending(const struct subscriptions *all) {
    return count_ending(all) == all->count;
}

void subscriptions_end(struct subscriptions *all, struct subscription *subscription) {
    subscription->is_ending = true;
    for (unsigned i = 0; subscription->is_own && i < all->count; i++) {
        all->of[i]->is_ending |= all->of[i]->following == FOLLOW_RECORDING;
        all->of[i]->following = FOLLOW_NOTHING;
        all->of[i]->additions = (struct options){0};
        all->of[i]->writer.status.is_following = false;
    }
}

/* Sends the last chunks to the readers of the subscriptions that have ended, for up to LINGER. The
 * queue is still drained for the remaining consumers meanwhile. */
static void linger(struct subscriptions *all, struct subscription *const *gone, unsigned count) {
    for (int64_t end = now() + LINGER; now() < end; poll(NULL, 0, 1)) {
        bool has_backlog = false;
        for (unsigned i = 0; i < count; i++)
            has_backlog |= readers_serve(&gone[i]->writer.outputs.readers);
        if (!has_backlog)
            return;
        if (all->count)
            dispatch_drain(&all->dispatch);
    }
}

/* The status is published before the readers are let go, since they may ask for it at once. */
static void finish_ending(struct subscriptions *all) {
    struct subscription *gone[MAX_CONSUMERS], *primary = subscriptions_primary(all);
    unsigned gone_count = 0, remaining = 0;
    for (unsigned i = 0; i < all->count; i++) {
        struct subscription *each = all->of[i];
        if (each->is_ending) {
            writer_finish(&each->writer);
            all->missed_by_past_readers += each->writer.status.missed_by_readers;
            gone[gone_count++] = each;
        } else {
            all->of[remaining++] = each;
        }
    }
    all->count = remaining;
    update_members(all);
    if (primary->is_ending)
        status_publish_end(&primary->writer.status, &primary->options, sum_readers(all),
                           remaining == 0);
    if (remaining)
        subscriptions_publish(all);
    linger(all, gone, gone_count);
    for (unsigned i = 0; i < gone_count; i++) {
        writer_close(&gone[i]->writer);
        free(gone[i]);
    }
}

static void snapshot_ending(struct subscriptions *all) {
    for (unsigned i = 0; i < all->count; i++)
        if (all->of[i]->is_ending)
            source_set_snapshot(&all->of[i]->writer.sources);
}

bool subscriptions_remove_ending(struct subscriptions *all) {
    unsigned ending = count_ending(all);
    if (ending == 0 || ending == all->count)
        return ending == 0;
    snapshot_ending(all);
    subscriptions_catch_up(all, true);
    finish_ending(all);
    fall_back(all);
    if (jvm_switch_is_pending())
        jvm_call_thread_ask(JVM_CALL_SWITCH, 0);
    return true;
}

void subscriptions_close(struct subscriptions *all) {
    for (unsigned i = 0; i < all->count; i++)
        all->of[i]->is_ending = true;
    snapshot_ending(all);
    catch_up_sources(all, true);
    sampling_stop(all->tables->sampling, dispatch_make_room, &all->dispatch);
    finish_ending(all);
    symbol_cache_trim(&all->shared.symbols, true);
}
