#include "agent/base/condition.h"

#include "agent/base/clock.h"
#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel does not put the thread to sleep if a broadcast has come since the unlock. */
static bool await_broadcast(struct condition *condition, pthread_mutex_t *lock,
                            const struct timespec *until) {
    unsigned seen = condition->broadcasts;
    pthread_mutex_unlock(lock);
    bool is_late = syscall(SYS_futex, &condition->broadcasts, FUTEX_WAIT_BITSET_PRIVATE, seen,
                           until, NULL, FUTEX_BITSET_MATCH_ANY) < 0 &&
                   errno != EAGAIN && errno != EINTR;
    pthread_mutex_lock(lock);
    return !is_late;
}

void condition_wait(struct condition *condition, pthread_mutex_t *lock) {
    await_broadcast(condition, lock, NULL);
}

bool condition_wait_until(struct condition *condition, pthread_mutex_t *lock, int64_t deadline) {
    struct timespec until = now_as_timespec(deadline);
    return await_broadcast(condition, lock, &until);
}

void condition_broadcast(struct condition *condition) {
    condition->broadcasts++;
    syscall(SYS_futex, &condition->broadcasts, FUTEX_WAKE_PRIVATE, INT_MAX);
}
