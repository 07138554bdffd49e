#include "agent/base/wakeup.h"

#include "agent/base/clock.h"
#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

void wakeup_signal(struct wakeup *wakeup) {
    if (!atomic_exchange(&wakeup->is_pending, 1))
        syscall(SYS_futex, &wakeup->is_pending, FUTEX_WAKE_PRIVATE, 1);
}

void wakeup_wait(struct wakeup *wakeup, int64_t deadline) {
    struct timespec until = now_as_timespec(deadline);
    while (syscall(SYS_futex, &wakeup->is_pending, FUTEX_WAIT_BITSET_PRIVATE, 0, &until, NULL,
                   FUTEX_BITSET_MATCH_ANY) < 0 &&
           errno == EINTR) {
    }
    atomic_exchange(&wakeup->is_pending, 0);
}
