#include "agent/base/log.h"

#include "agent/base/standard_error.h"
#include "common/buffer.h"
#include "common/text.h"
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { RECENT_WARNINGS = 8, RECENT_WARNING_SIZE = 512 };

static atomic_bool is_quiet;
static struct buffer deferred; /* NUL-terminated warnings that wait for log_flush. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char recent[RECENT_WARNINGS][RECENT_WARNING_SIZE];
static unsigned warning_count;
atomic_uint log_recording = 1;

void log_begin_recording(bool quiet) {
    pthread_mutex_lock(&lock);
    is_quiet = quiet;
    log_recording++;
    buffer_free(&deferred);
    warning_count = 0;
    pthread_mutex_unlock(&lock);
}

unsigned log_warning_count(void) {
    pthread_mutex_lock(&lock);
    unsigned count = warning_count;
    pthread_mutex_unlock(&lock);
    return count;
}

void log_list_warnings(unsigned skipped, void (*take)(void *context, const char *line),
                       void *context) {
    pthread_mutex_lock(&lock);
    unsigned oldest = warning_count > RECENT_WARNINGS ? warning_count - RECENT_WARNINGS : 0;
    for (unsigned i = oldest > skipped ? oldest : skipped; i < warning_count; i++)
        take(context, recent[i % RECENT_WARNINGS]);
    pthread_mutex_unlock(&lock);
}

__attribute__((format(printf, 1, 0))) static void write_line(const char *format, va_list args) {
    char text[PATH_MAX], line[sizeof text + sizeof "sampler: \n"];
    vsnprintf(text, sizeof text, format, args);
    text_clean(text);
    snprintf(line, sizeof line, "sampler: %s\n", text);
    standard_error_print(line);
}

void log_notice(const char *format, ...) {
    va_list args;
    va_start(args, format);
    if (!is_quiet)
        write_line(format, args);
    va_end(args);
}

void log_warning(const char *format, ...) {
    va_list args;
    va_start(args, format);
    pthread_mutex_lock(&lock);
    vsnprintf(recent[warning_count++ % RECENT_WARNINGS], RECENT_WARNING_SIZE, format, args);
    pthread_mutex_unlock(&lock);
    va_end(args);
    va_start(args, format);
    write_line(format, args);
    va_end(args);
}

void log_warning_deferred(const char *format, ...) {
    char line[PATH_MAX];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    pthread_mutex_lock(&lock);
    buffer_append(&deferred, line, strlen(line) + 1);
    pthread_mutex_unlock(&lock);
}

void log_flush(void) {
    pthread_mutex_lock(&lock);
    struct buffer lines = deferred;
    deferred = (struct buffer){0};
    pthread_mutex_unlock(&lock);
    for (size_t at = 0; at < lines.size; at += strlen((char *)lines.data + at) + 1)
        log_warning("%s", (char *)lines.data + at);
    buffer_free(&lines);
}
