#include "agent/log.h"

#include "common/text.h"
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static atomic_bool is_quiet;

void log_set_quiet(bool quiet) { is_quiet = quiet; }

/* Not through stderr's FILE, whose lock and buffer belong to the application. */
__attribute__((format(printf, 1, 0))) static void write_line(const char *format, va_list args) {
    char line[PATH_MAX];
    vsnprintf(line, sizeof line, format, args);
    text_clean(line);
    dprintf(STDERR_FILENO, "sampler: %s\n", line);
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
    write_line(format, args);
    va_end(args);
}
