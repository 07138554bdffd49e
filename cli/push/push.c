#include "cli/push/push.h"

#include "cli/clock.h"
#include "cli/live/join.h"
#include "cli/load.h"
#include "cli/push/backlog.h"
#include "cli/push/notices.h"
#include "cli/push/pyroscope.h"
#include "cli/push/series.h"
#include "cli/report/figure.h"
#include "cli/stall.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#define USUAL_PERIOD (10 * SECOND)
#define SHORTEST_PERIOD (100 * MILLISECOND)
/* For the last chunk, and then for the server: well inside the 30 s that Kubernetes allows after
 * SIGTERM. */
#define LAST_CHUNK (5 * SECOND)
#define LAST_CHANCE (10 * SECOND)

enum {
    USUAL_BACKLOG = 16 * MEGABYTE,
    MOST_CHUNK_BYTES = 32 * MEGABYTE, /* A period ends early on reaching this. */
    FILE_TRIES = 6,
    PERIODS_TO_WONDER = 3,
};

static const struct format live_format = {.traits = WANTS_ALL_VIEWS | WANTS_IDS},
                           file_format = {.traits = WANTS_ALL_VIEWS | WANTS_IDS | WANTS_TIMELINE};

struct push {
    const struct request *request;
    struct settings settings;
    struct feed feed;
    struct cutter cutter;
    struct backlog backlog;
    struct notices notices;
    unsigned periods;
    bool has_queued;
    bool has_given_up; /* On the server. */
    int chunks;        /* A file in memory, with those of this period. */
    uint64_t size, span;
};

/* Following a JVM */

static bool queue_piece(void *context, struct piece piece) {
    struct push *push = context;
    backlog_add(&push->backlog, piece);
    push->has_queued = true;
    return true;
}

static bool end_period(struct push *push, struct error *err) {
    if (push->size == 0)
        return true;
    struct profile profile;
    struct error warning = {0};
    bool done = load_begin(&profile, push->request, &live_format, err) &&
                read_recording(&profile, push->chunks, NULL, &warning, err) &&
                pieces_cut(&push->cutter, &profile, err);
    notices_count(&push->notices, &profile);
    load_end(&profile);
    if (++push->periods == PERIODS_TO_WONDER && !push->has_queued)
        fputs("sampler: warning: there is nothing to send so far; unless the JVM is idle, check "
              "the view and the filters\n",
              stderr);
    if (*warning.text)
        fprintf(stderr, "sampler: warning: the stream: %s\n", warning.text);
    push->size = push->span = 0;
    return done && (ftruncate(push->chunks, 0) == 0 || format_lacks_memory(err));
}

static bool take_chunk(struct push *push, struct error *err) {
    const struct buffer *chunk = &push->feed.chunk;
    uint64_t span = feed_chunk_span(&push->feed);
    if (pwrite(push->chunks, chunk->data, chunk->size, (off_t)push->size) != (ssize_t)chunk->size)
        return error_set(err, "cannot keep the samples: %s; use a shorter --every",
                         strerror(errno));
    push->size += chunk->size;
    push->span += span;
    /* To the nearest chunk, as their spans are a little uneven. */
    if (push->span + span / 2 < push->cutter.period && push->size < MOST_CHUNK_BYTES)
        return true;
    bool done = end_period(push, err);
    notices_tell(&push->notices, true, false);
    return done;
}

static bool read_feed(struct push *push, struct error *err) {
    struct feed *feed = &push->feed;
    for (enum feed_event event; !push->has_given_up && (event = feed_take(feed)) != FEED_END;) {
        if (event == FEED_CHUNK && !take_chunk(push, err))
            return false;
        push->has_given_up = !backlog_step(&push->backlog);
        if (event == FEED_PAUSE)
            backlog_wait(&push->backlog, feed->signals, feed->socket);
    }
    return end_period(push, err);
}

