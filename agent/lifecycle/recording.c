#include "agent/lifecycle/recording.h"

#include "agent/base/agent_thread.h"
#include "agent/base/clock.h"
#include "agent/base/log.h"
#include "agent/hotspot/features.h"
#include "agent/lifecycle/jvm_call_thread.h"
#include "agent/lifecycle/schedule.h"
#include "agent/sources/jvm_switch.h"
#include "agent/unwind/unwind_rule.h"
#include <semaphore.h>
#include <stdlib.h>

#define START_TIMEOUT (2 * SECOND)

struct recording {
    /* Only the writer thread uses these. Others may only signal tables.capture.writer_wakeup. */
    struct tables tables;
    struct subscriptions subscriptions;
    struct schedule schedule;

    /* Any thread uses these. */
    pthread_t thread;
    struct writer_requests requests;
    struct wakeup end; /* Signalled once `has_ended` is set. */
    atomic_bool must_end, is_exiting, has_ended;
    atomic_bool is_shared; /* It has several subscriptions. */
};

static void add_java_threads(struct sampling *sampling, const struct options *options) {
    sampling_accept_threads(sampling);
    jvm_call_thread_ask(JVM_CALL_THREADS, 0);
    if (jvm_call_thread_await((struct wait_limit){STALL_THRESHOLD, -1}))
        return;
    sampling_add_unannounced(sampling);
    log_warning("the JVM did not respond when sampling began, as when a thread keeps it from a "
                "safepoint, so what needs it was queued: Java's names of threads%s",
                jvm_switch_is_needed(options) ? ", and calls, alloc and lock" : "");
}

static void fall_back_from_perf(struct options *options) {
    struct error why;
    if (options->timer != TIMER_PERF || sampling_can_use_perf(options, &why))
        return;
    log_warning("timer=perf: %s (the recording goes on with timer=posix)", why.text);
    options->timer = TIMER_POSIX;
}

/* take_down must follow in either case. */
static bool set_up(struct recording *recording, struct consumer consumer, struct error *err) {
    struct tables *tables = &recording->tables;
    struct subscriptions *all = &recording->subscriptions;
    struct options options = *consumer.options;
    consumer.options = &options;
    /* At start-up the method ids are made later, so that the application need not wait. */
    if (!jvm_call_thread_begin(consumer.is_at_startup ? 0 : JVM_CALL_CLASSES, err))
        return false;
    log_begin_recording(options.quiet);
    features_warn();
    unwind_rule_prepare();
    if (consumer_tolerates_unavailable_options(&consumer))
        fall_back_from_perf(&options);
    all->tables = tables;
    if (!tables_allocate(tables, &options, writer_bytes_per_thread(), err) ||
        !subscriptions_add_first(all, &consumer, err))
        return false;
    proc_task_check();
    capture_switch(&tables->capture);
    add_java_threads(tables->sampling, &options);
    if (!sampling_start(tables->sampling, err) ||
        !subscriptions_connect(all->of[0], &consumer, err))
        return false;
    jvm_switch_want(&options);
    subscriptions_publish(all);
    writer_request_accept(&recording->requests, &tables->capture.writer_wakeup);
    return true;
}

/* Has the JVM report what it made before the recording began. At start-up, threads that were found
 * blocked before their methods had ids are walked again, to get their line numbers. */
static void catch_up_with_jvm(struct recording *recording, bool is_at_startup) {
    jvm_call_thread_ask(JVM_CALL_STUBS | (is_at_startup ? JVM_CALL_CLASSES : JVM_CALL_CLIENTS),
                        START_TIMEOUT);
    if (is_at_startup)
        sampling_invalidate_stacks(recording->tables.sampling);
}

/* Subscriptions that have ended are removed right before a request is served, so that the request
 * does not count or address a tool that has left. */
