#include "cli/client/target.h"

#include "cli/attach/load_agent.h"
#include "cli/attach/process_fs.h"
#include "cli/attach/readiness.h"
#include "cli/base/clock.h"
#include "cli/base/interrupt.h"
#include "cli/base/name.h"
#include "common/ascii.h"
#include "common/control.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* The agent checks once a second that its socket's file exists, and makes it again if not. */
#define NEW_SOCKET_TIMEOUT (2500 * MILLISECOND)
#define STATUS_POLL_TIMEOUT (5 * SECOND)
#define STATUS_POLL_INTERVAL (500 * MILLISECOND)

void target_init(struct target *target) {
    target->socket = -1;
    target->calls[0] = target->latency[0] = '\0';
    target->reply = target->warned = (struct buffer){0};
}

static void hang_up(struct target *target) {
    if (target->socket >= 0)
        close(target->socket);
    target->socket = -1;
}

void target_release(struct target *target) {
    hang_up(target);
    buffer_free(&target->reply);
    buffer_free(&target->warned);
}

static enum exit_status run_on(const char *typed, bool must_answer, target_work *work,
                               void *context, struct error *err) {
    struct target target = {0};
    if (!jvms_pick(typed, &target.process, err))
        return STATUS_FAILED;
    target_init(&target);
    jvms_identify(&target.process, &target.name);
    bool done =
        (!must_answer || process_check(&target.process, err)) && work(&target, context, err);
    const char *name = target.name.text;
    if (!done)
        error_set(err, "%d%s%.60s%s: %s", target.process.pid, *name ? " (" : "", name,
                  *name ? ")" : "", err->text);
    target_release(&target);
    process_close(&target.process);
    return done ? STATUS_DONE : STATUS_FAILED;
}

enum exit_status target_run(const char *typed, target_work *work, void *context,
                            struct error *err) {
    return run_on(typed, true, work, context, err);
}

enum exit_status target_run_read_only(const char *typed, target_work *work, void *context,
                                      struct error *err) {
    return run_on(typed, false, work, context, err);
}

/* A line of /proc/PID/net/unix ends in the socket's path, after seven other columns. */
static const char *path_in(const char *line) {
    for (int column = 0; column < 7; column++) {
        line += strcspn(line, " ");
        line += strspn(line, " ");
    }
    return line;
}

/* Tries the default path, then each of the JVM's sockets that has the agent's name. Sets *is_listed
 * if the kernel lists such a socket, even if its file has been removed. */
static bool try_connect(struct target *target, bool *is_listed) {
    const struct process *process = &target->process;
    char usual[64];
    snprintf(usual, sizeof usual, CONTROL_DEFAULT_FOLDER "/" CONTROL_PREFIX "%d",
             process->inner_pid);
    hang_up(target);
    target->socket = process_fs_connect(process, usual);

    const char *name = strrchr(usual, '/');
    size_t size = strlen(name);
    struct buffer sockets = {0};
    char *rest = target->socket < 0 && process_read(process, "net/unix", &sockets)
                     ? (char *)sockets.data
                     : NULL;
    while (rest && target->socket < 0) {
        const char *path = path_in(strsep(&rest, "\n")), *last = strrchr(path, '/');
        if (last && strncmp(last, name, size) == 0 && (!last[size] || last[size] == '-')) {
            *is_listed = true;
            target->socket = process_fs_connect(process, path);
        }
    }
    buffer_free(&sockets);
    return target->socket >= 0;
}

bool target_try_connect(struct target *target) { return try_connect(target, &(bool){false}); }

static bool connect_with_retries(struct target *target) {
    bool is_listed = false;
    for (int64_t since = clock_now(); !try_connect(target, &is_listed);)
        if (!is_listed || interrupt_is_due(since) || !clock_wait(since, NEW_SOCKET_TIMEOUT))
            return false;
    return true;
}

bool target_connect(struct target *target, bool may_load, struct error *err) {
    struct mappings mappings;
    if (target_try_connect(target))
        return true;
    if (!readiness_await(&target->process, &mappings, err))
        return false;
    if (!*target->name.text)
        jvms_identify(&target->process, &target->name);
    if (mappings.has_agent ? connect_with_retries(target) : !may_load)
        return true;
    if (!load_agent(&target->process, &mappings, err))
        return mappings.has_agent &&
               error_set(err,
                         "its agent has no socket (control=off, or its folder cannot be written), "
                         "and attaching failed: %s",
                         err->text);
    return target_try_connect(target) ||
           error_set(err, "its agent has no socket, as with control=off; restart the JVM without "
                          "that option");
}

/* name_clean can shorten a key or value, so the message is rebuilt and not cleaned in place. */
static bool receive(int socket, struct buffer *reply) {
    struct buffer raw = {0};
    bool received = control_receive(socket, &raw);
    int cause = errno;
    buffer_clear(reply);
    for (char *key = (char *)raw.data, *next; received && *key; key = next) {
        char *value = (char *)control_value(key);
        next = (char *)control_next(key);
        name_clean(key);
        name_clean(value);
        control_put(reply, key, value);
    }
    buffer_append(reply, "", 1);
    buffer_free(&raw);
    if (reply->failed)
        buffer_free(reply);
    errno = received ? ENOMEM : cause;
    return received && reply->data;
}

