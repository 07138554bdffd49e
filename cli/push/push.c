#include "cli/push/push.h"

#include "cli/base/clock.h"
#include "cli/base/humanize.h"
#include "cli/base/write_watchdog.h"
#include "cli/client/subscription.h"
#include "cli/formats/load.h"
#include "cli/push/agent_warnings.h"
#include "cli/push/backlog.h"
#include "cli/push/pyroscope.h"
#include "cli/push/series.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#define DEFAULT_PERIOD (10 * SECOND)
/* At the end, we wait for the last chunk and then for the server. Together these stay well inside
 * the 30 s that Kubernetes allows after SIGTERM. */
#define LAST_CHUNK_TIMEOUT (5 * SECOND)
#define FINAL_SEND_TIMEOUT (10 * SECOND)

enum {
    DEFAULT_BACKLOG = 16 * MEGABYTE,
    MAX_CHUNK_BYTES = 32 * MEGABYTE, /* A period ends early once its chunks have this size. */
    FILE_TRIES = 6,
    EMPTY_PERIODS_BEFORE_WARNING = 3,
};

enum { PUSH_TRAITS = WANTS_ALL_VIEWS | WANTS_IDS | WANTS_STABLE_CLASSES };
static const struct format live_format = {.traits = PUSH_TRAITS},
                           file_format = {.traits = PUSH_TRAITS | WANTS_TIMELINE};

struct push {
    const struct push_settings *settings;
    const struct convert_options *options;
    const char *jvm;                           /* NULL when sending files. */
    const struct agent_options *agent_options; /* NULL when sending files. */
    char *const *paths;
    size_t path_count;

    struct chunk_stream stream;
    struct batcher batcher;
    struct backlog backlog;
    struct agent_warnings agent_warnings;
    unsigned periods;
    bool has_queued;
    bool has_given_up; /* We have stopped trying to reach the server. */
    int chunks;        /* A memfd that holds the chunks of the current period. */
    uint64_t size, span;
};

/* Following a JVM */

static bool queue_batch(void *context, struct batch batch) {
    struct push *push = context;
    backlog_add(&push->backlog, batch);
    push->has_queued = true;
    return true;
}

static bool end_period(struct push *push, struct error *err) {
    if (push->size == 0)
        return true;
    struct profile profile;
    struct error warning = {0};
    bool done = load_begin(&profile, push->options, &live_format, err);
    profile.follows_another = push->periods > 0;
    done = done && read_recording(&profile, push->chunks, NULL, &warning, err) &&
           batcher_split(&push->batcher, &profile, err);
    agent_warnings_count(&push->agent_warnings, &profile);
    load_end(&profile);
    if (++push->periods == EMPTY_PERIODS_BEFORE_WARNING && !push->has_queued)
        fputs("sampler: warning: there is nothing to send so far; unless the JVM is idle, check "
              "the view and the filters\n",
              stderr);
    if (*warning.text)
        fprintf(stderr, "sampler: warning: the stream: %s\n", warning.text);
    push->size = push->span = 0;
    return done && (ftruncate(push->chunks, 0) == 0 || error_out_of_memory(err));
}

static bool take_chunk(struct push *push, struct error *err) {
    const struct buffer *chunk = &push->stream.chunk;
    uint64_t span = chunk_stream_chunk_nanos(&push->stream);
    if (pwrite(push->chunks, chunk->data, chunk->size, (off_t)push->size) != (ssize_t)chunk->size)
        return error_set(err, "cannot keep the samples: %s; use a shorter --every",
                         strerror(errno));
    push->size += chunk->size;
    push->span += span;
    /* Round the period to the nearest chunk, since chunks vary a little in length. */
    if (push->span + span / 2 < push->batcher.period && push->size < MAX_CHUNK_BYTES)
        return true;
    bool done = end_period(push, err);
    agent_warnings_print(&push->agent_warnings, true, false);
    return done;
}

