#include "agent/model/threads.h"

#include "agent/base/pages.h"
#include <pthread.h>
#include <string.h>

enum { BUCKETS = 8192, LONGEST_CHAIN = 1024 };

static struct table {
    size_t size;
    uint32_t capacity, live, lists[LIST_COUNT];
    _Atomic uint32_t limit;
    _Atomic uint32_t buckets[BUCKETS];
    struct thread entries[];
} * table;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

bool threads_start(uint32_t capacity) {
    size_t bytes = sizeof *table + capacity * sizeof(struct thread);
    table = pages_map(bytes);
    if (table) {
        table->size = bytes;
        table->capacity = capacity;
    }
    return table != NULL;
}

void threads_stop(void) {
    pages_unmap(table, table ? table->size : 0);
    table = NULL;
}

void threads_lock(void) { pthread_mutex_lock(&lock); }

void threads_unlock(void) { pthread_mutex_unlock(&lock); }

uint32_t threads_limit(void) { return table->limit; }

uint32_t threads_capacity(void) { return table->capacity; }

struct thread *threads_at(uint32_t index) {
    return &table->entries[index];
}

uint32_t threads_index(const struct thread *thread) { return (uint32_t)(thread - table->entries); }

uint32_t threads_live_count(void) { return table->live; }

static struct thread *linked(uint32_t link) { return link ? threads_at(link - 1) : NULL; }

/* Without the lock, an entry that is retired while we stand on it can lead into another list, hence
 * the limit on steps. The thread is then not found this once, and its time goes to its next sample.
 */
struct thread *threads_find(pid_t tid) {
    struct thread *thread = linked(table->buckets[tid % BUCKETS]);
    for (int left = LONGEST_CHAIN; thread && left > 0; left--, thread = linked(thread->next))
        if (thread->tid == tid && thread->phase == PHASE_LIVE)
            return thread;
    return NULL;
}

void threads_set_os_name(struct thread *thread, const char name[OS_NAME_SIZE]) {
    uint64_t words[2];
    memcpy(words, name, sizeof words);
    thread->os_name[0] = words[0];
    thread->os_name[1] = words[1];
}

void threads_get_os_name(const struct thread *thread, char name[OS_NAME_SIZE]) {
    uint64_t words[2] = {thread->os_name[0], thread->os_name[1]};
    memcpy(name, words, sizeof words);
    name[OS_NAME_SIZE - 1] = '\0';
}

struct thread *threads_add(pid_t tid) {
    struct thread *thread = linked(table->lists[LIST_FREE]);
    if (thread)
        table->lists[LIST_FREE] = thread->next;
    else if (table->limit < table->capacity)
        thread = threads_at(table->limit++);
    else
        return NULL;
    thread->tid = tid;
    thread->started.time = thread->ended.time = 0;
    thread->java_thread = 0;
    thread->number = 0;
    thread->ticks = TICKS_UNJUDGED;
    thread->preempted_at = 0;
    thread->mark = (struct cpu_mark){0};
    thread->was_skipped = false;
    thread->os_name[0] = thread->os_name[1] = 0;
    thread->is_selected = thread->is_agent = thread->wants_name = false;
    thread->next = table->buckets[tid % BUCKETS];
    thread->phase = PHASE_LIVE;
    table->buckets[tid % BUCKETS] = threads_index(thread) + 1;
    table->live++;
    return thread;
}

void threads_retire(struct thread *thread) {
    _Atomic uint32_t *link = &table->buckets[thread->tid % BUCKETS];
    while (linked(*link) != thread)
        link = &linked(*link)->next;
    *link = thread->next;
    thread->phase = PHASE_ENDED;
    threads_move(thread, LIST_RETIRED);
    table->live--;
}

struct thread *threads_take(enum thread_list list) {
    struct thread *first = linked(table->lists[list]);
    table->lists[list] = 0;
    return first;
}

struct thread *threads_move(struct thread *thread, enum thread_list list) {
    struct thread *next = linked(thread->next);
    thread->next = table->lists[list];
    table->lists[list] = threads_index(thread) + 1;
    return next;
}
