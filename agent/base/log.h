/* Lines for the user, on standard error. Any thread, never a signal handler. */
#pragma once
#include <stdatomic.h>
#include <stdbool.h>

/* Sets whether notices are printed, and forgets all past warnings, so that LOG_WARNING_ONCE gives
 * each again. */
void log_begin_recording(bool quiet);

/* How many warnings this recording has had. */
unsigned log_warning_count(void);

/* Calls `take`, with a lock held, for the latest few warnings, oldest first. It leaves out the
 * recording's first `skipped`. */
void log_list_warnings(unsigned skipped, void (*take)(void *context, const char *line),
                       void *context);

/* Prints a line, unless the recording is quiet. */
__attribute__((format(printf, 1, 2))) void log_notice(const char *format, ...);

/* Prints a line, and remembers it for log_list_warnings. */
__attribute__((format(printf, 1, 2))) void log_warning(const char *format, ...);

/* For a caller that must not block on standard error: defers the warning until log_flush. */
__attribute__((format(printf, 1, 2))) void log_warning_deferred(const char *format, ...);
void log_flush(void);

/* Counts recordings, from 1. */
extern atomic_uint log_recording;

/* A deferred warning that each use of this macro gives at most once per recording. */
#define LOG_WARNING_ONCE(...)                                            \
    do {                                                                 \
        static atomic_uint given_in_;                                    \
        if (atomic_exchange(&given_in_, log_recording) != log_recording) \
            log_warning_deferred(__VA_ARGS__);                           \
    } while (0)
