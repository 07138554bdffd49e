#include "agent/control/requests.h"

#include "agent/control/listing.h"
#include "agent/defaults.h"
#include "agent/hotspot/jvm.h"
#include "agent/recording.h"
#include "agent/status.h"
#include "common/control.h"
#include <stdlib.h>
#include <string.h>

/* The thread is a Java thread only for this long, so the application hardly ever sees it. */
static bool begin(const char *text, int owner, struct error *err) {
    struct options options;
    if (!defaults_apply(owner < 0
                            ? "quiet"
                            : "quiet,file=off,stream=off,ring=off,rotate=off,keep=off,duration=off",
                        text, &options, err))
        return false;
    JNIEnv *jni = jvm_attach_or_refuse("sampler-control", err);
    if (!jni)
        return false;
    bool started = recording_start(jni, &(struct recording_plan){&options, false, owner}, err);
    (*jvm.vm)->DetachCurrentThread(jvm.vm);
    return started;
}

static bool status(int connection, const char *value, struct error *err) {
    (void)connection, (void)value, (void)err;
    return true;
}

static bool start(int connection, const char *value, struct error *err) {
    (void)connection;
    return begin(value, -1, err);
}

static bool set(int connection, const char *value, struct error *err) {
    (void)connection;
    return recording_change(value, err);
}

static bool stop(int connection, const char *value, struct error *err) {
    (void)connection, (void)value;
    return recording_stop(err);
}

static bool stream(int connection, const char *value, struct error *err) {
    (void)value;
    return recording_stream(connection, err);
}

static bool record(int connection, const char *value, struct error *err) {
    return begin(value, connection, err);
}

static bool dump(int connection, const char *value, struct error *err) {
    char *end;
    long long last = strtoll(value, &end, 10);
    if (*end || last < 0)
        return error_set(err, "dump %.40s: not a number of nanoseconds", value);
    return recording_dump(connection, last, err);
}

static const struct verb {
    const char *name;
    bool (*run)(int connection, const char *value, struct error *err);
    bool has_own_reply; /* If it succeeds: more follows that. */
} verbs[] = {
    {"status", status, false},
    {"start", start, false},
    {"set", set, false},
    {"stop", stop, false},
    {"stream", stream, true},
    {"record", record, true},
    {"dump", dump, true},
    {"counters", listing_send_counters, true},
    {"calls", listing_send_calls, true},
};

void requests_refuse(int connection, const char *reason) {
    struct buffer reply = {0};
    control_put(&reply, "error", reason);
    control_send(connection, &reply);
    buffer_free(&reply);
}

static bool carry_out(int connection, const char *key, struct error *err) {
    const struct verb *verb = verbs, *end = verbs + sizeof verbs / sizeof *verbs;
    while (verb < end && strcmp(verb->name, key) != 0)
        verb++;
    if (verb == end)
        return error_set(err,
                         "%.40s: the agent in that JVM, version " SAMPLER_VERSION ", has no such "
                         "request; use the tool of the same version",
                         key);
    if (!verb->run(connection, control_value(key), err))
        return false;
    if (!verb->has_own_reply) {
        struct buffer reply = {0};
        status_put(&reply);
        control_send(connection, &reply);
        buffer_free(&reply);
    }
    return true;
}

void requests_answer(int connection) {
    struct buffer request = {0};
    struct error err;
    if (control_receive(connection, &request) &&
        !carry_out(connection, (const char *)request.data, &err))
        requests_refuse(connection, err.text);
    buffer_free(&request);
}
