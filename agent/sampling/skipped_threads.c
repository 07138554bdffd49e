#include "agent/sampling/skipped_threads.h"

#include "agent/base/clock.h"
#include <stdlib.h>

struct skipped_thread *skipped_threads_find(const struct skipped_threads *skipped, pid_t tid) {
    uint64_t place = map_get(&skipped->indexes, (uint64_t)tid);
    return place ? &skipped->all[place - 1] : NULL;
}

struct skipped_thread *skipped_threads_add(struct skipped_threads *skipped, pid_t tid) {
    if (skipped->count == skipped->capacity) {
        size_t capacity = 2 * skipped->capacity + 64;
        struct skipped_thread *all = reallocarray(skipped->all, capacity, sizeof *all);
        if (!all)
            return NULL;
        skipped->all = all;
        skipped->capacity = capacity;
    }
    if (!map_put(&skipped->indexes, (uint64_t)tid, skipped->count + 1))
        return NULL;
    skipped->all[skipped->count] =
        (struct skipped_thread){.tid = tid, .mark = {now(), now_cpu(tid)}};
    return &skipped->all[skipped->count++];
}

struct skipped_thread skipped_threads_remove(struct skipped_threads *skipped,
                                             struct skipped_thread *thread) {
    struct skipped_thread removed = *thread;
    *thread = skipped->all[--skipped->count];
    /* Removing a key first leaves room, so this put needs no memory. */
    map_remove(&skipped->indexes, (uint64_t)removed.tid);
    if (thread->tid != removed.tid)
        map_put(&skipped->indexes, (uint64_t)thread->tid, (uint64_t)(thread - skipped->all) + 1);
    return removed;
}

void skipped_threads_free(struct skipped_threads *skipped) {
    map_free(&skipped->indexes);
    free(skipped->all);
    *skipped = (struct skipped_threads){0};
}
