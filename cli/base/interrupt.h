/* Lets Ctrl-C, SIGTERM and SIGHUP end a wait, even while the tool has blocked them in order to
 * clean up first. A wait is never interrupted in its first second, so that a responsive JVM can
 * finish. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Whether a wait that began at `since`, on clock_now, should end. The signal stays pending. */
bool interrupt_is_due(int64_t since);

/* Waits until the descriptor can be read. Returns false with errno EAGAIN at the deadline, and with
 * EINTR if interrupted. */
bool interrupt_await_input(int fd, int64_t since, int64_t deadline);
