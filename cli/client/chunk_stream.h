/* The chunks that follow an agent's reply, until they end or the user has had enough. */
#pragma once
#include "common/buffer.h"
#include "common/error.h"
#include <signal.h>

/* What is waited for once the feed has been asked to end. */
enum stream_end_mode {
    END_AT_ONCE,
    END_AFTER_FLUSH, /* One more chunk, which has the samples until now. */
    END_RECORDING    /* The recording is ours: it ends too, and its last chunks come. */
};

struct chunk_stream {
    int socket, signals;
    sigset_t mask_before;
    enum stream_end_mode end_mode;
    int64_t began, deadline, end_requested; /* On clock_now, or 0. */
    int64_t end_timeout;                    /* For the last chunks. */
    bool is_complete;                       /* The last chunk has come. */
    bool is_aborted;
    struct buffer chunk; /* After STREAM_CHUNK, all of one. */
    uint64_t chunk_size;
};

enum stream_event { STREAM_CHUNK, STREAM_IDLE, STREAM_END };

/* From here to chunk_stream_close, Ctrl-C, SIGTERM and SIGHUP end the feed and not the tool. Call
 * it before the request, and chunk_stream_close after success. */
bool chunk_stream_open(struct chunk_stream *stream, struct error *err);
void chunk_stream_close(struct chunk_stream *stream);

/* The socket stays the caller's. With a `duration`, the feed asks to end after so long. */
void chunk_stream_follow(struct chunk_stream *stream, int socket, enum stream_end_mode end_mode,
                         int64_t duration);

/* STREAM_IDLE comes after a fifth of a second with no chunk, when `other_fd` (or -1) can be read,
 * and after a signal's handler. A chunk that is cut short is left out. */
enum stream_event chunk_stream_next(struct chunk_stream *stream, int other_fd);

/* The same without the wait, for a caller that itself polls `socket` and `signals`. */
enum stream_event chunk_stream_try_next(struct chunk_stream *stream);

/* Takes any signal that has come, as chunk_stream_next does. Returns whether the user, who has
 * asked for the end before, will wait no longer. */
bool chunk_stream_is_aborted(struct chunk_stream *stream);

/* As Ctrl-C does. */
void chunk_stream_request_end(struct chunk_stream *stream);

/* How much time the chunk covers, in nanoseconds. */
uint64_t chunk_stream_chunk_nanos(const struct chunk_stream *stream);

/* Whether we expected the stream to end by now: we asked for that, or `duration` (0 for none) has
 * passed. */
bool chunk_stream_was_due(const struct chunk_stream *stream, int64_t duration);
