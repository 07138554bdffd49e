#include "agent/control/requests.h"

#include "agent/base/agent_thread.h"
#include "agent/control/counter_listing.h"
#include "agent/lifecycle/defaults.h"
#include "agent/lifecycle/recording.h"
#include "agent/lifecycle/status.h"
#include "common/control.h"
#include "common/version.h"
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_THREADS = 32 };

/* For as long as the tool waits. */
static struct wait_limit patience_of(int connection) {
    return (struct wait_limit){INT64_MAX, connection};
}

static bool begin(const char *preset, const char *text, struct recording_plan plan,
                  struct error *err) {
    struct options options;
    plan.options = &options;
    return defaults_apply(preset, text, &options, err) && recording_start(&plan, err);
}

static bool status(int connection, const char *value, struct error *err) {
    (void)connection, (void)value, (void)err;
    return true;
}

static bool start(int connection, const char *value, struct error *err) {
    return begin("quiet", value,
                 (struct recording_plan){.owner = -1, .patience = patience_of(connection)}, err);
}

static bool set(int connection, const char *value, struct error *err) {
    return recording_change(value, patience_of(connection), err);
}

static bool stop(int connection, const char *value, struct error *err) {
    (void)value;
    return recording_stop(patience_of(connection), err);
}

static bool stream(int connection, const char *value, struct error *err) {
    (void)value;
    return recorder_stream(connection, err);
}

static bool record(int connection, const char *value, struct error *err) {
    return begin(
        "quiet,file=off,stream=off,ring=off,rotate=off,keep=off,duration=off", value,
        (struct recording_plan){.owner = connection, .patience = {STALL_THRESHOLD, connection}},
        err);
}

static bool dump(int connection, const char *value, struct error *err) {
    char *end;
    long long last = strtoll(value, &end, 10);
    if (*end || last < 0)
        return error_set(err, "dump %.40s: not a number of nanoseconds", value);
    return recorder_dump(connection, last, err);
}

static const struct verb {
    const char *name;
    bool (*run)(int connection, const char *value, struct error *err);
    bool has_own_reply; /* If it succeeds: more follows that. */
    bool may_wait;      /* For the JVM, the disk or the tool. */
} verbs[] = {
    {"status", status, false, false},
    {"start", start, false, true},
    {"set", set, false, true},
    {"stop", stop, false, true},
    {"stream", stream, true, true},
    {"record", record, true, true},
    {"dump", dump, true, true},
    {"counters", counter_listing_send_counters, true, true},
    {"calls", counter_listing_send_calls, true, true},
};

void requests_refuse(int connection, const char *reason) {
    struct buffer reply = {0};
    control_put(&reply, "error", reason);
    control_send(connection, &reply);
    buffer_free(&reply);
    close(connection);
}

struct request {
    int connection;
    const struct verb *verb;
    struct buffer message;
};

static atomic_uint threads;

static void release(struct request *request) {
    buffer_free(&request->message);
    free(request);
}

static void *carry_out(void *argument) {
    struct request *request = argument;
    struct buffer reply = {0};
    struct error err;
    int connection = request->connection;
    if (!request->verb->run(connection, control_value((const char *)request->message.data), &err)) {
        requests_refuse(connection, err.text);
    } else {
        if (!request->verb->has_own_reply) {
            status_put(&reply);
            control_send(connection, &reply);
        }
        close(connection);
    }
    buffer_free(&reply);
    release(request);
    threads--;
    return NULL;
}

/* Takes over the request, unless it returns false. A process that can start no thread can still
 * dump or stop its recording. */
static bool dispatch(struct request *request, struct error *err) {
    const char *key = (const char *)request->message.data;
    const struct verb *verb = verbs, *end = verbs + sizeof verbs / sizeof *verbs;
    while (verb < end && strcmp(verb->name, key) != 0)
        verb++;
    if (verb == end)
        return error_set(err,
                         "%.40s: the agent in that JVM, version %s, has no such "
                         "request; use the tool of the same version",
                         key, version_string);
    if (verb->may_wait && threads == MOST_THREADS)
        return error_set(err, "%d requests are waiting already; interrupt one of them",
                         MOST_THREADS);
    request->verb = verb;
    threads++;
    if (!verb->may_wait ||
        !agent_thread_start(NULL, TABLE_PRIVATE, "sampler-request", carry_out, request, err))
        carry_out(request);
    return true;
}

void requests_answer(int connection) {
    struct request *request = calloc(1, sizeof *request);
    struct error err;
    if (!request) {
        close(connection);
        return;
    }
    request->connection = connection;
    if (!control_receive(connection, &request->message)) {
        close(connection);
        release(request);
    } else if (!dispatch(request, &err)) {
        requests_refuse(connection, err.text);
        release(request);
    }
}
