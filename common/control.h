/* How the tool talks to a loaded agent; docs/control.md has the requests and replies.
 *
 * A message is a list of fields, each a key and a value ended by NULs, and then one more NUL.
 * A tool may meet an agent of another version, so keys are only ever added. */
#pragma once
#include "common/buffer.h"

/* A socket's name is this prefix and the pid as the JVM knows it. If that name was taken, `-` and a
 * random number follow. */
#define CONTROL_PREFIX ".sampler-"
#define CONTROL_DEFAULT_FOLDER "/tmp"

/* What `record`, `top` and `run` also take where the JVM can give it, unless the user names these
 * options. */
#define CONTROL_OPTIONAL "alloc=2mb,lock=1ms,pauses"

/* Options of -agentpath that begin with this are those of `run`. They are not the defaults of later
 * recordings, and CONTROL_OPTIONAL is added to them. */
#define CONTROL_ONCE "once:"

enum { CONTROL_MESSAGE_MAX = 64 * 1024 };

/* The most consumers that one JVM can have, counting its own recording. */
enum { MAX_CONSUMERS = 16 };

/* Set in the last byte of a chunk's header if no chunk follows it. */
enum { CHUNK_IS_LAST = 2 };

/* What Agent_OnAttach returns, which is all that the JVM passes back. The JVM's standard error has
 * the full reason. */
enum attach_result {
    ATTACH_DONE,
    ATTACH_BAD_OPTIONS = 100,
    ATTACH_UNKNOWN_JVM,
    ATTACH_NO_SOCKET,
    ATTACH_NOT_STARTED,
    ATTACH_CONTROL_OFF,
};

void control_put(struct buffer *message, const char *key, const char *value);
void control_put_number(struct buffer *message, const char *key, int64_t value);

/* Ends the message and sends it. Returns false, with errno set, on failure; raises no SIGPIPE. */
bool control_send(int socket, struct buffer *message);

/* Reads one message into an empty buffer, and not a byte more. Returns false, with errno set, on
 * failure: ECONNRESET if it is cut short, EMSGSIZE if it is too long. */
bool control_receive(int socket, struct buffer *message);

/* For a received message, whose `data` points at its first key. The empty key marks the end. These
 * return a key's value, and the key after it. */
const char *control_value(const char *key);
const char *control_next(const char *key);

/* The first value of that key, or NULL. */
const char *control_find(const struct buffer *message, const char *wanted);
