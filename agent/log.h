/* Lines for the user, on standard error. Any thread, never a signal handler. */
#pragma once
#include <stdatomic.h>
#include <stdbool.h>

void log_set_quiet(bool quiet);

/* Left out when quiet. */
__attribute__((format(printf, 1, 2))) void log_notice(const char *format, ...);

__attribute__((format(printf, 1, 2))) void log_warning(const char *format, ...);

/* A warning that this line of the source gives only once. */
#define LOG_WARNING_ONCE(...)                \
    do {                                     \
        static _Atomic bool given_;          \
        if (!atomic_exchange(&given_, true)) \
            log_warning(__VA_ARGS__);        \
    } while (0)
