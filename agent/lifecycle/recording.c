#include "agent/lifecycle/recording.h"

#include "agent/base/log.h"
#include "agent/calls/calls.h"
#include "agent/lifecycle/jvm_call_thread.h"
#include "agent/lifecycle/jvm_connection.h"
#include "agent/lifecycle/jvm_job.h"
#include "agent/probes/probes.h"

#define EXIT_TIMEOUT (10 * SECOND)
#define STOP_TIMEOUT (25 * SECOND)

/* For the recorder. Its holder never waits for a JVM that is stuck. */
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_shut_down;

static bool check_in_jvm(JNIEnv *jni, void *options, struct error *err) {
    return probes_check(jni, options, err);
}

/* Turns off those that the JVM cannot have, and then fails. */
static enum job_outcome check_probes(struct options *options, struct wait_limit patience,
                                     struct error *err) {
    static const struct job_kind check = {check_in_jvm, sizeof *options, NULL};
    return probes_are_any_on(options) ? jvm_job_run(&check, options, patience, err) : JOB_DONE;
}

static bool update_in_jvm(JNIEnv *jni, void *unused, struct error *err) {
    (void)unused, (void)err;
    probes_update(jni);
    return true;
}

/* It can take seconds, in which the envoy is needed for other things. So that only does what a
 * thread of its own has not. */
static void update_probes(struct wait_limit patience, bool warns_of_unmatched) {
    static const struct job_kind update = {update_in_jvm, 0, NULL};
    struct error err;
    enum job_outcome outcome =
        probes_are_pending() ? jvm_job_run(&update, &err, patience, &err) : JOB_DONE;
    if (outcome == JOB_FAILED || outcome == JOB_DROPPED)
        jvm_call_thread_ask(JVM_CALL_PROBES, 0);
    else if (outcome == JOB_DONE && warns_of_unmatched)
        calls_warn_of_unmatched();
}

static bool make_way(struct error *err) {
    if (is_shut_down)
        return error_set(err, "the JVM is exiting");
    if (recorder_is_running(err))
        return error_set(err,
                         "a recording is under way already; follow it with sampler top or sampler "
                         "stream, change it with sampler set, or end it with sampler stop");
    return recorder_stop(false, STOP_TIMEOUT, err);
}

bool recording_start(const struct recording_plan *plan, struct error *err) {
    struct options options = *plan->options;
    struct recording_plan checked = *plan;
    struct error lack;
    checked.options = &options;
    if (!options_check(&options, err) || !jvm_connection_await(err))
        return false;
    pthread_mutex_lock(&turn);
    bool is_free = make_way(err);
    pthread_mutex_unlock(&turn);
    if (!is_free)
        return false;

    enum job_outcome outcome = check_probes(&options, plan->patience, &lack);
    bool has_no_answer = outcome == JOB_DROPPED || outcome == JOB_UNDER_WAY;
    if ((outcome == JOB_FAILED && !recorder_may_do_without(plan)) ||
        (has_no_answer && (plan->owner < 0 || wait_limit_is_cancelled(plan->patience)))) {
        *err = lack;
        return false;
    }
    pthread_mutex_lock(&turn);
    bool started = make_way(err) && recorder_start(&checked, err);
    pthread_mutex_unlock(&turn);
    if (started && outcome == JOB_FAILED)
        log_warning("%s (the recording goes on without it)", lack.text);
    if (started)
        update_probes(plan->patience, !plan->is_at_startup);
    return started;
}

/* With `turn`. */
static bool plan_change(const char *text, struct options *next, struct error *err) {
    if (!recorder_is_running(err))
        return false;
    *next = *recorder_options();
    return options_change(next, text, err);
}

/* Another change can come while the JVM is asked, so the options are then worked out again. */
bool recording_change(const char *text, struct wait_limit patience, struct error *err) {
    struct options next;
    pthread_mutex_lock(&turn);
    bool changed = plan_change(text, &next, err);
    bool switches_probes = changed && probes_differ(&next, recorder_options());
    if (switches_probes) {
        pthread_mutex_unlock(&turn);
        changed = check_probes(&next, patience, err) == JOB_DONE;
        pthread_mutex_lock(&turn);
        changed = changed && plan_change(text, &next, err);
    }
    changed = changed && recorder_change(&next, err);
    pthread_mutex_unlock(&turn);
    if (changed && switches_probes)
        update_probes(patience, true);
    return changed;
}

bool recording_stop(struct wait_limit patience, struct error *err) {
    pthread_mutex_lock(&turn);
    bool was_running = recorder_is_running(err);
    bool stopped = recorder_stop(false, STOP_TIMEOUT, err);
    pthread_mutex_unlock(&turn);
    if (!probes_are_pending())
        patience.stall = STALL_THRESHOLD;
    if (stopped)
        jvm_call_thread_await(patience);
    return stopped && was_running;
}

void recording_shut_down(void) {
    struct error err;
    struct timespec deadline = now_as_timespec(now() + EXIT_TIMEOUT);
    is_shut_down = true;
    if (pthread_mutex_clocklock(&turn, CLOCK_MONOTONIC, &deadline))
        return;
    if (!recorder_stop(true, EXIT_TIMEOUT, &err))
        log_warning("%s", err.text);
    pthread_mutex_unlock(&turn);
    jvm_call_thread_ask(0, EXIT_TIMEOUT);
}
