#include "agent/lifecycle/status.h"

#include "agent/base/clock.h"
#include "agent/base/log.h"
#include "agent/base/seccomp.h"
#include "agent/lifecycle/jvm_call_thread.h"
#include "agent/lifecycle/jvm_connection.h"
#include "agent/lifecycle/jvm_job.h"
#include "common/control.h"
#include "common/version.h"
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct options latest_options;
static struct status latest;

void status_set_options(const struct options *options) {
    pthread_mutex_lock(&lock);
    latest_options = *options;
    pthread_mutex_unlock(&lock);
}

void status_set(const struct status *status) {
    pthread_mutex_lock(&lock);
    latest = *status;
    pthread_mutex_unlock(&lock);
}

static void put_option(void *message, const char *name, const char *value) {
    char key[64];
    snprintf(key, sizeof key, "option.%s", name);
    control_put(message, key, value);
}

static void put_warning(void *message, const char *line) { control_put(message, "warning", line); }

static void put_recording(struct buffer *message, const struct status *status) {
#define AS_KEY(field, unit, description) "health." #field,
    static const char *const health_keys[] = {HEALTH_FIELDS(AS_KEY)};
    control_put_number(message, "elapsed",
                       (status->is_recording ? now() : status->ended) - status->began);
    control_put_number(message, "samples", status->samples);
    control_put(message, "timer", status->timer);
    control_put_number(message, "signal", status->signal);
    if (status->file[0])
        control_put(message, "file", status->file);
    if (status->stream[0])
        control_put(message, "stream", status->stream);
    if (status->is_recording && options_is_on(latest_options.ring)) {
        control_put_number(message, "ringSamples", status->ring.amount);
        control_put_number(message, "ringSpan", status->ring.nanos);
        control_put_number(message, "ringBytes", status->ring_bytes);
    }
    control_put_number(message, "readers", status->is_recording ? status->readers : 0);
    control_put_number(message, "missedByReaders", status->missed_by_readers);
    for (int i = 0; i < HEALTH_FIELD_COUNT; i++)
        control_put_number(message, health_keys[i], status->health[i]);
}

/* What limits the agent in this process. */
static void put_limits(struct buffer *message) {
    struct error why;
    if (!jvm_connection_is_possible(&why))
        control_put(message, "unavailable", why.text);
    if (jvm_call_thread_is_stalled() || jvm_job_is_any_stalled())
        control_put(message, "waiting",
                    "the JVM does not respond, as when a thread keeps it from a safepoint, so "
                    "what needs it is queued");
    if (seccomp_is_on())
        control_put(message, "seccomp",
                    "a filter is on, so perf is used only if a child process has survived it");
}

void status_put(struct buffer *message) {
    pthread_mutex_lock(&lock);
    control_put(message, "state", latest.is_recording ? "recording" : "idle");
    control_put(message, "version", version_string);
    options_list(&latest_options, put_option, message);
    if (latest.began)
        put_recording(message, &latest);
    pthread_mutex_unlock(&lock);
    put_limits(message);
    log_list_warnings(put_warning, message);
}
