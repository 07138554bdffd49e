#include "cli/live/record.h"

#include "cli/attach/inside.h"
#include "cli/clock.h"
#include "cli/live/feed.h"
#include "cli/live/join.h"
#include "cli/live/result.h"
#include "cli/report/figure.h"
#include "cli/stall.h"
#include "cli/temporary.h"
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define WARNING "sampler: warning: "

struct job {
    const struct request *request;
    struct settings settings;
    struct conversion conversion;
    struct feed feed;
    int out;         /* Where the chunks go. */
    off_t size;      /* Of those that are there, whole. */
    uint64_t span;   /* The time that they cover. */
    int write_error; /* An errno, or 0. */
    bool shows_progress;
};

static bool write_chunk(struct job *job) {
    const struct buffer *chunk = &job->feed.chunk;
    for (size_t done = 0; done < chunk->size;) {
        ssize_t count = write(job->out, chunk->data + done, chunk->size - done);
        if (count < 0) {
            job->write_error = errno;
            return false;
        }
        done += (size_t)count;
    }
    job->size += (off_t)chunk->size;
    job->span += feed_chunk_span(&job->feed);
    return true;
}

static void show_progress(const struct job *job, const struct target *target) {
    enum { BAR = 20 };
    int64_t elapsed = clock_now() - job->feed.began, duration = job->settings.options.duration;
    fputs("\r", stderr);
    if (duration) {
        int filled =
            elapsed < duration ? (int)((double)BAR * (double)elapsed / (double)duration) : BAR;
        fprintf(stderr, "[%-*.*s] ", BAR, filled, "####################");
    }
    fprintf(stderr, "%" PRId64 " s, %s samples%-16s", elapsed / SECOND,
            figure_count(target_number(target, "samples")).text,
            job->feed.asked_to_end ? ", finishing" : "");
}

/* Stops at the first chunk that cannot be written. */
static void take_chunks(struct job *job, struct target *target) {
    for (enum feed_event event; (event = feed_next(&job->feed, -1)) != FEED_END;) {
        if (event == FEED_CHUNK && !write_chunk(job))
            break;
        if (event == FEED_CHUNK && job->shows_progress && !job->feed.is_whole)
            target_glance(target);
        if (job->shows_progress && !stall_is_full(STDERR_FILENO))
            show_progress(job, target);
    }
    if (job->shows_progress && !stall_is_full(STDERR_FILENO))
        fprintf(stderr, "\r%70s\r", "");
    shutdown(target->socket, SHUT_RDWR);
}

static const char *why_it_ended(const struct job *job, struct target *target) {
    if (job->feed.is_whole)
        return "the JVM ended, or someone stopped the recording";
    return job->feed.asked_to_end && process_refresh(&target->process)
               ? "the JVM did not send the rest"
               : "the JVM was killed, or the connection broke";
}

static bool write_result(struct job *job, struct target *target, bool is_short, struct error *err) {
    struct error cause;
    errno = job->write_error;
    if (job->write_error)
        temporary_refuse(&cause);
    else
        error_set(&cause, "%s", why_it_ended(job, target));
    if (job->size == 0 || ftruncate(job->out, job->size) != 0)
        return error_set(err, "no samples came: %s", cause.text);
    if (is_short || job->write_error)
        fprintf(stderr, WARNING "the recording was cut short after %s: %s\n",
                figure_time(job->span).text, cause.text);
    struct fd_path path = inside_fd_path(job->out);
    char kept[PATH_MAX];
    if (!result_write(&job->conversion, path.text, "the recording", err))
        return temporary_keep(job->out, kept)
                   ? result_tell_kept(&job->conversion, kept, err)
                   : error_set(err, "%s (no temporary folder has room to keep the recording)",
                               err->text);
    if (strcmp(job->conversion.path, "-") != 0 && !job->settings.options.quiet) {
        error_set(&cause, "%s", job->conversion.path);
        fprintf(stderr, "sampler: wrote %s\n", cause.text);
    }
    return true;
}

static void announce(const struct target *target, bool is_ours, int64_t duration) {
    if (!is_ours)
        fprintf(stderr,
                "sampler: following the recording under way (java %s, native %s, wait %s), which "
                "goes on afterwards\n",
                target_value(target, "option.java"), target_value(target, "option.native"),
                target_value(target, "option.wait"));
    fprintf(stderr, "sampler: sampling %d (%s) %s%s%s\n", target->process.pid, target->name.text,
            duration ? "for " : "until Ctrl-C",
            duration ? units_format_duration(duration).text : "",
            duration ? "; Ctrl-C ends it sooner" : "");
}

