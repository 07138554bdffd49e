/* The writer thread blocks SIGPIPE, so a write to a reader that has gone merely fails. */
#include "agent/output/readers.h"

#include "agent/base/clock.h"
#include "agent/base/log.h"
#include "agent/jfr/chunk.h"
#include "agent/output/file_claim.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#define TIMEOUT (250 * MILLISECOND)

/* A chunk in a backlog. */
struct unsent {
    uint64_t end; /* Its end, as a count of all bytes ever queued for the reader. */
    int64_t samples;
};

static struct reader *add(struct readers *readers, enum reader_kind kind, int fd) {
    for (struct reader *reader = readers->of; reader < readers->of + MAX_READERS; reader++) {
        if (reader->kind == READER_NONE) {
            *reader = (struct reader){.kind = kind, .fd = fd};
            return reader;
        }
    }
    return NULL;
}

bool readers_add_fifo(struct readers *readers, const char *path, struct error *err) {
    int fd;
    snprintf(readers->fifo, sizeof readers->fifo, "%s", path);
    return file_claim_open_fifo(path, &fd, err) && add(readers, READER_FIFO, fd);
}

bool readers_add(struct readers *readers, enum reader_kind kind, int socket,
                 const struct buffer *greeting, int64_t last, struct error *err) {
    int fd = fcntl(socket, F_DUPFD_CLOEXEC, 0);
    if (fd < 0)
        return error_set(err, "the JVM has no descriptor to spare; raise its limit (ulimit -n)");
    struct reader *reader = add(readers, kind, fd);
    if (!reader) {
        close(fd);
        return error_set(err, "%d dumps are under way already; try again when one has ended",
                         MAX_READERS);
    }
    buffer_append(&reader->backlog, greeting->data, greeting->size);
    if (reader->backlog.failed) {
        close(fd);
        *reader = (struct reader){.kind = READER_NONE};
        return error_set(err, "the JVM is out of memory; free some, and try again");
    }
    fcntl(fd, F_SETFL, O_NONBLOCK);
    if (kind == READER_DUMP)
        reader->cursor = ring_begin_dump(readers->ring, last);
    return true;
}

static bool gets_flushes(const struct reader *reader) {
    return reader->kind != READER_NONE && reader->kind != READER_DUMP;
}

unsigned readers_count(const struct readers *readers) {
    unsigned count = 0;
    for (int i = 0; i < MAX_READERS; i++)
        count += gets_flushes(&readers->of[i]);
    return count;
}

size_t readers_memory(const struct readers *readers) {
    size_t size = 0;
    for (int i = 0; i < MAX_READERS; i++)
        size += readers->of[i].backlog.capacity;
    return size;
}

/* A backlog may fill only half of its share of the budget, since a buffer's capacity grows ahead of
 * its size. */
static bool has_backlog_space(const struct readers *readers, const struct reader *reader) {
    return reader->backlog.size - reader->sent < readers->budget / 2 / (readers_count(readers) + 1);
}

static void discard_sent(struct reader *reader) {
    struct buffer *backlog = &reader->backlog;
    if (reader->sent)
        memmove(backlog->data, backlog->data + reader->sent, backlog->size -= reader->sent);
    reader->sent = 0;
}

static bool queue_flush(struct reader *reader, const struct flush *flush) {
    discard_sent(reader);
    size_t before = reader->backlog.size;
    struct flush_mark mark = flush_add_missed(flush, &reader->missed);
    chunk_put_whole(&reader->backlog, flush);
    flush_rewind(flush, mark);
    if (reader->backlog.failed) {
        reader->backlog.size = before;
        reader->backlog.failed = false;
        return false;
    }
    reader->missed = (struct missed){0};
    reader->backlog_samples += flush->samples;
    struct unsent unsent = {reader->written + reader->backlog.size, flush->samples};
    buffer_append(&reader->unsent, &unsent, sizeof unsent);
    return true;
}

void readers_append(struct readers *readers, const struct flush *flush) {
    for (struct reader *reader = readers->of; reader < readers->of + MAX_READERS; reader++) {
        if (!gets_flushes(reader) ||
            ((flush->is_last || has_backlog_space(readers, reader)) && queue_flush(reader, flush)))
            continue;
        flush_count_missed(&reader->missed, flush, HEALTH_droppedSlowReader);
        readers->missed_samples += flush->samples;
        LOG_WARNING_ONCE("a reader of the stream is too slow or absent, and misses samples; read "
                         "faster, or lengthen the intervals");
    }
}

