#include "cli/base/interrupt.h"

#include "cli/base/clock.h"
#include <errno.h>
#include <poll.h>
#include <signal.h>

enum { POLL_MILLISECONDS = 50 };

bool interrupt_is_due(int64_t since) {
    sigset_t pending;
    struct sigaction hang_up;
    if (clock_now() - since < SECOND || sigpending(&pending) != 0)
        return false;
    return sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM) ||
           (sigismember(&pending, SIGHUP) && sigaction(SIGHUP, NULL, &hang_up) == 0 &&
            hang_up.sa_handler != SIG_IGN); /* nohup */
}

bool interrupt_await_input(int fd, int64_t since, int64_t deadline) {
    while (poll(&(struct pollfd){fd, POLLIN, 0}, 1, POLL_MILLISECONDS) <= 0) {
        bool is_interrupted = interrupt_is_due(since);
        if (is_interrupted || clock_now() >= deadline) {
            errno = is_interrupted ? EINTR : EAGAIN;
            return false;
        }
    }
    return true;
}