static void run(struct recording *recording) {
    struct subscriptions *all = &recording->subscriptions;
    int allowed = 0;
    while (!recording->must_end && schedule_remove_ended(all)) {
        agent_thread_allow_signal(sampling_signal(recording->tables.sampling), &allowed);
        log_flush();
        /* Keeps the stall detector current, so that `status` can tell at once. */
        jvm_call_thread_is_stalled();
        recording->is_shared = all->count > 1;
        writer_request_serve(&recording->requests);
        if (!recording->must_end)
            wakeup_wait(&recording->tables.capture.writer_wakeup,
                        schedule_run_due(&recording->schedule, all));
    }
    agent_thread_count_time();
}

static void take_down(struct recording *recording) {
    writer_request_accept(&recording->requests, NULL);
    if (recording->subscriptions.count)
        subscriptions_close(&recording->subscriptions);
    log_flush();
    tables_free(&recording->tables);
    if (!recording->is_exiting)
        jvm_switch_want(NULL);
    jvm_call_thread_end(!recording->is_exiting && jvm_switch_is_pending() ? JVM_CALL_SWITCH : 0);
}

struct start {
    struct recording *recording;
    const struct consumer *consumer;
    struct error *err;
    bool has_succeeded;
    sem_t is_over; /* Once this is posted, the struct is no longer valid. */
};

static void *writer_thread(void *argument) {
    struct start *start = argument;
    struct recording *recording = start->recording;
    bool is_at_startup = start->consumer->is_at_startup;
    bool is_set_up = start->has_succeeded = set_up(recording, *start->consumer, start->err);
    sem_post(&start->is_over);
    if (is_set_up) {
        catch_up_with_jvm(recording, is_at_startup);
        run(recording);
    }
    take_down(recording);
    recording->has_ended = true;
    wakeup_signal(&recording->end);
    return NULL;
}

struct recording *recording_start(const struct consumer *consumer, struct error *err) {
    struct recording *recording = aligned_alloc(_Alignof(struct recording), sizeof *recording);
    if (!recording) {
        error_set(err, "the JVM is out of memory; free some, and try again");
        return NULL;
    }
    memset(recording, 0, sizeof *recording);
    writer_request_init(&recording->requests);
    struct start start = {recording, consumer, err, .has_succeeded = false};
    sem_init(&start.is_over, 0, 0);
    if (agent_thread_start(&recording->thread, TABLE_PRIVATE, "sampler-writer", writer_thread,
                           &start, err)) {
        while (sem_wait(&start.is_over) != 0) {
        }
        if (start.has_succeeded)
            return recording;
        pthread_join(recording->thread, NULL);
    }
    free(recording);
    return NULL;
}

bool recording_end(struct recording *recording, bool is_exiting, int64_t timeout,
                   struct error *err) {
    recording->is_exiting = is_exiting;
    recording->must_end = true;
    wakeup_signal(&recording->tables.capture.writer_wakeup);
    if (!recording->has_ended)
        wakeup_wait(&recording->end, now() + timeout);
    return (recording->has_ended && pthread_join(recording->thread, NULL) == 0) ||
           error_set(
               err, "the recording is still ending, as its disk does not respond; try again later");
}

void recording_free(struct recording *recording) { free(recording); }

/* The rest of this file carries the owner's calls over to the writer thread. */

struct call {
    struct recording *recording;
    /* Runs with the subscription that the call applies to. */
    bool (*work)(const struct call *call, struct subscription *addressed, struct error *err);
    const void *in;
    void *out;
};

static bool run_call(void *argument, struct error *err) {
    const struct call *call = argument;
    struct subscription *addressed = subscriptions_addressed(&call->recording->subscriptions, err);
    return addressed && call->work(call, addressed, err);
}

static enum writer_request_result send_call(struct call call, struct error *err) {
    return writer_request_send(&call.recording->requests, run_call, &call, err);
}

