#include "agent/control/requests.h"

#include "agent/base/agent_thread.h"
#include "agent/base/log.h"
#include "agent/control/counter_listing.h"
#include "agent/lifecycle/controller.h"
#include "agent/lifecycle/defaults.h"
#include "agent/lifecycle/status.h"
#include "agent/model/option_set.h"
#include "common/control.h"
#include "common/version.h"
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_THREADS = 32 };

/* A tool's subscription has no output but its socket. */
#define TOOL_PRESET "quiet,file=off,stream=off,ring=off,rotate=off,keep=off,duration=off"

struct request {
    int connection;
    const struct verb *verb;
    struct buffer message;
};

static const char *value_of(const struct request *request) {
    return control_value((const char *)request->message.data);
}

/* Waits for the JVM for as long as the tool stays connected. */
static struct wait_limit until_hang_up(const struct request *request) {
    return (struct wait_limit){INT64_MAX, request->connection};
}

static bool status(const struct request *request, struct error *err) {
    (void)request, (void)err;
    return true;
}

static bool start(const struct request *request, struct error *err) {
    struct options options;
    return defaults_apply("quiet", value_of(request), &options, err) &&
           controller_subscribe(&(struct consumer){&options, .socket = -1}, until_hang_up(request),
                                err);
}

/* An earlier warning may no longer hold, and would seem to be about this change. */
static bool set(const struct request *request, struct error *err) {
    log_flush();
    unsigned old_warnings = log_warning_count();
    if (!controller_change(value_of(request), until_hang_up(request), err))
        return false;
    log_flush();
    struct buffer reply = {0};
    status_put_changed(&reply, old_warnings);
    control_send(request->connection, &reply);
    buffer_free(&reply);
    return true;
}

static bool stop(const struct request *request, struct error *err) {
    return controller_stop(until_hang_up(request), err);
}

/* Turns on what the keys `needed` and `optional` name, unless the user has set it. A request with
 * `follow` has no options from the user. */
static bool add_options(const struct request *request, struct options *options, uint64_t declined,
                        struct error *err) {
    struct options typed, additions;
    options_init(&typed);
    if (!options_parse(&typed, value_of(request), err) ||
        !option_set_parse_additions(&additions, control_find(&request->message, "needed"),
                                    control_find(&request->message, "optional"), err))
        return false;
    if (!control_find(&request->message, "follow"))
        option_set_turn_off(&additions, typed.given);
    option_set_add(options, &additions, declined);
    return true;
}

/* A follower gets its sources from the consumer that it follows. Its own are turned off here, so
 * that the JVM is asked only about its additions. */
static bool subscribe(const struct request *request, enum following following, bool accepts_any,
                      struct error *err) {
    const char *command = control_find(&request->message, "command"),
               *pid = control_find(&request->message, "pid");
    struct options options;
    struct consumer consumer = {&options, request->connection,
                                .name.pid = pid ? strtoll(pid, NULL, 10) : 0,
                                .following = following, .accepts_any = accepts_any};
    snprintf(consumer.name.command, sizeof consumer.name.command, "%s",
             command ? command : (const char *)request->message.data);
    if (!defaults_apply(TOOL_PRESET, value_of(request), &options, err))
        return false;
    if (following != FOLLOW_NOTHING)
        option_set_turn_off(&options, option_set_changeable());
    if (!add_options(request, &options, following == FOLLOW_NOTHING ? options.given : 0, err))
        return false;
    if (following == FOLLOW_RECORDING && options.duration)
        consumer.following = FOLLOW_SETTINGS;
    return controller_subscribe(&consumer,
                                (struct wait_limit){STALL_THRESHOLD, request->connection}, err);
}

static bool record(const struct request *request, struct error *err) {
    const char *follow = control_find(&request->message, "follow");
    return (follow && status_has_own_recording() &&
            subscribe(request,
                      strcmp(follow, "recording") == 0 ? FOLLOW_RECORDING : FOLLOW_SETTINGS, false,
                      err)) ||
           subscribe(request, FOLLOW_NOTHING, false, err);
}

static bool stream(const struct request *request, struct error *err) {
    return subscribe(request, FOLLOW_RECORDING, true, err);
}

static bool dump(const struct request *request, struct error *err) {
    char *end;
    long long last = strtoll(value_of(request), &end, 10);
    if (*end || last < 0)
        return error_set(err, "dump %.40s: not a number of nanoseconds", value_of(request));
    return controller_dump(request->connection, last, err);
}

static bool counters(const struct request *request, struct error *err) {
    return counter_listing_send_counters(request->connection, value_of(request), err);
}

static bool calls(const struct request *request, struct error *err) {
    (void)err;
    counter_listing_send_calls(request->connection);
    return true;
}

static const struct verb {
    const char *name;
    bool (*run)(const struct request *request, struct error *err);
    void (*put_reply)(struct buffer *message); /* After success; NULL if `run` has replied. */
    bool may_wait;                             /* It can block on the JVM, the disk or the tool. */
} verbs[] = {
    {"status", status, status_put, false},
    {"start", start, status_put, true},
    {"set", set, NULL, true},
    {"stop", stop, status_put_ended, true},
    {"stream", stream, NULL, true},
    {"record", record, NULL, true},
    {"dump", dump, NULL, true},
    {"counters", counters, NULL, true},
    {"calls", calls, NULL, true},
};

void requests_refuse(int connection, const char *reason) {
    struct buffer reply = {0};
    control_put(&reply, "error", reason);
    control_send(connection, &reply);
    buffer_free(&reply);
    close(connection);
}

static atomic_uint threads;

static void release(struct request *request) {
    buffer_free(&request->message);
    free(request);
}

static void *run_request(void *argument) {
    struct request *request = argument;
    struct buffer reply = {0};
    struct error err;
    int connection = request->connection;
    if (!request->verb->run(request, &err)) {
        requests_refuse(connection, err.text);
    } else {
        if (request->verb->put_reply) {
            request->verb->put_reply(&reply);
            control_send(connection, &reply);
        }
        close(connection);
    }
    buffer_free(&reply);
    release(request);
    threads--;
    return NULL;
}

/* Takes ownership of the request, unless it returns false. If no thread can be started, the request
 * runs on this one, so that such a process can still dump or stop its recording. */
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
    if (verb->may_wait && threads == MAX_THREADS)
        return error_set(err, "%d requests are waiting already; interrupt one of them",
                         MAX_THREADS);
    request->verb = verb;
    threads++;
    if (!verb->may_wait ||
        !agent_thread_start(NULL, TABLE_PRIVATE, "sampler-request", run_request, request, err))
        run_request(request);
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