static bool no_answer_error(struct error *err) {
    if (errno == EINTR)
        return error_set(err, "interrupted before its agent had answered");
    return error_set(err, "its agent did not answer: %s; if the JVM still runs, try again",
                     errno == EAGAIN ? "timed out" : strerror(errno));
}

/* A busy agent may send its refusal and close before it reads the request, so EPIPE is no error. */
static bool send_request(int socket, struct buffer *request) {
    return control_send(socket, request) || errno == EPIPE;
}

bool target_poll_status(struct target *target) {
    int64_t since = clock_now();
    struct buffer request = {0};
    control_put(&request, "status", "");
    int kept = target->socket;
    target->socket = -1;
    bool answered = target_try_connect(target) && send_request(target->socket, &request) &&
                    interrupt_await_input(target->socket, since, since + STATUS_POLL_TIMEOUT) &&
                    receive(target->socket, &target->reply) && !*target_value(target, "error");
    hang_up(target);
    target->socket = kept;
    buffer_free(&request);
    return answered;
}

/* Times out only if the agent is silent. While its status says that it is waiting for the JVM,
 * there is no limit. */
static bool await_reply(struct target *target) {
    int64_t since = clock_now(), last_heard = since;
    while (!interrupt_await_input(target->socket, since, clock_now() + STATUS_POLL_INTERVAL)) {
        if (errno == EINTR || clock_now() - last_heard > SOCKET_TIMEOUT_SECONDS * SECOND)
            return false;
        if (!target_poll_status(target) || !*target_value(target, "waiting"))
            continue;
        if (last_heard == since)
            fprintf(stderr, "sampler: waiting: %s. Ctrl-C stops waiting\n",
                    target_value(target, "waiting"));
        last_heard = clock_now();
    }
    return true;
}

bool target_send(struct target *target, struct buffer *request, struct error *err) {
    if (target->socket < 0)
        return error_set(err, "is not being sampled; begin with sampler start %d",
                         target->process.pid);
    return send_request(target->socket, request) ? target_receive(target, err)
                                                 : no_answer_error(err);
}

bool target_request(struct target *target, const char *verb, const char *value, struct error *err) {
    struct buffer request = {0};
    control_put(&request, verb, value);
    bool is_answered = target_send(target, &request, err);
    buffer_free(&request);
    return is_answered;
}

bool target_receive(struct target *target, struct error *err) {
    if (!await_reply(target) || !receive(target->socket, &target->reply))
        return no_answer_error(err);
    const char *refusal = control_find(&target->reply, "error");
    return !refusal || error_set(err, "%s", refusal);
}

const char *target_value(const struct target *target, const char *key) {
    const char *value = target->reply.size ? control_find(&target->reply, key) : NULL;
    return value ? value : "";
}

uint64_t target_number(const struct target *target, const char *key) {
    return strtoull(target_value(target, key), NULL, 10);
}

bool target_is_recording(const struct target *target) {
    return strcmp(target_value(target, "state"), "recording") == 0;
}

static bool has_glob(const char *globs, const char *glob, size_t size) {
    for (size_t length; (length = strcspn(globs, "+")) > 0;
         globs += length + (globs[length] == '+'))
        if (length == size && memcmp(globs, glob, size) == 0)
            return true;
    return false;
}

/* A warning about a pattern begins with "calls=GLOBS: " or "latency=GLOBS: ". */
static bool is_about_other_pattern(const struct target *target, const char *line) {
    const char *globs = ascii_after(line, "calls=");
    const char *own = *target->calls ? target->calls : target_value(target, "option.calls");
    if (!globs && (globs = ascii_after(line, "latency=")))
        own = *target->latency ? target->latency : target_value(target, "option.latency");
    for (size_t length; globs && (length = strcspn(globs, "+:")) > 0;
         globs += length + (globs[length] == '+'))
        if (has_glob(own, globs, length))
            return false;
    return globs != NULL;
}

void target_print_warnings(struct target *target) {
    struct buffer *warned = &target->warned;
    for (const char *key = target->reply.size ? (const char *)target->reply.data : ""; *key;
         key = control_next(key)) {
        const char *line = control_value(key);
        size_t size = strlen(line) + 1;
        if (strcmp(key, "warning") != 0 || is_about_other_pattern(target, line) ||
            (warned->size && memmem(warned->data, warned->size, line, size)))
            continue;
        fprintf(stderr, "sampler: warning: %s\n", line);
        buffer_append(warned, line, size);
    }
}

const char *target_agent_state(struct target *target) {
    struct error unused;
    struct mappings mappings;
    bool is_readable = mappings_read(&target->process, &mappings);
    if (is_readable && !mappings.has_agent)
        return "not loaded";
    if (!process_check(&target->process, &unused) || !target_poll_status(target))
        return "unknown";
    return target_is_recording(target) ? "recording" : "idle";
}