static void send_the_rest(struct push *push) {
    struct backlog *backlog = &push->backlog;
    int64_t deadline = clock_now() + LAST_CHANCE;
    backlog_hurry(backlog);
    while (!push->has_given_up) {
        push->has_given_up = !backlog_step(backlog);
        if (!backlog->first || push->has_given_up)
            return;
        backlog_wait(backlog, push->feed.signals, -1);
        push->has_given_up =
            clock_now() >= deadline || backlog->earliest >= deadline || feed_is_urged(&push->feed);
    }
}

static bool follow(struct target *target, void *context, struct error *err) {
    struct push *push = context;
    const struct options *options = &push->settings.options;
    if (!join_recording(target, &push->settings, &push->feed, FEED_ENDS_AT_FLUSH, err))
        return false;
    if (!options->quiet)
        fprintf(stderr, "sampler: pushing %d (%s) every %s, from %s\n", target->process.pid,
                target->name.text, units_format_duration((int64_t)push->cutter.period).text,
                push->feed.ending == FEED_ENDS_RECORDING ? "a recording of its own"
                                                         : "the recording under way");
    notices_begin(&push->notices, target, push->cutter.only, (int64_t)push->cutter.period);
    push->feed.patience = LAST_CHUNK;
    stall_watch(-1);
    bool done = read_feed(push, err);
    shutdown(target->socket, SHUT_RDWR);
    notices_tell(&push->notices, push->feed.is_whole, true);
    bool was_due = push->feed.asked_to_end ||
                   (options->duration && clock_now() - push->feed.began >= options->duration);
    if (done && !was_due && !push->has_given_up)
        fputs("sampler: the recording, or the JVM, has ended\n", stderr);
    send_the_rest(push);
    stall_unwatch();
    return done;
}

static bool push_jvm(struct push *push, struct error *err) {
    push->cutter.take = queue_piece;
    push->chunks = memfd_create("chunks", MFD_CLOEXEC);
    if (push->chunks < 0)
        return error_set(err, "cannot keep the samples: %s", strerror(errno));
    bool done = feed_open(&push->feed, err);
    if (done) {
        done = target_run(push->request->operands[0], follow, push, err) == STATUS_DONE;
        feed_close(&push->feed);
    }
    close(push->chunks);
    return done;
}

/* Sending files, which can wait for the server */

static bool send_piece(void *context, struct piece piece) {
    struct push *push = context;
    struct backlog *backlog = &push->backlog;
    backlog_add(backlog, piece);
    while (backlog_step(backlog) && backlog->first && backlog->failures < FILE_TRIES)
        backlog_wait(backlog, -1, -1);
    push->has_given_up = backlog->first;
    if (push->has_given_up && backlog->sent)
        fprintf(stderr, "sampler: warning: the samples from %s on were not all sent\n",
                moment_format(piece.time.from - (uint64_t)push->cutter.shift, true).text);
    return !push->has_given_up;
}

static void settle_dates(struct push *push, struct range recorded) {
    uint64_t now = clock_date();
    if (push->request->push.redate)
        push->cutter.shift = (int64_t)(now - recorded.to);
    else if (recorded.to && recorded.from + PYROSCOPE_OLDEST < now)
        fprintf(stderr,
                "sampler: warning: the recording starts at %s, and by default Pyroscope refuses "
                "what is over an hour old; --redate makes it end now\n",
                moment_format(recorded.from, true).text);
}

static bool push_files(struct push *push, struct error *err) {
    const struct request *request = push->request;
    struct sources sources;
    struct profile profile = {0};
    push->cutter.take = send_piece;
    push->backlog.is_for_file = true;
    bool done = sources_list(&sources, request->operands, request->operand_count, err) &&
                load_begin(&profile, request, &file_format, err) &&
                load_sources(&profile, request, &sources, NULL, err);
    if (done) {
        load_review(&profile, request);
        settle_dates(push, profile_recorded(&profile));
        done = pieces_cut(&push->cutter, &profile, err);
    }
    if (push->cutter.untimed)
        fprintf(stderr,
                "sampler: warning: left out %s samples, as their profiler does not say what time "
                "they stand for\n",
                figure_count(push->cutter.untimed).text);
    load_end(&profile);
    sources_free(&sources);
    return done;
}

