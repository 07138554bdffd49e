#include "cli/stall.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

enum { TICK_MICROSECONDS = 250000, MOST_TICKS = 4 };

static volatile struct outlet { sig_atomic_t fd, full_ticks, is_cut; } outlets[2];

static volatile sig_atomic_t was_signalled;

bool stall_is_full(int fd) { return fd >= 0 && poll(&(struct pollfd){fd, POLLOUT, 0}, 1, 0) == 0; }

/* The write that hangs is restarted, and finds the new file. */
static void cut_off(volatile struct outlet *outlet) {
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    outlet->is_cut = dup2(nowhere, outlet->fd) >= 0;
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
    for (size_t i = 0; was_signalled && i < sizeof outlets / sizeof *outlets; i++) {
        outlets[i].full_ticks = stall_is_full(outlets[i].fd) ? outlets[i].full_ticks + 1 : 0;
        if (outlets[i].full_ticks == MOST_TICKS)
            cut_off(&outlets[i]);
    }
    errno = cause;
}

void stall_watch(int out) {
    const struct timeval tick = {.tv_usec = TICK_MICROSECONDS};
    outlets[0] = (struct outlet){.fd = out};
    outlets[1] = (struct outlet){.fd = STDERR_FILENO};
    was_signalled = false;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_tick, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){tick, tick}, NULL);
}

void stall_note_signal(void) { was_signalled = true; }

bool stall_unwatch(void) {
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    return outlets[0].is_cut;
}
