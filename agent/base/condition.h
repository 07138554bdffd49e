/* A condition variable whose deadlines are on the clock of now(). All zeros is one that is ready
 * for use. pthread_cond_clockwait would do, but musl lacks it, as does glibc before 2.30. As with
 * pthreads, the caller holds the lock, and a wait may end for no reason. Not signal-safe. */
#pragma once
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct condition {
    atomic_uint broadcasts;
};

void condition_wait(struct condition *condition, pthread_mutex_t *lock);

/* Returns false once the deadline has passed. */
bool condition_wait_until(struct condition *condition, pthread_mutex_t *lock, int64_t deadline);

void condition_broadcast(struct condition *condition);
