#include "cli/push/backlog.h"

#include "cli/base/clock.h"
#include "cli/base/humanize.h"
#include "cli/base/timestamp.h"
#include <stdlib.h>

#define FIRST_PAUSE SECOND
#define LONGEST_PAUSE MINUTE
#define LONGEST_WAIT (200 * MILLISECOND)
#define WARNING_INTERVAL MINUTE

struct queued_batch {
    struct queued_batch *next;
    struct batch batch;
};

static void report_loss(struct loss *loss) {
    if (!loss->count)
        return;
    fprintf(stderr, "sampler: warning: dropped %s profile%s from %s to %s: %s\n",
            humanize_count(loss->count).text, loss->count == 1 ? "" : "s",
            timestamp_format(loss->time.from, true).text,
            timestamp_format(loss->time.to, true).text, loss->cause.text);
    *loss = (struct loss){.quiet_until = clock_now() + WARNING_INTERVAL};
}

static void record_loss(struct backlog *backlog, int reason, struct range time, const char *cause) {
    struct loss *loss = &backlog->losses[reason];
    if (loss->count++ == 0)
        loss->time = time;
    loss->time.to = time.to > loss->time.to ? time.to : loss->time.to;
    error_set(&loss->cause, "%s", cause);
    backlog->dropped++;
}

/* Removes the batch after `before`, or the first if `before` is NULL. Returns its range of time. */
static struct range remove_after(struct backlog *backlog, struct queued_batch *before) {
    struct queued_batch **link = before ? &before->next : &backlog->first, *gone = *link;
    struct range time = gone->batch.time;
    *link = gone->next;
    if (backlog->last == gone)
        backlog->last = before;
    backlog->bytes -= gone->batch.size;
    free(gone->batch.bytes);
    free(gone);
    return time;
}

void backlog_add(struct backlog *backlog, struct batch batch) {
    struct queued_batch *kept = backlog->ingest.is_busy ? backlog->first : NULL;
    while (backlog->bytes + batch.size > backlog->limit && (kept ? kept->next : backlog->first)) {
        struct error cause;
        error_set(&cause, "the backlog of %s is full; a larger --backlog lasts longer",
                  units_format_size((int64_t)backlog->limit).text);
        record_loss(backlog, LOSS_NO_ROOM, remove_after(backlog, kept), cause.text);
    }
    struct queued_batch *added = malloc(sizeof *added);
    if (!added) {
        record_loss(backlog, LOSS_NO_ROOM, batch.time, "out of memory");
        free(batch.bytes);
        return;
    }
    *added = (struct queued_batch){.batch = batch};
    *(backlog->last ? &backlog->last->next : &backlog->first) = added;
    backlog->last = added;
    backlog->bytes += batch.size;
}

/* Adds up to 50% at random, so that a fleet of clients does not retry all at once. */
static int64_t add_jitter(int64_t pause) {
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
    backlog->due =
        clock_now() + add_jitter(pause > answer->retry_after ? pause : answer->retry_after);
}

static void finish_request(struct backlog *backlog, const struct answer *answer) {
    if (answer->kind == ANSWER_REFUSED) {
        record_loss(backlog, LOSS_REFUSED, remove_after(backlog, NULL), answer->cause.text);
    } else {
        if (backlog->failures)
            fputs("sampler: the server takes profiles again\n", stderr);
        backlog->sent++;
        backlog->sent_bytes += backlog->first->batch.size;
        remove_after(backlog, NULL);
    }
    backlog->failures = 0;
}

bool backlog_step(struct backlog *backlog) {
    struct ingest *ingest = &backlog->ingest;
    while (backlog->first && (ingest->is_busy || clock_now() >= backlog->due)) {
        struct answer answer = {ANSWER_BUSY, 0, {.text = "out of memory"}};
        if ((ingest->is_busy || ingest_begin(ingest, &backlog->first->batch)) &&
            !ingest_step(ingest, &answer))
            break;
        /* After a first success the settings are known to be right. A failure is then the server's,
         * or that of a secret being rotated, so we keep trying. */
        bool is_fatal =
            !backlog->sent && (answer.kind == ANSWER_MISCONFIGURED ||
                               (answer.kind == ANSWER_UNREACHABLE && backlog->is_for_file));
        if (answer.kind == ANSWER_ACCEPTED || answer.kind == ANSWER_REFUSED)
            finish_request(backlog, &answer);
        else if (!is_fatal)
            back_off(backlog, &answer);
        backlog->latest = answer;
        if (is_fatal)
            return false;
    }
    for (struct loss *loss = backlog->losses; loss < backlog->losses + LOSS_COUNT; loss++)
        if (clock_now() >= loss->quiet_until)
            report_loss(loss);
    return true;
}

void backlog_wait(struct backlog *backlog, int fd, int other_fd) {
    int64_t left =
        backlog->first && !backlog->ingest.is_busy ? backlog->due - clock_now() : LONGEST_WAIT;
    if (left > 0)
        ingest_wait(&backlog->ingest, fd, other_fd, left < LONGEST_WAIT ? left : LONGEST_WAIT);
}

void backlog_reset_backoff(struct backlog *backlog) {
    backlog->due = backlog->earliest;
    backlog->failures = backlog->failures > 0;
}

void backlog_close(struct backlog *backlog) {
    ingest_close(&backlog->ingest);
    while (backlog->first) {
        struct range time = remove_after(backlog, NULL);
        if (!backlog->is_for_file)
            record_loss(backlog, LOSS_UNSENT, time, "still unsent at the end");
    }
    for (int reason = 0; reason < LOSS_COUNT; reason++)
        report_loss(&backlog->losses[reason]);
}
