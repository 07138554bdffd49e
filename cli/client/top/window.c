#include "cli/client/top/window.h"

#include "cli/jfr/read.h"
#include "common/units.h"
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_BYTES = 256 * MEGABYTE };

struct entry {
    uint64_t size, span;
};

static void drop_start(struct buffer *buffer, size_t size) {
    buffer->size -= size;
    memmove(buffer->data, buffer->data + size, buffer->size);
}

void window_add(struct window *window, const struct chunk_stream *stream) {
    struct entry entry = {stream->chunk.size, chunk_stream_chunk_nanos(stream)};
    buffer_append(&window->bytes, stream->chunk.data, entry.size);
    buffer_append(&window->entries, &entry, sizeof entry);
    window->span += entry.span;
    while (!window->bytes.failed && !window->entries.failed &&
           window->entries.size > sizeof entry) {
        memcpy(&entry, window->entries.data, sizeof entry);
        /* Round to the nearest chunk, since chunks vary a little in length. */
        if (window->span - entry.span / 2 < window->length && window->bytes.size <= MAX_BYTES)
            break;
        window->span -= entry.span;
        drop_start(&window->bytes, entry.size);
        drop_start(&window->entries, sizeof entry);
    }
}

bool window_read(const struct window *window, struct profile *profile, struct error *err) {
    if (window->bytes.size == 0)
        return true;
    struct error warning;
    int fd = memfd_create("window", MFD_CLOEXEC);
    errno = fd < 0 ? errno : ENOMEM;
    bool done =
        fd >= 0 && !window->bytes.failed && !window->entries.failed &&
                write(fd, window->bytes.data, window->bytes.size) == (ssize_t)window->bytes.size
            ? read_recording(profile, fd, NULL, &warning, err)
            : error_set(err, "cannot keep the samples: %s; use a shorter --last", strerror(errno));
    if (fd >= 0)
        close(fd);
    return done;
}

void window_clear(struct window *window) {
    window->span = window->bytes.size = window->entries.size = 0;
}

void window_free(struct window *window) {
    buffer_free(&window->bytes);
    buffer_free(&window->entries);
}
