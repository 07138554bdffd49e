/* The pieces that wait for the server: sends them in order, backs off, and says what is lost. */
#pragma once
#include "cli/push/ingest.h"

/* Pieces that were dropped for one reason, and that the user has yet to hear of. */
struct loss {
    uint64_t count;
    struct range time;
    struct error cause; /* Of the latest. */
    int64_t quiet_until;
};

enum { LOSS_NO_ROOM, LOSS_REFUSED, LOSS_UNSENT, LOSS_COUNT };

/* Open `ingest`, set the next two fields, and leave the rest zero. */
struct backlog {
    struct ingest ingest;
    size_t limit;
    /* The pieces can be made again. So a server that is away from the start is a mistake and not an
     * outage, and what is left at the end is not lost. */
    bool is_for_file;

    size_t bytes;
    struct queued_batch *first, *last;
    uint64_t sent, sent_bytes, dropped;
    unsigned failures; /* In a row. */
    struct answer latest;
    int64_t due, earliest; /* Of the next try, on clock_now: by our choice, and by the server's. */
    struct loss losses[LOSS_COUNT];
};

/* Takes the bytes. The oldest pieces make room, but for one that is on its way. */
void backlog_add(struct backlog *backlog, struct batch batch);

/* Does what can be done at once. Returns false if the very first pieces show that the settings are
 * wrong; `latest` then says how. */
bool backlog_step(struct backlog *backlog);

/* As ingest_wait, for a fifth of a second at most. */
void backlog_wait(struct backlog *backlog, int fd, int other_fd);

/* Starts the pauses between tries from the shortest again. */
void backlog_reset_backoff(struct backlog *backlog);

/* Drops what is left, tells of all losses, and closes `ingest`. */
void backlog_close(struct backlog *backlog);
