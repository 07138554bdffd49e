/* The JVM that a command addresses, and requests to its agent. docs/control.md has the protocol. */
#pragma once
#include "cli/attach/jvms.h"
#include "cli/base/exit_status.h"
#include "common/options.h"

struct target {
    struct process process;
    struct jvm_name name;
    int socket;          /* The last request's connection, on which any chunks follow; or -1. */
    struct buffer reply; /* The latest reply. Its values are safe to print. */
    /* The patterns of our subscription, or empty if we have none. */
    char calls[GLOBS_MAX + 1], latency[GLOBS_MAX + 1];
    struct buffer warned; /* The agent's warnings that have been printed. */
};

typedef bool target_work(struct target *target, void *context, struct error *err);

/* Finds the JVM that `typed` names, and runs `work` on it. Prefixes any error with the JVM's pid
 * and name. */
enum exit_status target_run(const char *typed, target_work *work, void *context, struct error *err);

/* As target_run, for work that only reads the JVM's files, and so also suits a stopped JVM. */
enum exit_status target_run_read_only(const char *typed, target_work *work, void *context,
                                      struct error *err);

/* For a target whose `process` the caller has opened. target_release does not close `process`. */
void target_init(struct target *target);
void target_release(struct target *target);

/* Connects to an agent that is listening. Never attaches. */
bool target_try_connect(struct target *target);

/* Connects to the agent. Attaches first if the agent has lost its socket or, with `may_load`, if it
 * is not loaded. Without `may_load`, a JVM that has no agent is a success, with `socket` set to
 * -1. */
bool target_connect(struct target *target, bool may_load, struct error *err);

/* Sends a request on `socket`, and waits for the reply. Fails if the agent refuses, or if there is
 * no agent. If the request has to wait for the JVM, says so on standard error. */
bool target_request(struct target *target, const char *verb, const char *value, struct error *err);

/* As target_request, for a request with several keys. */
bool target_send(struct target *target, struct buffer *request, struct error *err);

/* For a request that gets several messages: replaces `reply` with the next one. */
bool target_receive(struct target *target, struct error *err);

/* Replaces `reply` with the agent's status, using a separate connection and a short timeout. Leaves
 * `socket` alone. Returns false if the agent does not answer. */
bool target_poll_status(struct target *target);

/* The value for that key in the reply, or "" if there is none. */
const char *target_value(const struct target *target, const char *key);
uint64_t target_number(const struct target *target, const char *key);
bool target_is_recording(const struct target *target);

/* Prints the warnings in the reply that have not been printed before, except those about
 * another pattern for `calls` or `latency`. */
void target_print_warnings(struct target *target);

/* "not loaded", "idle", "recording" or "unknown". Never attaches. */
const char *target_agent_state(struct target *target);
