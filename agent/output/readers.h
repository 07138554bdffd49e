/* The sockets and the FIFO that get chunks. Nothing here blocks: a reader that falls behind misses
 * whole chunks, and the Health in its next chunk says so. For one thread at a time. */
#pragma once
#include "agent/output/ring.h"

enum { MAX_READERS = 16 };

enum reader_kind {
    READER_NONE,
    READER_CONSUMER, /* A tool, whose subscription ends when it hangs up. */
    READER_FIFO,     /* The FIFO's reader may come and go. */
    READER_DUMP,     /* Gets the ring's chunks, and no flushes. */
};

/* To initialise, set `budget` and `ring`, and zero the rest. */
struct readers {
    size_t budget; /* For all backlogs, each of which can exceed its share by one chunk. */
    const struct ring *ring;
    struct reader {
        enum reader_kind kind;
        int fd;
        struct buffer backlog, unsent;
        size_t sent;             /* The bytes of the backlog that have been sent. */
        uint64_t written;        /* All bytes that have been sent. */
        int64_t backlog_samples; /* The samples in chunks that have not been sent completely. */
        struct missed missed;
        struct ring_cursor cursor;
    } of[MAX_READERS];
    char fifo[PATH_MAX];
    int64_t missed_samples, last_progress;
    bool consumer_left;
};

bool readers_add_fifo(struct readers *readers, const char *path, struct error *err);

/* Duplicates `socket`, which the caller still closes. The reader first gets `greeting`. For a dump,
 * `last` is how far back to go, in nanoseconds, or 0 for the whole ring. */
bool readers_add(struct readers *readers, enum reader_kind kind, int socket,
                 const struct buffer *greeting, int64_t last, struct error *err);

/* The number of readers that get flushes, which leaves out dumps. */
unsigned readers_count(const struct readers *readers);

size_t readers_memory(const struct readers *readers);

/* Queues the flush, which must be self-contained, for each reader whose backlog has space. */
void readers_append(struct readers *readers, const struct flush *flush);

/* Sends as much as the readers accept now. Returns whether to call again soon: data is waiting, and
 * some reader has accepted data within the last 250 ms. */
bool readers_serve(struct readers *readers);

bool readers_has_consumer_left(const struct readers *readers);

/* Closes all readers at once. Whatever readers_serve has not sent by then is lost. */
void readers_close(struct readers *readers);
