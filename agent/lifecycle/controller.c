#include "agent/lifecycle/controller.h"

#include "agent/base/log.h"
#include "agent/calls/calls.h"
#include "agent/lifecycle/jvm_call_thread.h"
#include "agent/lifecycle/jvm_connection.h"
#include "agent/lifecycle/jvm_job.h"
#include "agent/lifecycle/recording.h"
#include "agent/model/option_set.h"
#include "agent/sources/jvm_switch.h"

#define EXIT_TIMEOUT (10 * SECOND)
#define STOP_TIMEOUT (25 * SECOND)

/* Protects `recording`. Its holder never waits for a JVM that is stuck. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct recording *recording; /* Or NULL. It may have ended by itself. */
static atomic_bool is_shut_down;

/* With the lock. Returns whether there is no recording any more. */
static bool release_recording(bool is_exiting, int64_t timeout, struct error *err) {
    if (recording && !recording_end(recording, is_exiting, timeout, err))
        return false;
    recording_free(recording);
    recording = NULL;
    return true;
}

static bool succeeded(enum writer_request_result result, struct error *err) {
    if (result == REQUEST_REFUSED)
        error_set(err, "no recording is under way; begin one with sampler start");
    return result == REQUEST_DONE;
}

static bool do_nothing(JNIEnv *jni, void *unused, struct error *err) {
    (void)jni, (void)unused, (void)err;
    return true;
}

/* Any job begins by completing the connection. */
static bool check_jvm(struct wait_limit limit, struct error *err) {
    static const struct job_kind connect = {do_nothing, 0, NULL};
    return !jvm_connection_needs_check() || jvm_job_run(&connect, err, limit, err) == JOB_DONE;
}

static bool check_in_jvm(JNIEnv *jni, void *options, struct error *err) {
    return jvm_switch_check(jni, options, err);
}

/* Asks the JVM whether it can serve the sources. Any that it cannot are turned off in *options, and
 * the outcome is then JOB_FAILED. Optional sources never affect the outcome, and are turned off too
 * if the JVM gives no answer. */
static enum job_outcome check_sources(struct options *options, struct wait_limit limit,
                                      struct error *err) {
    static const struct job_kind check = {check_in_jvm, sizeof *options, NULL};
    if (!jvm_switch_is_needed(options))
        return JOB_DONE;
    bool is_required = jvm_switch_is_required(options);
    enum job_outcome outcome = is_required || !jvm_call_thread_is_stalled()
                                   ? jvm_job_run(&check, options, limit, err)
                                   : JOB_CANCELLED;
    if (outcome != JOB_DONE && (outcome != JOB_FAILED || !is_required))
        option_set_turn_off(options, options->optional);
    return is_required ? outcome : JOB_DONE;
}

static bool switch_in_jvm(JNIEnv *jni, void *unused, struct error *err) {
    (void)unused, (void)err;
    jvm_switch_apply(jni);
    return true;
}

/* Switching can take seconds, during which the writer thread needs the JVM call thread for other
 * tasks. So it runs as a job, and falls to the JVM call thread only if the job never began. */
static void switch_sources(struct wait_limit limit, bool warns_of_unmatched) {
    static const struct job_kind apply = {switch_in_jvm, 0, NULL};
    struct error err;
    enum job_outcome outcome =
        jvm_switch_is_pending() ? jvm_job_run(&apply, &err, limit, &err) : JOB_DONE;
    if (outcome == JOB_FAILED || outcome == JOB_CANCELLED)
        jvm_call_thread_ask(JVM_CALL_SWITCH, 0);
    else if (outcome == JOB_DONE && warns_of_unmatched)
        calls_warn_of_unmatched();
}

/* With the lock. */
static bool subscribe(const struct consumer *consumer, struct error *err) {
    if (is_shut_down)
        return error_set(err, "the JVM is exiting");
    enum writer_request_result result =
        recording ? recording_subscribe(recording, consumer, err) : REQUEST_REFUSED;
    if (result != REQUEST_REFUSED || consumer->following != FOLLOW_NOTHING)
        return succeeded(result, err);
    return release_recording(false, STOP_TIMEOUT, err) &&
           (recording = recording_start(consumer, err)) != NULL;
}

