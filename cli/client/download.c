#include "cli/client/download.h"

#include "cli/attach/process_fs.h"
#include "cli/base/clock.h"
#include "cli/base/humanize.h"
#include "cli/base/temporary.h"
#include "cli/base/write_watchdog.h"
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
    struct fd_path path = process_fs_fd_path(download->out);
    char kept[PATH_MAX];
    if (!result_write(&download->conversion, path.text, "the recording", err))
        return temporary_keep(download->out, kept)
                   ? result_report_saved(&download->conversion, kept, err)
                   : error_set(err, "%s (no temporary folder has room to keep the recording)",
                               err->text);
    if (strcmp(download->conversion.path, "-") != 0 && !download->is_quiet) {
        error_set(&cause, "%s", download->conversion.path);
        fprintf(stderr, "sampler: wrote %s\n", cause.text);
    }
    return true;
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
