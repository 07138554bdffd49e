#include "cli/client/chunk_stream.h"

#include "cli/attach/process_fs.h"
#include "cli/base/clock.h"
#include "cli/base/write_watchdog.h"
#include "common/control.h"
#include "common/jfr/header.h"
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

enum { IDLE_MILLISECONDS = 200, MAX_READ_BYTES = 1 << 20 };

/* Some programs send their signal twice, to the process and to its group. Signals this close
 * together count as one. */
#define DUPLICATE_SIGNAL_WINDOW (500 * MILLISECOND)
#define MAX_CHUNK_BYTES (2 * GIGABYTE)

bool chunk_stream_open(struct chunk_stream *stream, struct error *err) {
    struct sigaction hang_up;
    sigset_t stop_signals;
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGINT);
    sigaddset(&stop_signals, SIGTERM);
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN) /* nohup */
        sigaddset(&stop_signals, SIGHUP);
    *stream =
        (struct chunk_stream){.socket = -1,
                              .signals = signalfd(-1, &stop_signals, SFD_CLOEXEC | SFD_NONBLOCK),
                              .began = clock_now(),
                              .end_timeout = SOCKET_TIMEOUT_SECONDS * SECOND};
    if (stream->signals < 0)
        return error_set(err, "cannot wait for signals: %s", strerror(errno));
    sigprocmask(SIG_BLOCK, &stop_signals, &stream->mask_before);
    return true;
}

static bool take_signals(const struct chunk_stream *stream) {
    struct signalfd_siginfo signals[4];
    return read(stream->signals, signals, sizeof signals) > 0;
}

void chunk_stream_close(struct chunk_stream *stream) {
    take_signals(stream);
    close(stream->signals);
    sigprocmask(SIG_SETMASK, &stream->mask_before, NULL);
    buffer_free(&stream->chunk);
}

void chunk_stream_follow(struct chunk_stream *stream, int socket, enum stream_end_mode end_mode,
                         int64_t duration) {
    stream->socket = socket;
    stream->end_mode = end_mode;
    stream->deadline = duration ? clock_now() + duration : 0;
}

void chunk_stream_request_end(struct chunk_stream *stream) {
    if (stream->end_requested)
        return;
    stream->end_requested = clock_now();
    stream->deadline =
        stream->end_requested + (stream->end_mode == END_AT_ONCE ? 0 : stream->end_timeout);
    if (stream->end_mode == END_SUBSCRIPTION)
        shutdown(stream->socket, SHUT_WR);
}

uint64_t chunk_stream_chunk_nanos(const struct chunk_stream *stream) {
    return jfr_header_number(stream->chunk.data, HEADER_DURATION);
}

/* The buffer grows as bytes arrive, so a header that claims a huge size allocates nothing. */
static enum stream_event receive(struct chunk_stream *stream) {
    struct buffer *chunk = &stream->chunk;
    uint64_t lacking = (stream->chunk_size ? stream->chunk_size : CHUNK_HEADER_SIZE) - chunk->size;
    size_t wanted = lacking < MAX_READ_BYTES ? lacking : MAX_READ_BYTES;
    uint8_t *room = buffer_reserve(chunk, wanted);
    ssize_t count = room ? recv(stream->socket, room, wanted, MSG_DONTWAIT) : 0;
    if (count <= 0)
        return count < 0 && errno == EAGAIN ? STREAM_IDLE : STREAM_END;
    chunk->size += (size_t)count;
    if (!stream->chunk_size && chunk->size == CHUNK_HEADER_SIZE) {
        stream->chunk_size = jfr_header_number(chunk->data, HEADER_CHUNK_SIZE);
        if (!jfr_has_magic(chunk->data, chunk->size) || stream->chunk_size < CHUNK_HEADER_SIZE ||
            stream->chunk_size > MAX_CHUNK_BYTES)
            return STREAM_END;
    }
    if (chunk->size != stream->chunk_size)
        return STREAM_IDLE;
    stream->is_complete = chunk->data[HEADER_FLAGS] & CHUNK_IS_LAST;
    return STREAM_CHUNK;
}

bool chunk_stream_is_aborted(struct chunk_stream *stream) {
    if (take_signals(stream)) {
        write_watchdog_note_signal();
        stream->is_aborted |=
            stream->end_requested && clock_now() - stream->end_requested > DUPLICATE_SIGNAL_WINDOW;
        chunk_stream_request_end(stream);
    }
    return stream->is_aborted;
}

static enum stream_event next(struct chunk_stream *stream, int other_fd, int milliseconds) {
    if (stream->chunk.size == stream->chunk_size)
        stream->chunk.size = stream->chunk_size = 0;
    while (!stream->is_complete) {
        if (stream->deadline && clock_now() >= stream->deadline) {
            if (stream->end_requested)
                break;
            chunk_stream_request_end(stream);
            continue;
        }
        struct pollfd fds[] = {
            {stream->signals, POLLIN, 0}, {stream->socket, POLLIN, 0}, {other_fd, POLLIN, 0}};
        int ready = poll(fds, sizeof fds / sizeof *fds, milliseconds);
        if (fds[0].revents && chunk_stream_is_aborted(stream))
            break;
        enum stream_event event = fds[1].revents ? receive(stream) : STREAM_IDLE;
        if (event != STREAM_IDLE || ready <= 0 || fds[2].revents)
            return event;
    }
    return STREAM_END;
}

enum stream_event chunk_stream_next(struct chunk_stream *stream, int other_fd) {
    return next(stream, other_fd, IDLE_MILLISECONDS);
}

enum stream_event chunk_stream_try_next(struct chunk_stream *stream) { return next(stream, -1, 0); }

bool chunk_stream_was_due(const struct chunk_stream *stream, int64_t duration) {
    return stream->end_requested || (duration && clock_now() - stream->began >= duration);
}