static bool record(struct target *target, void *context, struct error *err) {
    struct job *job = context;
    const struct options *options = &job->settings.options;
    if (!join_recording(target, &job->settings, &job->feed, FEED_ENDS_AT_FLUSH, err))
        return false;
    if (!options->quiet)
        announce(target, job->feed.ending == FEED_ENDS_RECORDING, options->duration);
    target_warn(target);
    job->shows_progress = !options->quiet && isatty(STDERR_FILENO);
    take_chunks(job, target);
    bool was_due = job->feed.asked_to_end ||
                   (options->duration && clock_now() - job->feed.began >= options->duration);
    if (job->feed.is_whole && target_glance(target))
        target_warn(target);
    return write_result(job, target, !job->feed.is_whole || !was_due, err);
}

static bool dump(struct target *target, void *context, struct error *err) {
    struct job *job = context;
    char last[24];
    snprintf(last, sizeof last, "%" PRId64, job->request->last);
    if (!target_connect(target, false, err))
        return false;
    if (!target_ask(target, "dump", last, err)) {
        bool has_status = target->socket >= 0 && target_glance(target);
        if (has_status && *target_value(target, "unavailable"))
            error_set(err, "%s", target_value(target, "unavailable"));
        else if (target->socket < 0 || (has_status && !target_is_recording(target)))
            error_set(err,
                      "is not being sampled, so there is no ring to dump; begin with sampler start "
                      "%d ring=on",
                      target->process.pid);
        return false;
    }
    feed_follow(&job->feed, target->socket, FEED_ENDS_AT_ONCE, 10 * MINUTE);
    take_chunks(job, target);
    if (job->feed.asked_to_end && !job->feed.is_whole)
        return error_set(err, "the dump was interrupted; nothing was written");
    return write_result(job, target, !job->feed.is_whole, err);
}

static bool stream(struct target *target, void *context, struct error *err) {
    struct job *job = context;
    if (!target_connect(target, false, err) || !target_ask(target, "stream", "", err))
        return false;
    feed_follow(&job->feed, target->socket, FEED_ENDS_AT_ONCE, job->request->duration);
    stall_watch(job->out);
    take_chunks(job, target);
    if (stall_unwatch() && !stall_is_full(STDERR_FILENO))
        fputs(WARNING "the stream's reader took nothing more, so its last chunk is cut short\n",
              stderr);
    if (job->write_error)
        return error_set(err, "standard output: cannot write: %s", strerror(job->write_error));
    if (!job->feed.is_whole && !job->feed.asked_to_end)
        fprintf(stderr, WARNING "the stream was cut short: %s\n", why_it_ended(job, target));
    return true;
}

static enum status with_feed(struct job *job, bool (*work)(struct target *, void *, struct error *),
                             struct error *err) {
    if (!feed_open(&job->feed, err))
        return STATUS_FAILED;
    enum status status = target_run(job->request->operands[0], work, job, err);
    feed_close(&job->feed);
    return status;
}

/* The chunks wait in a file, so that any length of recording takes the same memory. */
static enum status with_result(struct job *job,
                               bool (*work)(struct target *, void *, struct error *),
                               struct error *err) {
    enum status status = convert_prepare(&job->conversion, job->request, err);
    if (status != STATUS_DONE)
        return status;
    job->out = temporary_open();
    if (job->out >= 0) {
        status = with_feed(job, work, err);
        close(job->out);
    } else {
        temporary_refuse(err);
        status = STATUS_FAILED;
    }
    convert_abandon(&job->conversion);
    return status;
}

enum status record_run(const struct request *request, struct error *err) {
    struct job job = {.request = request};
    return settings_parse_for_tool(&job.settings, request, 1, err) ? with_result(&job, record, err)
                                                                   : STATUS_BAD_USAGE;
}

enum status record_dump(const struct request *request, struct error *err) {
    struct job job = {.request = request};
    return with_result(&job, dump, err);
}

enum status record_stream(const struct request *request, struct error *err) {
    struct job job = {.request = request, .out = STDOUT_FILENO};
    if (!isatty(STDOUT_FILENO))
        return with_feed(&job, stream, err);
    error_set(err, "standard output: is a terminal, and JFR is not text; add > FILE.jfr, or | "
                   "sampler report -");
    return STATUS_BAD_USAGE;
}
