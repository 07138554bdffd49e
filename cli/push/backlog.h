/* Queues batches for the server: sends them in order, backs off after failures, and reports those
 * that are dropped. */
#pragma once
#include "cli/push/ingest.h"

/* Batches that were dropped for one reason, and have not been reported yet. */
struct loss {
    uint64_t count;
    struct range time;
    struct error cause; /* Of the latest drop. */
    int64_t quiet_until;
};

enum { LOSS_NO_ROOM, LOSS_REFUSED, LOSS_UNSENT, LOSS_COUNT };

/* Open `ingest`, set the next two fields, and leave the rest zero. */
struct backlog {
    struct ingest ingest;
    size_t limit;
    /* The batches come from files, and can be made again. So a server that is unreachable from the
     * start is a fatal error, not an outage, and batches left at the end do not count as lost. */
    bool is_for_file;

    size_t bytes;
    struct queued_batch *first, *last;
    uint64_t sent, sent_bytes, dropped;
    unsigned failures; /* Consecutive ones. */
    struct answer latest;
    /* Times on clock_now: when we will try next, and the earliest that Retry-After allows. */
    int64_t due, earliest;
    struct loss losses[LOSS_COUNT];
};

/* Takes ownership of the batch's bytes. When full, drops the oldest batches, except one that is
 * being sent. */
void backlog_add(struct backlog *backlog, struct batch batch);

/* Makes progress without waiting. Returns false if, before any batch was accepted, an answer shows
 * that the settings are wrong; `latest` then has that answer. */
bool backlog_step(struct backlog *backlog);

/* As ingest_wait, for at most 200 ms. */
void backlog_wait(struct backlog *backlog, int fd, int other_fd);

/* Tries again as soon as the server allows, and restarts the backoff from its shortest pauses. */
void backlog_reset_backoff(struct backlog *backlog);

/* Drops the remaining batches, reports all losses, and closes `ingest`. */
void backlog_close(struct backlog *backlog);
