/* The sockets and the FIFO that get chunks. Nothing here waits for them: a reader that falls behind
 * misses whole chunks, and the next one that it gets says so. */
#pragma once
#include "agent/output/ring.h"

enum { MAX_READERS = 16 };

enum reader_kind {
    READER_NONE,
    READER_CONSUMER, /* A tool, whose subscription ends when it hangs up. */
    READER_FIFO,     /* It may come and go. */
    READER_DUMP,     /* It gets the ring, and no flush. */
};

/* All zeros but the first two is empty. */
struct readers {
    size_t budget; /* For all backlogs, each of which can exceed its share by one chunk. */
    const struct ring *ring;
    struct reader {
        enum reader_kind kind;
        int fd;
        struct buffer backlog, unsent;
        size_t sent;             /* Of the backlog. */
        uint64_t written;        /* Ever. */
        int64_t backlog_samples; /* In the chunks that it has not had whole. */
        struct missed missed;
        struct ring_cursor cursor;
    } of[MAX_READERS];
    char fifo[PATH_MAX];
    int64_t missed_samples, last_progress;
    bool consumer_left;
};

bool readers_add_fifo(struct readers *readers, const char *path, struct error *err);

/* Keeps a copy of the descriptor. The socket first gets `greeting`. A dump reaches as far
 * back as `last`. */
bool readers_add(struct readers *readers, enum reader_kind kind, int socket,
                 const struct buffer *greeting, int64_t last, struct error *err);

/* Those that get flushes. */
unsigned readers_count(const struct readers *readers);

size_t readers_memory(const struct readers *readers);

/* The flush must stand alone. */
void readers_append(struct readers *readers, const struct flush *flush);

/* Sends what the readers will take now. Returns whether one is about to take more. */
bool readers_serve(struct readers *readers);

bool readers_consumer_left(const struct readers *readers);

/* Closes them at once. Whatever readers_serve has not sent by then is lost. */
void readers_close(struct readers *readers);
