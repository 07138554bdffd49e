/* The JVM that a command is about, and requests to its agent (docs/control.md). */
#pragma once
#include "cli/attach/jvms.h"
#include "cli/base/exit_status.h"

struct target {
    struct process process;
    struct jvm_name name;
    int socket;           /* Of the last request, with any chunks that follow its reply; or -1. */
    struct buffer reply;  /* Its values are safe to print. */
    struct buffer warned; /* The agent's warnings that have been passed on. */
};

typedef bool target_work(struct target *target, void *context, struct error *err);

/* Picks the JVM that the user typed, and runs `work` on it. Errors start with its pid and name. */
enum exit_status target_run(const char *typed, target_work *work, void *context, struct error *err);

/* The same for work that only reads its files, and so also suits one that is stopped. */
enum exit_status target_run_read_only(const char *typed, target_work *work, void *context,
                                      struct error *err);

/* For a target whose `process` the caller has opened. target_release leaves that open. */
void target_init(struct target *target);
void target_release(struct target *target);

/* Connects to an agent that is listening. Never attaches. */
bool target_try_connect(struct target *target);

/* Connects, and attaches if the agent has lost its socket or, with `may_load`, is not loaded.
 * Succeeds with a `socket` of -1 if it is not loaded and may not be. */
bool target_connect(struct target *target, bool may_load, struct error *err);

/* Makes a request on that connection. The agent's refusal is a failure, as is having no agent.
 * If the request has to wait for the JVM, it says so on standard error. */
bool target_request(struct target *target, const char *verb, const char *value, struct error *err);

/* Replaces the reply with the next message, where a request has several. */
bool target_receive(struct target *target, struct error *err);

/* Asks for the status on a connection of its own, and waits little. Leaves `socket` alone. */
bool target_poll_status(struct target *target);

/* A value of the reply, or "". */
const char *target_value(const struct target *target, const char *key);
uint64_t target_number(const struct target *target, const char *key);
bool target_is_recording(const struct target *target);

/* Prints those of the reply's warnings that are new. */
void target_print_warnings(struct target *target);

/* "not loaded", "idle", "recording" or "unknown". Never attaches. */
const char *target_agent_state(struct target *target);
