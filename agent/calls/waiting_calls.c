#include "agent/calls/waiting_calls.h"

#include "agent/base/health.h"
#include "agent/base/log.h"
#include "agent/calls/call_times.h"
#include "common/map.h"
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* A wait ends while its thread holds the monitor, so it should not queue for a lock of ours. */
enum { SHARDS = 16, WAIT_BYTES = 32 /* With malloc's header. */ };

struct wait {
    int64_t start;
    uint32_t number;
};

static struct shard {
    _Alignas(64) pthread_mutex_t lock;
    struct map waits;    /* From a thread's id to its struct wait. */
    atomic_size_t bytes; /* 0 until the shard has had a wait. */
} shards[SHARDS];

static atomic_size_t allowance_of_shard;
static pthread_once_t once = PTHREAD_ONCE_INIT;

static void make_locks(void) {
    for (int i = 0; i < SHARDS; i++)
        pthread_mutex_init(&shards[i].lock, NULL);
}

static struct shard *shard_of(int64_t thread) { return &shards[(uint64_t)thread % SHARDS]; }

static void lock(struct shard *shard) {
    pthread_once(&once, make_locks);
    pthread_mutex_lock(&shard->lock);
}

static void unlock(struct shard *shard) {
    shard->bytes =
        shard->waits.capacity * sizeof(struct map_entry) + shard->waits.count * WAIT_BYTES;
    pthread_mutex_unlock(&shard->lock);
}

void waiting_calls_allow(size_t bytes) {
    allowance_of_shard = bytes / SHARDS;
    for (struct shard *shard = shards; !bytes && shard < shards + SHARDS; shard++) {
        lock(shard);
        for (size_t i = 0; i < shard->waits.capacity; i++)
            free((void *)shard->waits.entries[i].value);
        map_free(&shard->waits);
        unlock(shard);
    }
}

/* A map doubles when it is three quarters full. */
static bool has_room(const struct shard *shard, size_t allowance) {
    const struct map *map = &shard->waits;
    size_t growth = map->count * 4 >= map->capacity * 3 ? map->capacity : 0;
    return shard->bytes + WAIT_BYTES + growth * sizeof(struct map_entry) <= allowance;
}

/* A thread still has a wait in the table if the end of its last one was not announced. */
static struct wait *find_or_add(struct shard *shard, int64_t thread, size_t allowance) {
    struct wait *wait = (struct wait *)map_get(&shard->waits, (uint64_t)thread);
    if (wait || !has_room(shard, allowance) || !(wait = malloc(sizeof *wait)) ||
        map_put(&shard->waits, (uint64_t)thread, (uintptr_t)wait))
        return wait;
    free(wait);
    return NULL;
}

void waiting_calls_begin(int64_t thread, uint32_t number) {
    struct shard *shard = shard_of(thread);
    lock(shard);
    size_t allowance = allowance_of_shard;
    struct wait *wait = find_or_add(shard, thread, allowance);
    if (wait)
        *wait = (struct wait){call_times_enter(number), number};
    unlock(shard);
    if (wait || !allowance)
        return;
    health_add(HEALTH_droppedMemory, 1);
    LOG_WARNING_ONCE("latency: too many threads wait for synchronized methods, so some calls are "
                     "timed without that wait; raise the memory option");
}

void waiting_calls_end(int64_t thread) {
    struct shard *shard = shard_of(thread);
    if (!shard->bytes)
        return;
    lock(shard);
    struct wait *wait = (struct wait *)map_get(&shard->waits, (uint64_t)thread);
    map_remove(&shard->waits, (uint64_t)thread);
    unlock(shard);
    if (wait)
        call_times_end_wait(wait->number, wait->start);
    free(wait);
}

size_t waiting_calls_memory(void) {
    size_t bytes = 0;
    for (int i = 0; i < SHARDS; i++)
        bytes += shards[i].bytes;
    return bytes;
}
