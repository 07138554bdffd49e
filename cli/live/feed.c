#include "cli/live/feed.h"

#include "cli/attach/inside.h"
#include "cli/clock.h"
#include "cli/read/chunk.h"
#include "cli/stall.h"
#include "common/control.h"
#include <endian.h>
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PAUSE_MILLISECONDS = 200, SIZE_AT = 8, SPAN_AT = 40, MOST_AT_ONCE = 1 << 20 };

/* Some programs send their signal twice, to the process and to its group. */
#define SAME_INTERRUPT (500 * MILLISECOND)
#define MOST_CHUNK_BYTES (2 * GIGABYTE)

bool feed_open(struct feed *feed, struct error *err) {
    struct sigaction hang_up;
    sigset_t ending;
    sigemptyset(&ending);
    sigaddset(&ending, SIGINT);
    sigaddset(&ending, SIGTERM);
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN) /* nohup */
        sigaddset(&ending, SIGHUP);
    *feed = (struct feed){.socket = -1,
                          .signals = signalfd(-1, &ending, SFD_CLOEXEC | SFD_NONBLOCK),
                          .began = clock_now(),
                          .patience = INSIDE_PATIENCE_SECONDS * SECOND};
    if (feed->signals < 0)
        return error_set(err, "cannot wait for signals: %s", strerror(errno));
    sigprocmask(SIG_BLOCK, &ending, &feed->mask_before);
    return true;
}

static bool take_signals(const struct feed *feed) {
    struct signalfd_siginfo signals[4];
    return read(feed->signals, signals, sizeof signals) > 0;
}

void feed_close(struct feed *feed) {
    take_signals(feed);
    close(feed->signals);
    sigprocmask(SIG_SETMASK, &feed->mask_before, NULL);
    buffer_free(&feed->chunk);
}

void feed_follow(struct feed *feed, int socket, enum feed_ending ending, int64_t duration) {
    feed->socket = socket;
    feed->ending = ending;
    feed->deadline = duration ? clock_now() + duration : 0;
}

void feed_ask_to_end(struct feed *feed) {
    if (feed->asked_to_end)
        return;
    feed->asked_to_end = clock_now();
    feed->deadline = feed->asked_to_end + (feed->ending == FEED_ENDS_AT_ONCE ? 0 : feed->patience);
    if (feed->ending == FEED_ENDS_RECORDING)
        shutdown(feed->socket, SHUT_WR);
}

static uint64_t header_number(const struct feed *feed, size_t offset) {
    uint64_t number;
    memcpy(&number, feed->chunk.data + offset, sizeof number);
    return be64toh(number);
}

uint64_t feed_chunk_span(const struct feed *feed) { return header_number(feed, SPAN_AT); }

/* Memory grows by what has come, not by what a header claims. */
static enum feed_event receive(struct feed *feed) {
    struct buffer *chunk = &feed->chunk;
    uint64_t lacking = (feed->chunk_size ? feed->chunk_size : CHUNK_HEADER_SIZE) - chunk->size;
    size_t wanted = lacking < MOST_AT_ONCE ? lacking : MOST_AT_ONCE;
    uint8_t *room = buffer_reserve(chunk, wanted);
    ssize_t count = room ? recv(feed->socket, room, wanted, MSG_DONTWAIT) : 0;
    if (count <= 0)
        return count < 0 && errno == EAGAIN ? FEED_PAUSE : FEED_END;
    chunk->size += (size_t)count;
    if (!feed->chunk_size && chunk->size == CHUNK_HEADER_SIZE) {
        feed->chunk_size = header_number(feed, SIZE_AT);
        if (!chunk_has_magic(chunk->data, chunk->size) || feed->chunk_size < CHUNK_HEADER_SIZE ||
            feed->chunk_size > MOST_CHUNK_BYTES)
            return FEED_END;
    }
    if (chunk->size != feed->chunk_size)
        return FEED_PAUSE;
    feed->is_whole = chunk->data[CHUNK_HEADER_SIZE - 1] & CHUNK_IS_LAST ||
                     (feed->ending == FEED_ENDS_AT_FLUSH && feed->asked_to_end);
    return FEED_CHUNK;
}

bool feed_is_urged(struct feed *feed) {
    if (take_signals(feed)) {
        stall_note_signal();
        feed->is_urged |= feed->asked_to_end && clock_now() - feed->asked_to_end > SAME_INTERRUPT;
        feed_ask_to_end(feed);
    }
    return feed->is_urged;
}

static enum feed_event next(struct feed *feed, int other_fd, int milliseconds) {
    if (feed->chunk.size == feed->chunk_size)
        feed->chunk.size = feed->chunk_size = 0;
    while (!feed->is_whole) {
        if (feed->deadline && clock_now() >= feed->deadline) {
            if (feed->asked_to_end)
                break;
            feed_ask_to_end(feed);
            continue;
        }
        struct pollfd fds[] = {
            {feed->signals, POLLIN, 0}, {feed->socket, POLLIN, 0}, {other_fd, POLLIN, 0}};
        int ready = poll(fds, sizeof fds / sizeof *fds, milliseconds);
        if (fds[0].revents && feed_is_urged(feed))
            break;
        enum feed_event event = fds[1].revents ? receive(feed) : FEED_PAUSE;
        if (event != FEED_PAUSE || ready <= 0 || fds[2].revents)
            return event;
    }
    return FEED_END;
}

enum feed_event feed_next(struct feed *feed, int other_fd) {
    return next(feed, other_fd, PAUSE_MILLISECONDS);
}

enum feed_event feed_take(struct feed *feed) { return next(feed, -1, 0); }
