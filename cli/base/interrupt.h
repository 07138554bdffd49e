/* Waits that Ctrl-C, SIGTERM and SIGHUP end, even while the tool has them blocked to deal with them
 * in good order. A JVM that responds is given a second to finish what it is doing. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Whether a wait that began then, on clock_now, is to end. The signal stays pending. */
bool interrupt_is_due(int64_t since);

/* Waits until the descriptor can be read. Returns false with errno EAGAIN at the deadline, and with
 * EINTR if interrupted. */
bool interrupt_await_input(int fd, int64_t since, int64_t deadline);
