/* Receives the JFR chunks that follow an agent's reply on its socket, until the last one comes or
 * the user asks to stop. */
#pragma once
#include "common/buffer.h"
#include "common/error.h"
#include <signal.h>

/* What the stream still waits for after it has been asked to end. */
enum stream_end_mode {
    END_AT_ONCE,
    END_SUBSCRIPTION /* Tells the agent to end it, and waits for its last chunks. */
};

struct chunk_stream {
    int socket, signals;
    sigset_t mask_before;
    enum stream_end_mode end_mode;
    int64_t began, deadline, end_requested; /* Times on clock_now, or 0. */
    int64_t end_timeout;                    /* How long to wait for the last chunks. */
    bool is_complete;                       /* The last chunk has arrived. */
    bool is_aborted;
    struct buffer chunk; /* After STREAM_CHUNK, holds one whole chunk. */
    uint64_t chunk_size;
};

enum stream_event { STREAM_CHUNK, STREAM_IDLE, STREAM_END };

/* From here to chunk_stream_close, Ctrl-C, SIGTERM and SIGHUP are blocked, and end the stream
 * instead of the tool. Call it before sending the request. Call chunk_stream_close only if it
 * succeeds. */
bool chunk_stream_open(struct chunk_stream *stream, struct error *err);
void chunk_stream_close(struct chunk_stream *stream);

/* Starts reading from `socket`, which the caller still owns. If `duration` is not 0, the stream
 * asks to end after that many nanoseconds. */
void chunk_stream_follow(struct chunk_stream *stream, int socket, enum stream_end_mode end_mode,
                         int64_t duration);

/* Waits for the next whole chunk. Returns STREAM_IDLE after 200 ms without data, when `other_fd`
 * (or -1) is readable, or after a signal handler has run. Discards a last chunk that is cut
 * short. */
enum stream_event chunk_stream_next(struct chunk_stream *stream, int other_fd);

/* As chunk_stream_next without waiting, for a caller that polls `socket` and `signals` itself. */
enum stream_event chunk_stream_try_next(struct chunk_stream *stream);

/* Consumes any pending signal, as chunk_stream_next does. Returns whether the user has signalled
 * again after the end was requested, and so will wait no longer. */
bool chunk_stream_is_aborted(struct chunk_stream *stream);

/* Asks the stream to end, as Ctrl-C does. */
void chunk_stream_request_end(struct chunk_stream *stream);

/* The time that the current chunk covers, in nanoseconds. */
uint64_t chunk_stream_chunk_nanos(const struct chunk_stream *stream);

/* Whether we expected the stream to end by now: we asked for that, or `duration` (0 for none) has
 * passed. */
bool chunk_stream_was_due(const struct chunk_stream *stream, int64_t duration);