static bool read_stream(struct push *push, struct error *err) {
    struct chunk_stream *stream = &push->stream;
    for (enum stream_event event;
         !push->has_given_up && (event = chunk_stream_try_next(stream)) != STREAM_END;) {
        if (event == STREAM_CHUNK && !take_chunk(push, err))
            return false;
        push->has_given_up = !backlog_step(&push->backlog);
        if (event == STREAM_IDLE)
            backlog_wait(&push->backlog, stream->signals, stream->socket);
    }
    return end_period(push, err);
}

static void send_the_rest(struct push *push) {
    struct backlog *backlog = &push->backlog;
    int64_t deadline = clock_now() + FINAL_SEND_TIMEOUT;
    backlog_reset_backoff(backlog);
    while (!push->has_given_up) {
        push->has_given_up = !backlog_step(backlog);
        if (!backlog->first || push->has_given_up)
            return;
        backlog_wait(backlog, push->stream.signals, -1);
        push->has_given_up = clock_now() >= deadline || backlog->earliest >= deadline ||
                             chunk_stream_is_aborted(&push->stream);
    }
}

static bool follow(struct target *target, void *context, struct error *err) {
    struct push *push = context;
    const struct options *options = &push->agent_options->parsed;
    if (!subscription_start(target, "push", SUBSCRIBE_UNTIL_ENDED, push->agent_options,
                            &push->stream, err))
        return false;
    if (!options->quiet)
        fprintf(stderr, "sampler: pushing %d (%s) every %s, from %s\n", target->process.pid,
                target->name.text, units_format_duration((int64_t)push->batcher.period).text,
                subscription_is_following(target) ? "the recording under way"
                                                  : "a recording of its own");
    agent_warnings_begin(&push->agent_warnings, target, push->batcher.only,
                         (int64_t)push->batcher.period);
    push->stream.end_timeout = LAST_CHUNK_TIMEOUT;
    write_watchdog_start(-1);
    bool done = read_stream(push, err);
    shutdown(target->socket, SHUT_RDWR);
    agent_warnings_print(&push->agent_warnings, push->stream.is_complete, true);
    bool was_due = chunk_stream_was_due(&push->stream, options->duration);
    if (done && !was_due && !push->has_given_up)
        fputs("sampler: the recording, or the JVM, has ended\n", stderr);
    send_the_rest(push);
    write_watchdog_stop();
    return done;
}

static bool push_jvm(struct push *push, struct error *err) {
    push->batcher.take = queue_batch;
    push->chunks = memfd_create("chunks", MFD_CLOEXEC);
    if (push->chunks < 0)
        return error_set(err, "cannot keep the samples: %s", strerror(errno));
    bool done = subscription_run(&push->stream, push->jvm, follow, push, err) == STATUS_DONE;
    close(push->chunks);
    return done;
}

/* Sending files. Nothing is lost by waiting for the server, so nothing is queued. */

static bool send_batch(void *context, struct batch batch) {
    struct push *push = context;
    struct backlog *backlog = &push->backlog;
    backlog_add(backlog, batch);
    while (backlog_step(backlog) && backlog->first && backlog->failures < FILE_TRIES)
        backlog_wait(backlog, -1, -1);
    push->has_given_up = backlog->first;
    if (push->has_given_up && backlog->sent)
        fprintf(stderr, "sampler: warning: the samples from %s on were not all sent\n",
                timestamp_format(batch.time.from - (uint64_t)push->batcher.shift, true).text);
    return !push->has_given_up;
}

static void settle_dates(struct push *push, struct range recorded) {
    uint64_t now = clock_date();
    if (push->settings->redate)
        push->batcher.shift = (int64_t)(now - recorded.to);
    else if (recorded.to && recorded.from + PYROSCOPE_OLDEST < now)
        fprintf(stderr,
                "sampler: warning: the recording starts at %s, and by default Pyroscope refuses "
                "what is over an hour old; --redate makes it end now\n",
                timestamp_format(recorded.from, true).text);
}

