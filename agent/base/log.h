/* Lines for the user, on standard error. Any thread, never a signal handler. */
#pragma once
#include <stdatomic.h>
#include <stdbool.h>

/* Forgets the warnings so far, so that each can be given again. */
void log_begin_recording(bool quiet);

/* Calls `take` with the latest few warnings, oldest first. */
void log_list_warnings(void (*take)(void *context, const char *line), void *context);

/* Left out when quiet. */
__attribute__((format(printf, 1, 2))) void log_notice(const char *format, ...);

__attribute__((format(printf, 1, 2))) void log_warning(const char *format, ...);

/* For a caller that must not wait for standard error: the warning is kept until log_flush. */
__attribute__((format(printf, 1, 2))) void log_warning_later(const char *format, ...);
void log_flush(void);

/* Counts recordings, from 1. */
extern atomic_uint log_recording;

/* Such a warning, which this line of the source gives only once in a recording. */
#define LOG_WARNING_ONCE(...)                                            \
    do {                                                                 \
        static atomic_uint given_in_;                                    \
        if (atomic_exchange(&given_in_, log_recording) != log_recording) \
            log_warning_later(__VA_ARGS__);                              \
    } while (0)
