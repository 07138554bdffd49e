#include "agent/control/counter_listing.h"

#include "agent/base/health.h"
#include "agent/calls/methods.h"
#include "agent/counters/counters.h"
#include "agent/counters/java_clients.h"
#include "agent/lifecycle/jvm_connection.h"
#include "agent/lifecycle/jvm_job.h"
#include "common/control.h"
#include "common/version.h"
#include <string.h>

enum { MAX_TEXT = CONTROL_MESSAGE_MAX / 2 };

/* The messages are sent only once all are built, so that no lock is held while a slow tool
 * reads. */
struct reply {
    struct buffer messages;
    bool is_by_thread;
    const struct metric *counter; /* The counter whose per-thread values are being listed. */
};

static void begin_reply(struct buffer *messages) {
    control_put(messages, "version", version_string);
    buffer_append(messages, "", 1);
}

static void send_reply(int connection, struct buffer *messages) {
    control_put(messages, "end", "");
    control_send(connection, messages);
    buffer_free(messages);
}

static void put_entry(struct buffer *out, const struct perf_entry *entry) {
    control_put(out, "name", entry->name);
    control_put(out, "kind", perf_kind_names[entry->kind]);
    control_put(out, "unit", perf_unit_names[entry->unit]);
    if (entry->text)
        control_put(out, "text", strlen(entry->text) < MAX_TEXT ? entry->text : "");
    else
        control_put_number(out, "value", entry->value);
}

static void take_entry(void *context, const struct perf_entry *entry) {
    struct reply *reply = context;
    put_entry(&reply->messages, entry);
    buffer_append(&reply->messages, "", 1);
}

static void take_part(void *context, const char *thread, int64_t id, int64_t count) {
    struct reply *reply = context;
    const struct metric_spec *spec = &reply->counter->spec;
    put_entry(&reply->messages,
              &(struct perf_entry){spec->name, NULL, count, PERF_COUNTER, spec->unit});
    control_put(&reply->messages, "thread", thread);
    control_put_number(&reply->messages, "id", id);
    buffer_append(&reply->messages, "", 1);
}

static bool list_counters(JNIEnv *jni, void *data, struct error *err) {
    (void)err;
    struct reply *reply = data;
    begin_reply(&reply->messages);
    java_clients_find(jni);
    if (reply->is_by_thread) {
        for (unsigned i = 0; i < metrics_total(); i++)
            if ((reply->counter = metrics_at(i))->spec.kind == METRIC_COUNTER)
                counters_list_parts(jni, reply->counter, take_part, reply);
        return true;
    }
    counters_read(jni);
    counters_list(take_entry, reply);
    for (int field = 0; field < HEALTH_FIELD_COUNT; field++) {
        struct perf_entry entry = health_entry((enum health_field)field);
        take_entry(reply, &entry);
    }
    return true;
}

static void discard_reply(void *reply) { buffer_free(&((struct reply *)reply)->messages); }

bool counter_listing_send_counters(int connection, const char *by, struct error *err) {
    static const struct job_kind listing = {list_counters, sizeof(struct reply), discard_reply};
    struct reply reply = {.is_by_thread = strcmp(by, "thread") == 0};
    if (!jvm_connection_await(err) ||
        jvm_job_run(&listing, &reply, (struct wait_limit){INT64_MAX, connection}, err) != JOB_DONE)
        return false;
    send_reply(connection, &reply.messages);
    return true;
}

static void take_method(void *messages, const struct counted_method *method,
                        const uint64_t counts[2]) {
    control_put(messages, "class", method->holder);
    control_put(messages, "name", method->name);
    control_put(messages, "descriptor", method->descriptor);
    control_put_number(messages, "entries", (int64_t)counts[0]);
    control_put_number(messages, "backedges", (int64_t)counts[1]);
    if (method->is_hot)
        control_put(messages, "hot", "");
    if (method->skipped)
        control_put(messages, "skipped", method->skipped);
    buffer_append(messages, "", 1);
}

void counter_listing_send_calls(int connection) {
    struct buffer messages = {0};
    begin_reply(&messages);
    methods_list(take_method, &messages);
    send_reply(connection, &messages);
}
