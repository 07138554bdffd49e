#include "agent/probes/unmounted_waiters.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct buffer list;

void unmounted_waiters_set(const struct unmounted_waiter *all, size_t count) {
    pthread_mutex_lock(&lock);
    buffer_clear(&list);
    if (count)
        buffer_append(&list, all, count * sizeof *all);
    else
        buffer_free(&list);
    pthread_mutex_unlock(&lock);
}

void unmounted_waiters_copy(struct buffer *out) {
    pthread_mutex_lock(&lock);
    if (list.size)
        buffer_append(out, list.data, list.size);
    pthread_mutex_unlock(&lock);
}

bool unmounted_waiters_find(int64_t id, struct unmounted_waiter *out) {
    pthread_mutex_lock(&lock);
    const struct unmounted_waiter *all = (const void *)list.data;
    size_t count = list.size / sizeof *all, at = 0;
    while (at < count && all[at].thread.id != id)
        at++;
    if (at < count)
        *out = all[at];
    pthread_mutex_unlock(&lock);
    return at < count;
}

size_t unmounted_waiters_memory(void) {
    pthread_mutex_lock(&lock);
    size_t bytes = list.capacity;
    pthread_mutex_unlock(&lock);
    return bytes;
}
