#include "agent/lifecycle/status.h"

#include "agent/base/clock.h"
#include "agent/base/log.h"
#include "agent/base/seccomp.h"
#include "agent/lifecycle/jvm_call_thread.h"
#include "agent/lifecycle/jvm_connection.h"
#include "agent/lifecycle/jvm_job.h"
#include "agent/model/option_set.h"
#include "agent/sources/jvm_switch.h"
#include "common/version.h"
#include <pthread.h>
#include <string.h>

enum { SUMMARY_SIZE = 1024 };

struct published {
    struct status status;
    struct options options;
};

struct listed_tool {
    struct consumer_name name;
    int64_t began, samples;
    char options[SUMMARY_SIZE];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct published running, ended; /* `running` is valid only while its status is_recording. */
static struct listed_tool listed[MAX_CONSUMERS];
static unsigned listed_count;
static char combined_summary[SUMMARY_SIZE]; /* Empty unless there are several consumers. */

void status_set_defaults(const struct options *options) {
    pthread_mutex_lock(&lock);
    ended.options = *options;
    pthread_mutex_unlock(&lock);
}

struct summary {
    char *text;
    /* The set of options to show, shifted right as options_list goes through them. */
    uint64_t wanted;
};

static void add_to_summary(void *context, const char *name, const char *value) {
    struct summary *summary = context;
    char *text = summary->text;
    size_t used = strlen(text);
    if (summary->wanted & 1)
        snprintf(text + used, SUMMARY_SIZE - used, "%s%s=%s", used ? "," : "", name, value);
    summary->wanted >>= 1;
}

/* The summary has the two CPU intervals, and each other option that says what is sampled and
 * differs from its default. */
static void summarize(char text[SUMMARY_SIZE], const struct options *options, uint64_t candidates) {
    struct options defaults;
    options_init(&defaults);
    uint64_t shown = option_set_differing(options, &defaults, candidates | option_set_changeable());
    text[0] = '\0';
    options_list(options, add_to_summary,
                 &(struct summary){text, (shown | OPTION_BIT(java) | OPTION_BIT(native)) &
                                             ~OPTION_BIT(interval)});
}

static void list_tool(struct listed_tool *entry, const struct status_tool *tool) {
    *entry = (struct listed_tool){*tool->name, tool->status->began, tool->status->samples, ""};
    summarize(entry->options, tool->options, OPTION_BIT(depth) | OPTION_BIT(duration));
}

static void store(struct published *to, const struct status *status, const struct options *options,
                  struct status_totals totals) {
    to->status = *status;
    to->status.readers = totals.readers;
    to->status.missed_by_readers = totals.missed_by_readers;
    to->options = *options;
}

void status_publish(const struct status *status, const struct options *options,
                    struct status_totals totals, const struct status_tool *tools, unsigned count,
                    const struct options *combined) {
    pthread_mutex_lock(&lock);
    combined_summary[0] = '\0';
    if (combined)
        summarize(combined_summary, combined, OPTION_BIT(depth));
    store(&running, status, options, totals);
    for (listed_count = 0; listed_count < count; listed_count++)
        list_tool(&listed[listed_count], &tools[listed_count]);
    pthread_mutex_unlock(&lock);
}

void status_publish_end(const struct status *status, const struct options *options,
                        struct status_totals totals, bool was_last) {
    pthread_mutex_lock(&lock);
    store(&ended, status, options, totals);
    if (was_last) {
        running.status.is_recording = false;
        listed_count = 0;
        combined_summary[0] = '\0';
    }
    pthread_mutex_unlock(&lock);
}

static void put_option(void *message, const char *name, const char *value) {
    char key[64];
    snprintf(key, sizeof key, "option.%s", name);
    control_put(message, key, value);
}

static void put_warning(void *message, const char *line) { control_put(message, "warning", line); }

static void put_consumer(struct buffer *message, const struct status *status,
                         const struct options *options) {
#define AS_KEY(field, unit, description) "health." #field,
    static const char *const health_keys[] = {HEALTH_FIELDS(AS_KEY)};
    control_put(message, "state", status->is_recording ? "recording" : "idle");
    control_put(message, "version", version_string);
    options_list(options, put_option, message);
    if (!status->began)
        return;
    if (status->tool[0])
        control_put(message, "tool", status->tool);
    control_put_number(message, "elapsed",
                       (status->is_recording ? now() : status->ended) - status->began);
    control_put_number(message, "samples", status->samples);
    control_put(message, "timer", status->timer);
    control_put_number(message, "signal", status->signal);
    if (status->file[0])
        control_put(message, "file", status->file);
    if (status->stream[0])
        control_put(message, "stream", status->stream);
    if (status->is_recording && options_is_on(options->ring)) {
        control_put_number(message, "ringSamples", status->ring.amount);
        control_put_number(message, "ringSpan", status->ring.nanos);
        control_put_number(message, "ringBytes", status->ring_bytes);
    }
    control_put_number(message, "readers", status->readers);
    control_put_number(message, "missedByReaders", status->missed_by_readers);
    for (int i = 0; i < HEALTH_FIELD_COUNT; i++)
        control_put_number(message, health_keys[i], status->health[i]);
}

/* With the lock. */
static void put_tools(struct buffer *message) {
    if (combined_summary[0])
        control_put(message, "combined", combined_summary);
    for (const struct listed_tool *tool = listed; tool < listed + listed_count; tool++) {
        control_put(message, "consumer", tool->name.command);
        control_put_number(message, "consumer.pid", tool->name.pid);
        control_put_number(message, "consumer.elapsed", now() - tool->began);
        control_put_number(message, "consumer.samples", tool->samples);
        control_put(message, "consumer.options", tool->options);
    }
}

/* What limits the agent in this process, and its warnings. */
static void put_problems(struct buffer *message, unsigned old_warnings) {
    struct error why;
    if (!jvm_connection_is_possible(&why))
        control_put(message, "unavailable", why.text);
    if (jvm_call_thread_is_stalled() || jvm_job_is_any_stalled())
        control_put(message, "waiting",
                    "the JVM does not respond, as when a thread keeps it from a safepoint, so "
                    "what needs it is queued");
    if (jvm_switch_is_pending())
        control_put(message, "switching",
                    "calls, latency, alloc or lock are being turned on or off");
    if (seccomp_is_on())
        control_put(message, "seccomp",
                    "a filter is on, so perf is used only if a child process has survived it");
    log_list_warnings(old_warnings, put_warning, message);
}

static void put_published(struct buffer *message, bool prefers_running, unsigned old_warnings) {
    pthread_mutex_lock(&lock);
    const struct published *shown =
        prefers_running && running.status.is_recording ? &running : &ended;
    put_consumer(message, &shown->status, &shown->options);
    put_tools(message);
    pthread_mutex_unlock(&lock);
    put_problems(message, old_warnings);
}

bool status_has_own_recording(void) {
    pthread_mutex_lock(&lock);
    bool has_one = running.status.is_recording && !running.status.tool[0];
    pthread_mutex_unlock(&lock);
    return has_one;
}

void status_put(struct buffer *message) { put_published(message, true, 0); }

void status_put_changed(struct buffer *message, unsigned old_warnings) {
    put_published(message, true, old_warnings);
}

void status_put_ended(struct buffer *message) { put_published(message, false, 0); }

void status_put_consumer(struct buffer *message, const struct status *status,
                         const struct options *options) {
    put_consumer(message, status, options);
    if (status->is_following)
        control_put(message, "following", "");
    put_problems(message, 0);
}