static bool subscribe(void *argument, struct error *err) {
    const struct call *call = argument;
    bool is_added = subscriptions_add(&call->recording->subscriptions, call->in, err);
    call->recording->is_shared = call->recording->subscriptions.count > 1;
    return is_added;
}

enum writer_request_result recording_subscribe(struct recording *recording,
                                               const struct consumer *consumer, struct error *err) {
    return writer_request_send(&recording->requests, subscribe,
                               &(struct call){recording, NULL, consumer, NULL}, err);
}

static bool get_options(const struct call *call, struct subscription *addressed,
                        struct error *err) {
    (void)err;
    *(struct options *)call->out = addressed->options;
    return true;
}

enum writer_request_result recording_get_options(struct recording *recording,
                                                 struct options *options, struct error *err) {
    return send_call((struct call){recording, get_options, NULL, options}, err);
}

static bool change(const struct call *call, struct subscription *addressed, struct error *err) {
    return subscriptions_change(&call->recording->subscriptions, addressed, call->in, err);
}

enum writer_request_result recording_change(struct recording *recording, const struct options *next,
                                            struct error *err) {
    return send_call((struct call){recording, change, next, NULL}, err);
}

static bool mark_ending(const struct call *call, struct subscription *addressed,
                        struct error *err) {
    (void)err;
    struct subscriptions *all = &call->recording->subscriptions;
    subscriptions_end(all, addressed);
    if (subscriptions_are_all_ending(all))
        call->recording->must_end = true;
    return true;
}

static bool do_nothing(void *argument, struct error *err) {
    (void)argument, (void)err;
    return true;
}

/* Neither request touches the disk, so both waits have a limit. The second is taken up only once
 * the subscription is gone. A lone subscription is ended even if the writer thread does not
 * respond. */
enum writer_request_result recording_unsubscribe(struct recording *recording, bool *is_ending,
                                                 struct error *err) {
    enum writer_request_result result =
        send_call((struct call){recording, mark_ending, NULL, NULL}, err);
    if (result == REQUEST_FAILED && !recording->is_shared) {
        *is_ending = true;
        return REQUEST_DONE;
    }
    if (result != REQUEST_DONE)
        return result;
    result = recording->must_end ? REQUEST_REFUSED
                                 : writer_request_send(&recording->requests, do_nothing, NULL, err);
    *is_ending = result == REQUEST_REFUSED;
    return *is_ending ? REQUEST_DONE : result;
}

static bool complete_ring(const struct call *call, struct subscription *addressed,
                          struct error *err) {
    if (!options_is_on(addressed->options.ring))
        return error_set(err,
                         "the recording has no ring to dump; start it with ring=on or ring=10m, or "
                         "follow it with sampler stream");
    source_set_snapshot(&addressed->writer.sources);
    subscriptions_catch_up(&call->recording->subscriptions, true);
    return true;
}

struct dump {
    int socket;
    int64_t last;
};

static bool dump(const struct call *call, struct subscription *addressed, struct error *err) {
    const struct dump *wanted = call->in;
    if (!complete_ring(call, addressed, err) ||
        !writer_add_reader(&addressed->writer, READER_DUMP, wanted->socket, wanted->last, err))
        return false;
    /* At once, since the next flush may drop the chunk that the dump begins with. */
    readers_serve(&addressed->writer.outputs.readers);
    return true;
}

enum writer_request_result recording_dump(struct recording *recording, int socket, int64_t last,
                                          struct error *err) {
    return send_call((struct call){recording, dump, &(struct dump){socket, last}, NULL}, err);
}

static bool save(const struct call *call, struct subscription *addressed, struct error *err) {
    bool *has_ring = call->out;
    *has_ring = complete_ring(call, addressed, err);
    return *has_ring && writer_save(&addressed->writer, call->in, err);
}

enum writer_request_result recording_save(struct recording *recording, const char *path,
                                          bool *has_ring, struct error *err) {
    return send_call((struct call){recording, save, path, has_ring}, err);
}