static void disconnect(struct readers *readers, struct reader *reader) {
    file_claim_close(reader->fd);
    buffer_free(&reader->backlog);
    buffer_free(&reader->unsent);
    readers->consumer_left |= reader->kind == READER_CONSUMER;
    readers->missed_samples += reader->backlog_samples;
    reader->missed.health[HEALTH_droppedSlowReader] += reader->backlog_samples;
    reader->missed.any |= reader->backlog_samples > 0;
    *reader = (struct reader){.kind = reader->kind == READER_FIFO ? READER_FIFO : READER_NONE,
                              .fd = -1,
                              .missed = reader->missed};
}

static void count_sent(struct reader *reader, size_t bytes) {
    struct buffer *list = &reader->unsent;
    const struct unsent *unsent = (const struct unsent *)list->data;
    size_t count = 0;
    reader->sent += bytes;
    reader->written += bytes;
    for (; count < list->size / sizeof *unsent && unsent[count].end <= reader->written; count++)
        reader->backlog_samples -= unsent[count].samples;
    if (count)
        memmove(list->data, unsent + count, list->size -= count * sizeof *unsent);
}

/* Returns false if the reader has gone. */
static bool send_backlog(struct readers *readers, struct reader *reader) {
    struct buffer *backlog = &reader->backlog;
    if (backlog->size == 0)
        return true;
    ssize_t count = write(reader->fd, backlog->data + reader->sent, backlog->size - reader->sent);
    if (count < 0)
        return errno == EAGAIN || errno == EINTR;
    readers->last_progress = now();
    count_sent(reader, (size_t)count);
    if (reader->sent == backlog->size) {
        buffer_free(backlog);
        reader->sent = 0;
        reader->backlog_samples = 0;
    }
    return true;
}

/* With POLLRDHUP in `also`, a peer that has only shut down its sending side counts too. */
static bool has_hung_up(const struct reader *reader, short also) {
    return poll(&(struct pollfd){reader->fd, also, 0}, 1, 0) > 0;
}

/* Whether the READER_CONSUMER has hung up. */
bool readers_has_consumer_left(const struct readers *readers) {
    for (int i = 0; i < MAX_READERS; i++)
        if (readers->of[i].kind == READER_CONSUMER)
            return has_hung_up(&readers->of[i], POLLRDHUP);
    return readers->consumer_left;
}

static bool serve(struct readers *readers, struct reader *reader) {
    struct error unused;
    if (reader->fd < 0 &&
        (!file_claim_open_fifo(readers->fifo, &reader->fd, &unused) || reader->fd < 0))
        return true;

    bool is_dump = reader->kind == READER_DUMP, has_more = true;
    while (is_dump && has_more && has_backlog_space(readers, reader)) {
        discard_sent(reader);
        has_more = ring_dump(readers->ring, &reader->cursor, &reader->backlog);
    }
    return !has_hung_up(reader, 0) && !reader->backlog.failed && send_backlog(readers, reader) &&
           (has_more || reader->backlog.size);
}

bool readers_serve(struct readers *readers) {
    bool has_backlog = false;
    for (struct reader *reader = readers->of; reader < readers->of + MAX_READERS; reader++) {
        if (reader->kind != READER_NONE && !serve(readers, reader))
            disconnect(readers, reader);
        has_backlog |= reader->kind == READER_DUMP || (reader->backlog.size && reader->fd >= 0);
    }
    return has_backlog && now() - readers->last_progress < TIMEOUT;
}

void readers_close(struct readers *readers) {
    for (struct reader *reader = readers->of; reader < readers->of + MAX_READERS; reader++) {
        if (reader->kind == READER_FIFO && reader->backlog_samples)
            log_warning("file=%s: the last %lld samples were not read; keep a reader on the FIFO",
                        readers->fifo, (long long)reader->backlog_samples);
        if (reader->kind != READER_NONE)
            disconnect(readers, reader);
    }
}
