#include "agent/base/standard_error.h"

#include "agent/base/agent_thread.h"
#include "agent/base/clock.h"
#include "agent/base/condition.h"
#include "common/buffer.h"
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define TIMEOUT SECOND

enum { MAX_WAITING_BYTES = 64 * 1024 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct condition changed;

static struct {
    bool is_noted, is_muted;
    struct stat original; /* Standard error when the library was loaded; zeros if it was closed. */
    struct buffer waiting;
    int64_t busy_since; /* 0 while no thread writes. */
} printer;

void standard_error_note(void) {
    pthread_mutex_lock(&lock);
    if (!printer.is_noted)
        fstat(STDERR_FILENO, &printer.original);
    printer.is_noted = true;
    pthread_mutex_unlock(&lock);
}

void standard_error_mute(bool is_muted) {
    pthread_mutex_lock(&lock);
    printer.is_muted = is_muted;
    pthread_mutex_unlock(&lock);
}

/* An application that has closed standard error may have any file under descriptor 2, and that
 * cannot be told from a redirection. So lines go only to the original file. The control socket's
 * status has the warnings either way. */
static bool is_original_file(void) {
    struct stat found;
    return fstat(STDERR_FILENO, &found) == 0 &&
           (!printer.is_noted ||
            (found.st_dev == printer.original.st_dev && found.st_ino == printer.original.st_ino));
}

/* Not through stderr's FILE, whose lock and buffer belong to the application. */
static void write_all(const struct buffer *text) {
    for (size_t done = 0; done < text->size;) {
        ssize_t count = write(STDERR_FILENO, text->data + done, text->size - done);
        if (count == 0 || (count < 0 && errno != EINTR))
            return;
        done += count > 0 ? (size_t)count : 0;
    }
}

static void *print_waiting(void *unused) {
    (void)unused;
    pthread_mutex_lock(&lock);
    while (printer.waiting.size) {
        struct buffer text = printer.waiting;
        bool is_wanted = !printer.is_muted && is_original_file();
        printer.waiting = (struct buffer){0};
        pthread_mutex_unlock(&lock);
        if (is_wanted)
            write_all(&text);
        buffer_free(&text);
        pthread_mutex_lock(&lock);
    }
    buffer_free(&printer.waiting);
    printer.busy_since = 0;
    condition_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    return NULL;
}

/* A thread of its own does the writing, which may block. If none can be started (which may be the
 * very message), the caller writes. A caller with the private table cannot, and leaves the line for
 * the next call. */
void standard_error_print(const char *line) {
    pthread_mutex_lock(&lock);
    if (printer.waiting.size < MAX_WAITING_BYTES)
        buffer_append_text(&printer.waiting, line);
    bool was_busy = printer.busy_since != 0;
    if (!was_busy)
        printer.busy_since = now();
    pthread_mutex_unlock(&lock);
    bool has_thread = was_busy || agent_thread_start(NULL, TABLE_SHARED, "sampler-log",
                                                     print_waiting, NULL, &(struct error){0});
    if (!has_thread && !agent_thread_is_private()) {
        print_waiting(NULL);
        return;
    }
    pthread_mutex_lock(&lock);
    if (!has_thread)
        printer.busy_since = 0;
    while (printer.busy_since &&
           condition_wait_until(&changed, &lock, printer.busy_since + TIMEOUT)) {
    }
    pthread_mutex_unlock(&lock);
}
