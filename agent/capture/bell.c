#include "agent/capture/bell.h"

#include "agent/clock/now.h"
#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

void bell_ring(struct bell *bell) {
    if (!atomic_exchange(&bell->rung, 1))
        syscall(SYS_futex, &bell->rung, FUTEX_WAKE_PRIVATE, 1);
}

void bell_wait(struct bell *bell, int64_t deadline) {
    struct timespec until = now_as_timespec(deadline);
    while (syscall(SYS_futex, &bell->rung, FUTEX_WAIT_BITSET_PRIVATE, 0, &until, NULL,
                   FUTEX_BITSET_MATCH_ANY) < 0 &&
           errno == EINTR) {
    }
    atomic_exchange(&bell->rung, 0);
}
