#include "cli/client/download.h"

#include "cli/attach/process_fs.h"
#include "cli/base/clock.h"
#include "cli/base/humanize.h"
#include "cli/base/temporary.h"
#include "cli/base/write_watchdog.h"
#include "cli/client/cache.h"
#include "cli/client/result.h"
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static bool write_chunk(struct download *download) {
    const struct buffer *chunk = &download->stream.chunk;
    for (size_t done = 0; done < chunk->size;) {
        ssize_t count = write(download->out, chunk->data + done, chunk->size - done);
        if (count < 0) {
            download->write_error = errno;
            return false;
        }
        done += (size_t)count;
    }
    download->size += (off_t)chunk->size;
    download->span += chunk_stream_chunk_nanos(&download->stream);
    return true;
}

static void show_progress(const struct download *download, uint64_t samples) {
    enum { BAR = 20 };
    int64_t elapsed = clock_now() - download->stream.began, duration = download->duration;
    fputs("\r", stderr);
    if (duration) {
        int filled =
            elapsed < duration ? (int)((double)BAR * (double)elapsed / (double)duration) : BAR;
        fprintf(stderr, "[%-*.*s] ", BAR, filled, "####################");
    }
    fprintf(stderr, "%" PRId64 " s, %s samples%-16s", elapsed / SECOND,
            humanize_count(samples).text, download->stream.end_requested ? ", finishing" : "");
}

void download_chunks(struct download *download, struct target *target) {
    uint64_t samples = 0;
    for (enum stream_event event;
         (event = chunk_stream_next(&download->stream, -1)) != STREAM_END;) {
        if (event == STREAM_CHUNK && !write_chunk(download))
            break;
        if (event == STREAM_CHUNK && download->shows_progress && !download->stream.is_complete)
            subscription_poll_samples(target, &samples);
        if (download->shows_progress && !write_would_block(STDERR_FILENO))
            show_progress(download, samples);
    }
    if (download->shows_progress && !write_would_block(STDERR_FILENO))
        fprintf(stderr, "\r%70s\r", "");
    shutdown(target->socket, SHUT_RDWR);
}

const char *download_end_reason(const struct download *download, struct target *target) {
    if (download->stream.is_complete)
        return "the JVM ended, or someone stopped the recording";
    return download->stream.end_requested && process_refresh(&target->process)
               ? "the JVM did not send the rest"
               : "the JVM was killed, or the connection broke";
}

static void announce(const struct download *download, const char *action, const char *path) {
    struct error line;
    error_set(&line, "%s %s", action, path);
    if (!download->is_quiet)
        fprintf(stderr, "sampler: %s\n", line.text);
}

static void announce_output(const struct download *download) {
    if (strcmp(download->conversion.path, "-") != 0)
        announce(download, "wrote", download->conversion.path);
}

static bool keep_copy(const struct download *download, struct cached_file *copy) {
    const struct convert_options *options = download->conversion.options;
    bool is_whole = download->conversion.format->traits & IS_JFR && !options->portable &&
                    !options->last_selecting_flag;
    if (!download->cache_limit || is_whole)
        return false;
    struct error why;
    if (cache_keep(download->out, download->cache_limit, copy, &why))
        return true;
    fprintf(stderr,
            "sampler: warning: the recording is not kept: %s; use -o FILE.jfr, XDG_CACHE_HOME or "
            "--no-cache\n",
            why.text);
    return false;
}

static bool convert_temporary(struct download *download, struct error *err) {
    struct fd_path path = process_fs_fd_path(download->out);
    char kept[PATH_MAX];
    if (!result_write(&download->conversion, path.text, "the recording", err))
        return temporary_keep(download->out, kept)
                   ? result_report_saved(&download->conversion, kept, err)
                   : error_set(err, "%s (no temporary folder has room to keep the recording)",
                               err->text);
    announce_output(download);
    return true;
}

bool download_write_result(struct download *download, struct target *target, bool is_short,
                           struct error *err) {
    struct error cause;
    errno = download->write_error;
    if (download->write_error)
        temporary_error(&cause);
    else
        error_set(&cause, "%s", download_end_reason(download, target));
    if (download->size == 0 || ftruncate(download->out, download->size) != 0)
        return error_set(err, "no samples came: %s", cause.text);
    if (is_short || download->write_error)
        fprintf(stderr, "sampler: warning: the recording was cut short after %s: %s\n",
                humanize_time(download->span).text, cause.text);
    struct cached_file copy;
    if (!keep_copy(download, &copy))
        return convert_temporary(download, err);
    bool done = result_write(&download->conversion, copy.path, NULL, err) ||
                result_report_saved(&download->conversion, copy.path, err);
    close(copy.fd);
    if (done) {
        announce_output(download);
        announce(download, "kept the recording in", copy.path);
    }
    return done;
}

enum exit_status download_run_to_result(struct download *download,
                                        const struct convert_options *options, const char *jvm,
                                        target_work *work, void *context, struct error *err) {
    enum exit_status status = convert_prepare(&download->conversion, options, err);
    if (status != STATUS_DONE)
        return status;
    download->out = temporary_open();
    if (download->out >= 0) {
        status = subscription_run(&download->stream, jvm, work, context, err);
        close(download->out);
    } else {
        temporary_error(err);
        status = STATUS_FAILED;
    }
    convert_abandon(&download->conversion);
    return status;
}
