/* Lines for the user, on standard error. Any thread, never a signal handler. */
#pragma once
#include <stdatomic.h>
#include <stdbool.h>

void log_set_quiet(bool quiet);

/* Left out when quiet. */
__attribute__((format(printf, 1, 2))) void log_notice(const char *format, ...);

__attribute__((format(printf, 1, 2))) void log_warning(const char *format, ...);

/* For a caller that must not wait for standard error: the warning is kept until log_flush. */
__attribute__((format(printf, 1, 2))) void log_warning_later(const char *format, ...);
void log_flush(void);

/* Such a warning, which this line of the source gives only once. */
#define LOG_WARNING_ONCE(...)                \
    do {                                     \
        static _Atomic bool given_;          \
        if (!atomic_exchange(&given_, true)) \
            log_warning_later(__VA_ARGS__);  \
    } while (0)
