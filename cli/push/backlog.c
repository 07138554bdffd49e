#include "cli/push/backlog.h"

#include "cli/clock.h"
#include "cli/report/figure.h"
#include <stdlib.h>

#define FIRST_PAUSE SECOND
#define LONGEST_PAUSE MINUTE
#define LONGEST_WAIT (200 * MILLISECOND)
#define BETWEEN_WARNINGS MINUTE

struct waiting {
    struct waiting *next;
    struct piece piece;
};

static void tell(struct loss *loss) {
    if (!loss->count)
        return;
    fprintf(stderr, "sampler: warning: dropped %s profile%s from %s to %s: %s\n",
            figure_count(loss->count).text, loss->count == 1 ? "" : "s",
            moment_format(loss->time.from, true).text, moment_format(loss->time.to, true).text,
            loss->cause.text);
    *loss = (struct loss){.quiet_until = clock_now() + BETWEEN_WARNINGS};
}

static void lose(struct backlog *backlog, int reason, struct range time, const char *cause) {
    struct loss *loss = &backlog->losses[reason];
    if (loss->count++ == 0)
        loss->time = time;
    loss->time.to = time.to > loss->time.to ? time.to : loss->time.to;
    error_set(&loss->cause, "%s", cause);
    backlog->dropped++;
}

/* Removes the one after `before`, or the first if that is NULL. Returns its time. */
static struct range remove_after(struct backlog *backlog, struct waiting *before) {
    struct waiting **link = before ? &before->next : &backlog->first, *gone = *link;
    struct range time = gone->piece.time;
    *link = gone->next;
    if (backlog->last == gone)
        backlog->last = before;
    backlog->bytes -= gone->piece.size;
    free(gone->piece.bytes);
    free(gone);
    return time;
}

void backlog_add(struct backlog *backlog, struct piece piece) {
    struct waiting *kept = backlog->ingest.is_busy ? backlog->first : NULL;
    while (backlog->bytes + piece.size > backlog->limit && (kept ? kept->next : backlog->first)) {
        struct error cause;
        error_set(&cause, "the backlog of %s is full; a larger --backlog lasts longer",
                  units_format_size((int64_t)backlog->limit).text);
        lose(backlog, LOSS_NO_ROOM, remove_after(backlog, kept), cause.text);
    }
    struct waiting *added = malloc(sizeof *added);
    if (!added) {
        lose(backlog, LOSS_NO_ROOM, piece.time, "out of memory");
        free(piece.bytes);
        return;
    }
    *added = (struct waiting){.piece = piece};
    *(backlog->last ? &backlog->last->next : &backlog->first) = added;
    backlog->last = added;
    backlog->bytes += piece.size;
}

/* Up to half as long again, by chance, so that a fleet does not come back all at once. */
static int64_t spread(int64_t pause) {
    return pause + (int64_t)(clock_date() / MICROSECOND % 1000) * (pause / 2000);
}

static void back_off(struct backlog *backlog, const struct answer *answer) {
    if (backlog->failures == 0 || answer->kind != backlog->latest.kind)
        fprintf(stderr, "sampler: warning: will try again: %s\n", answer->cause.text);
    int64_t pause = FIRST_PAUSE;
    for (unsigned i = 0; i < backlog->failures && pause < LONGEST_PAUSE; i++)
        pause = 2 * pause < LONGEST_PAUSE ? 2 * pause : LONGEST_PAUSE;
    backlog->failures++;
    backlog->earliest = clock_now() + answer->retry_after;
    backlog->due = clock_now() + spread(pause > answer->retry_after ? pause : answer->retry_after);
}

static void settle(struct backlog *backlog, const struct answer *answer) {
    if (answer->kind == ANSWER_REFUSED) {
        lose(backlog, LOSS_REFUSED, remove_after(backlog, NULL), answer->cause.text);
    } else {
        if (backlog->failures)
            fputs("sampler: the server takes profiles again\n", stderr);
        backlog->sent++;
        backlog->sent_bytes += backlog->first->piece.size;
        remove_after(backlog, NULL);
    }
    backlog->failures = 0;
}

bool backlog_step(struct backlog *backlog) {
    struct ingest *ingest = &backlog->ingest;
    while (backlog->first && (ingest->is_busy || clock_now() >= backlog->due)) {
        struct answer answer = {ANSWER_BUSY, 0, {.text = "out of memory"}};
        if ((ingest->is_busy || ingest_begin(ingest, &backlog->first->piece)) &&
            !ingest_step(ingest, &answer))
            break;
        /* Once profiles have got through, the fault is the server's, or a secret's that changes. */
        bool is_hopeless =
            !backlog->sent && (answer.kind == ANSWER_MISDIRECTED ||
                               (answer.kind == ANSWER_UNREACHABLE && backlog->is_for_file));
        if (answer.kind == ANSWER_TAKEN || answer.kind == ANSWER_REFUSED)
            settle(backlog, &answer);
        else if (!is_hopeless)
            back_off(backlog, &answer);
        backlog->latest = answer;
        if (is_hopeless)
            return false;
    }
    for (struct loss *loss = backlog->losses; loss < backlog->losses + LOSS_COUNT; loss++)
        if (clock_now() >= loss->quiet_until)
            tell(loss);
    return true;
}

void backlog_wait(struct backlog *backlog, int fd, int other_fd) {
    int64_t left =
        backlog->first && !backlog->ingest.is_busy ? backlog->due - clock_now() : LONGEST_WAIT;
    if (left > 0)
        ingest_wait(&backlog->ingest, fd, other_fd, left < LONGEST_WAIT ? left : LONGEST_WAIT);
}

void backlog_hurry(struct backlog *backlog) {
    backlog->due = backlog->earliest;
    backlog->failures = backlog->failures > 0;
}

void backlog_close(struct backlog *backlog) {
    ingest_close(&backlog->ingest);
    while (backlog->first) {
        struct range time = remove_after(backlog, NULL);
        if (!backlog->is_for_file)
            lose(backlog, LOSS_UNSENT, time, "still unsent at the end");
    }
    for (int reason = 0; reason < LOSS_COUNT; reason++)
        tell(&backlog->losses[reason]);
}