static bool push_files(struct push *push, struct error *err) {
    struct file_list files;
    struct profile profile = {0};
    push->batcher.take = send_batch;
    push->backlog.is_for_file = true;
    bool done = file_list_expand(&files, push->paths, push->path_count, err) &&
                load_begin(&profile, push->options, &file_format, err) &&
                load_files(&profile, push->options, &files, NULL, err);
    if (done) {
        load_finish(&profile, push->options);
        settle_dates(push, profile_recorded(&profile));
        done = batcher_split(&push->batcher, &profile, err);
    }
    if (push->batcher.untimed)
        fprintf(stderr,
                "sampler: warning: left out %s samples, as their profiler does not say what time "
                "they stand for\n",
                humanize_count(push->batcher.untimed).text);
    load_end(&profile);
    file_list_free(&files);
    return done;
}

/* Common to both */

/* Prints the totals, and returns whether the run succeeded. When following a JVM, batches that were
 * dropped on the way do not fail it, unless none got through. */
static bool sum_up(const struct push *push, bool is_file, struct error *err) {
    const struct backlog *backlog = &push->backlog;
    bool is_quiet = !is_file && push->agent_options->parsed.quiet;
    if (!is_quiet && (backlog->sent || !(is_file || push->has_given_up)))
        fprintf(stderr, "sampler: sent %s profile%s (%s bytes), dropped %s\n",
                humanize_count(backlog->sent).text, backlog->sent == 1 ? "" : "s",
                humanize_count(backlog->sent_bytes).text, humanize_count(backlog->dropped).text);
    if (push->has_given_up)
        return error_set(err, "%.200s: gave up: %s", push->settings->url,
                         backlog->latest.kind == ANSWER_ACCEPTED
                             ? "the server did not answer in time"
                             : backlog->latest.cause.text);
    if (backlog->dropped && (is_file || !backlog->sent))
        return error_set(err, "%.200s: took %s of the profiles; see the warnings above",
                         push->settings->url, backlog->sent ? "only some" : "none");
    return backlog->sent || !is_file ||
           error_set(err, "there are no samples to send; see what the file holds with sampler "
                          "report, or widen the filters");
}

static enum exit_status send_all(struct push *push, bool is_file, const char *series,
                                 struct error *err) {
    if (!libcurl_load(err))
        return STATUS_FAILED;
    bool is_valid = ingest_open(&push->backlog.ingest, push->settings, series, err);
    bool done = is_valid && (is_file ? push_files(push, err) : push_jvm(push, err));
    backlog_close(&push->backlog);
    if (!is_valid)
        return STATUS_BAD_USAGE;
    return done && sum_up(push, is_file, err) ? STATUS_DONE : STATUS_FAILED;
}

static enum exit_status run(struct push *push, struct error *err) {
    const struct push_settings *settings = push->settings;
    push->batcher =
        (struct batcher){.only = push->options->has_view ? push->options->selection.view : NULL,
                         .period = (uint64_t)(settings->every ? settings->every : DEFAULT_PERIOD),
                         .context = push};
    push->backlog.limit = settings->backlog ? (size_t)settings->backlog : DEFAULT_BACKLOG;
    struct buffer series = {0};
    enum exit_status status = series_format(&series, settings, err)
                                  ? send_all(push, !push->jvm, (const char *)series.data, err)
                                  : STATUS_BAD_USAGE;
    buffer_free(&series);
    return status;
}

enum exit_status push_from_jvm(const char *jvm, const struct agent_options *agent_options,
                               const struct push_settings *settings,
                               const struct convert_options *options, struct error *err) {
    struct push push = {
        .settings = settings, .options = options, .jvm = jvm, .agent_options = agent_options};
    return run(&push, err);
}

enum exit_status push_from_files(char *const *paths, size_t count,
                                 const struct push_settings *settings,
                                 const struct convert_options *options, struct error *err) {
    struct push push = {
        .settings = settings, .options = options, .paths = paths, .path_count = count};
    return run(&push, err);
}