/* Both */

static bool check_flags(const struct request *request, bool is_file, struct error *err) {
    const char *misplaced = is_file                          ? (request->duration       ? "--duration"
                                                                : request->push.backlog ? "--backlog"
                                                                                        : NULL)
                            : request->push.redate           ? "--redate"
                            : request->from.text             ? "--from"
                            : request->to.text               ? "--to"
                            : request->selection.slower_than ? "--slower-than"
                                                             : NULL;
    if (misplaced)
        return error_set(err, "%s: is for pushing %s; leave it out", misplaced,
                         is_file ? "a JVM, not a file" : "a file, not a JVM");
    for (size_t i = 1; is_file && i < request->operand_count; i++)
        if (strchr(request->operands[i], '=') && access(request->operands[i], F_OK) != 0)
            return error_set(err, "%s: options are for pushing a JVM, not a file; leave it out",
                             request->operands[i]);
    if (!request->push.url)
        return error_set(err, "push: needs a server, and has no default; add --url URL");
    if (request->every && request->every < SHORTEST_PERIOD)
        return error_set(err, "--every %s: too short; use 100ms or more",
                         units_format_duration(request->every).text);
    return pieces_have_view(request->selection.view) ||
           error_set(err, "--view %s: is not one that push sends; use cpu, wall, alloc or lock",
                     request->selection.view->name);
}

/* Over a long run, a loss that is past does not make the end a failure. */
static bool sum_up(const struct push *push, bool is_file, struct error *err) {
    const struct backlog *backlog = &push->backlog;
    if (!push->settings.options.quiet && (backlog->sent || !(is_file || push->has_given_up)))
        fprintf(stderr, "sampler: sent %s profile%s (%s bytes), dropped %s\n",
                figure_count(backlog->sent).text, backlog->sent == 1 ? "" : "s",
                figure_count(backlog->sent_bytes).text, figure_count(backlog->dropped).text);
    if (push->has_given_up)
        return error_set(err, "%.200s: gave up: %s", push->request->push.url,
                         backlog->latest.kind == ANSWER_TAKEN ? "the server did not answer in time"
                                                              : backlog->latest.cause.text);
    if (backlog->dropped && (is_file || !backlog->sent))
        return error_set(err, "%.200s: took %s of the profiles; see the warnings above",
                         push->request->push.url, backlog->sent ? "only some" : "none");
    return backlog->sent || !is_file ||
           error_set(err, "there are no samples to send; see what the file holds with sampler "
                          "report, or widen the filters");
}

static enum status run(struct push *push, bool is_file, const char *series, struct error *err) {
    if (!libcurl_load(err))
        return STATUS_FAILED;
    bool is_sound = ingest_open(&push->backlog.ingest, &push->request->push, series, err);
    bool done = is_sound && (is_file ? push_files(push, err) : push_jvm(push, err));
    backlog_close(&push->backlog);
    if (!is_sound)
        return STATUS_BAD_USAGE;
    return done && sum_up(push, is_file, err) ? STATUS_DONE : STATUS_FAILED;
}

enum status push_run(const struct request *request, struct error *err) {
    struct push push = {
        .request = request,
        .cutter = {.only = request->has_view ? request->selection.view : NULL,
                   .period = (uint64_t)(request->every ? request->every : USUAL_PERIOD),
                   .context = &push},
        .backlog.limit = request->push.backlog ? (size_t)request->push.backlog : USUAL_BACKLOG};
    bool is_file;
    if (!load_means_file(request->operands[0], &is_file, err))
        return STATUS_BAD_USAGE;
    struct buffer series = {0};
    enum status status =
        check_flags(request, is_file, err) && series_spell(&series, &request->push, err) &&
                (is_file || settings_parse_for_tool(&push.settings, request, 1, err))
            ? run(&push, is_file, (const char *)series.data, err)
            : STATUS_BAD_USAGE;
    buffer_free(&series);
    return status;
}
