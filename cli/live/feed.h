/* The chunks that follow an agent's reply, until they end or the user has had enough. */
#pragma once
#include "common/buffer.h"
#include "common/error.h"
#include <signal.h>

/* What is waited for once the feed has been asked to end. */
enum feed_ending {
    FEED_ENDS_AT_ONCE,
    FEED_ENDS_AT_FLUSH, /* One more chunk, which has the samples until now. */
    FEED_ENDS_RECORDING /* The recording is ours: it ends too, and its last chunks come. */
};

struct feed {
    int socket, signals;
    sigset_t mask_before;
    enum feed_ending ending;
    int64_t began, deadline, asked_to_end; /* On clock_now, or 0. */
    int64_t patience;                      /* For the last chunks. */
    bool is_whole;                         /* The last chunk has come. */
    bool is_urged;
    struct buffer chunk; /* After FEED_CHUNK, all of one. */
    uint64_t chunk_size;
};

enum feed_event { FEED_CHUNK, FEED_PAUSE, FEED_END };

/* From here to feed_close, Ctrl-C, SIGTERM and SIGHUP end the feed and not the tool. Call it before
 * the request, and feed_close after success. */
bool feed_open(struct feed *feed, struct error *err);
void feed_close(struct feed *feed);

/* The socket stays the caller's. With a `duration`, the feed asks to end after so long. */
void feed_follow(struct feed *feed, int socket, enum feed_ending ending, int64_t duration);

/* FEED_PAUSE comes after a fifth of a second with no chunk, when `other_fd` (or -1) can be read,
 * and after a signal's handler. A chunk that is cut short is left out. */
enum feed_event feed_next(struct feed *feed, int other_fd);

/* The same without the wait, for a caller that itself polls `socket` and `signals`. */
enum feed_event feed_take(struct feed *feed);

/* Takes any signal that has come, as feed_next does. Returns whether the user, who has asked for
 * the end before, will wait no longer. */
bool feed_is_urged(struct feed *feed);

/* As Ctrl-C does. */
void feed_ask_to_end(struct feed *feed);

/* How much time the chunk covers, in nanoseconds. */
uint64_t feed_chunk_span(const struct feed *feed);
