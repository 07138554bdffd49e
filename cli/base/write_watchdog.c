#include "cli/base/write_watchdog.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

enum { TICK_MICROSECONDS = 250000, MAX_TICKS = 4 };

static volatile struct watched_fd { sig_atomic_t fd, full_ticks, is_cut; } watched[2];

static volatile sig_atomic_t was_signalled;

bool write_would_block(int fd) {
    return fd >= 0 && poll(&(struct pollfd){fd, POLLOUT, 0}, 1, 0) == 0;
}

/* Replaces the descriptor by /dev/null. The blocked write is restarted after the handler, and then
 * succeeds. */
static void cut_off(volatile struct watched_fd *watched_fd) {
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    watched_fd->is_cut = dup2(nowhere, watched_fd->fd) >= 0;
    close(nowhere);
}

static void on_tick(int number) {
    (void)number;
    int cause = errno;
    sigset_t pending;
    sigpending(&pending);
    if (sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM) ||
        sigismember(&pending, SIGHUP))
        was_signalled = true;
    for (size_t i = 0; was_signalled && i < sizeof watched / sizeof *watched; i++) {
        watched[i].full_ticks = write_would_block(watched[i].fd) ? watched[i].full_ticks + 1 : 0;
        if (watched[i].full_ticks == MAX_TICKS)
            cut_off(&watched[i]);
    }
    errno = cause;
}

void write_watchdog_start(int out) {
    const struct timeval tick = {.tv_usec = TICK_MICROSECONDS};
    watched[0] = (struct watched_fd){.fd = out};
    watched[1] = (struct watched_fd){.fd = STDERR_FILENO};
    was_signalled = false;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_tick, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){tick, tick}, NULL);
}

void write_watchdog_note_signal(void) { was_signalled = true; }

bool write_watchdog_stop(void) {
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    return watched[0].is_cut;
}
