/* Lets Ctrl-C, SIGTERM and SIGHUP take effect while they are blocked and a write hangs, be it ours,
 * stdio's or ncurses'. */
#pragma once
#include <stdbool.h>

/* From here to write_watchdog_stop, once such a signal is pending, `out` (or -1) and standard error
 * are each replaced by /dev/null if they take nothing for a second. A timer's signal looks after
 * that, so calls that have a timeout can fail with EINTR meanwhile. */
void write_watchdog_start(int out);

/* Call it after taking a pending signal. */
void write_watchdog_note_signal(void);

/* Returns whether `out` was cut off. */
bool write_watchdog_stop(void);

/* Whether a write would wait. */
bool write_would_block(int fd);
