/* Lets Ctrl-C, SIGTERM and SIGHUP take effect while they are blocked and a write hangs, whether in
 * our code, stdio or ncurses. */
#pragma once
#include <stdbool.h>

/* Until write_watchdog_stop: once one of those signals has come, `out` (or -1) and standard error
 * are each replaced by /dev/null if they stay full for a second. A periodic SIGALRM does the
 * checking, so system calls that have a timeout can fail with EINTR meanwhile. */
void write_watchdog_start(int out);

/* Call it after consuming a pending signal, which the watchdog would otherwise miss. */
void write_watchdog_note_signal(void);

/* Returns whether `out` was replaced. */
bool write_watchdog_stop(void);

/* Whether a write to `fd` would block. False for -1. */
bool write_would_block(int fd);