bool controller_subscribe(const struct consumer *consumer, struct wait_limit limit,
                          struct error *err) {
    struct options options = *consumer->options;
    struct consumer checked = *consumer;
    struct error lack;
    checked.options = &options;
    if (!options_check(&options, err) || !jvm_connection_await(err) || !check_jvm(limit, err))
        return false;

    enum job_outcome outcome = check_sources(&options, limit, &lack);
    bool has_no_answer = outcome == JOB_CANCELLED || outcome == JOB_UNDER_WAY;
    if ((outcome == JOB_FAILED && !consumer_tolerates_unavailable_options(consumer)) ||
        (has_no_answer && (consumer->socket < 0 || wait_limit_is_cancelled(limit)))) {
        *err = lack;
        return false;
    }
    pthread_mutex_lock(&lock);
    bool is_subscribed = subscribe(&checked, err);
    pthread_mutex_unlock(&lock);
    if (is_subscribed && outcome == JOB_FAILED)
        log_warning("%s (the recording goes on without it)", lack.text);
    if (is_subscribed && jvm_switch_is_needed(&options))
        switch_sources(limit, !consumer->is_at_startup && jvm_switch_is_required(&options));
    return is_subscribed;
}

/* With the lock. Sets *needs_jvm if the change switches a source in the JVM. */
static bool plan_change(const char *text, struct options *next, bool *needs_jvm,
                        struct error *err) {
    struct options present;
    if (!succeeded(recording ? recording_get_options(recording, &present, err) : REQUEST_REFUSED,
                   err))
        return false;
    *next = present;
    if (!options_change(next, text, err))
        return false;
    *needs_jvm |= option_set_differing(next, &present, jvm_switch_options()) != 0;
    return true;
}

/* The lock is released while the JVM is asked. Another change can come meanwhile, so the new
 * options are then computed again. */
bool controller_change(const char *text, struct wait_limit limit, struct error *err) {
    struct options next;
    bool needs_jvm = false;
    pthread_mutex_lock(&lock);
    bool is_changed = plan_change(text, &next, &needs_jvm, err);
    if (is_changed && needs_jvm) {
        pthread_mutex_unlock(&lock);
        is_changed = check_sources(&next, limit, err) == JOB_DONE;
        pthread_mutex_lock(&lock);
        is_changed = is_changed && plan_change(text, &next, &needs_jvm, err);
    }
    is_changed = is_changed && succeeded(recording_change(recording, &next, err), err);
    pthread_mutex_unlock(&lock);
    if (is_changed && needs_jvm)
        switch_sources(limit, true);
    else if (jvm_switch_is_pending()) /* A follower has lost an optional source. */
        jvm_call_thread_ask(JVM_CALL_SWITCH, 0);
    return is_changed;
}

bool controller_stop(struct wait_limit limit, struct error *err) {
    bool is_ending = false;
    pthread_mutex_lock(&lock);
    enum writer_request_result result =
        recording ? recording_unsubscribe(recording, &is_ending, err) : REQUEST_REFUSED;
    bool is_stopped = succeeded(result, err);
    if ((is_ending || result == REQUEST_REFUSED) && !release_recording(false, STOP_TIMEOUT, err))
        result = REQUEST_FAILED;
    pthread_mutex_unlock(&lock);
    if (result == REQUEST_FAILED)
        return false;
    if (!jvm_switch_is_worth_waiting_for())
        limit.stall = STALL_THRESHOLD;
    jvm_call_thread_await(limit);
    return is_stopped;
}

bool controller_dump(int socket, int64_t last, struct error *err) {
    pthread_mutex_lock(&lock);
    bool is_sent =
        succeeded(recording ? recording_dump(recording, socket, last, err) : REQUEST_REFUSED, err);
    pthread_mutex_unlock(&lock);
    return is_sent;
}

bool controller_save(const char *path, bool *has_ring, struct error *err) {
    pthread_mutex_lock(&lock);
    bool is_saved = succeeded(
        recording ? recording_save(recording, path, has_ring, err) : REQUEST_REFUSED, err);
    pthread_mutex_unlock(&lock);
    return is_saved;
}

/* Polls, since pthread_mutex_timedlock goes by the wall clock. */
static bool lock_before(int64_t deadline) {
    while (pthread_mutex_trylock(&lock) != 0) {
        if (now() >= deadline)
            return false;
        clock_nanosleep(CLOCK_MONOTONIC, 0, &(struct timespec){.tv_nsec = MILLISECOND}, NULL);
    }
    return true;
}

void controller_shut_down(void) {
    struct error err;
    is_shut_down = true;
    if (!lock_before(now() + EXIT_TIMEOUT))
        return;
    if (!release_recording(true, EXIT_TIMEOUT, &err))
        log_warning("%s", err.text);
    pthread_mutex_unlock(&lock);
    jvm_call_thread_ask(0, EXIT_TIMEOUT); /* No new task: this waits for it to detach. */
}
