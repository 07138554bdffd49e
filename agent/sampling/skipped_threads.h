/* The threads for which the thread table has no room. Each keeps here what it needs to enter the
 * table later. The caller holds the threads' lock. */
#pragma once
#include "agent/model/threads.h"
#include "common/map.h"

struct skipped_thread {
    pid_t tid;
    struct cpu_mark mark;
    /* As in struct thread; zeros unless it is a Java thread. The name is owned. */
    uintptr_t java_thread;
    int64_t number;
    jobject object;
    char *java_name;
};

/* To begin with, all zeros. */
struct skipped_threads {
    struct map indexes; /* From a tid to its index, plus one. */
    struct skipped_thread *all;
    size_t count, capacity;
};

/* These pointers are valid until a thread is added or removed. NULL if there is no such thread. */
struct skipped_thread *skipped_threads_find(const struct skipped_threads *skipped, pid_t tid);

/* Adds a thread that is all zeros but for its tid and mark. NULL when out of memory. */
struct skipped_thread *skipped_threads_add(struct skipped_threads *skipped, pid_t tid);

/* The caller takes over the name and the reference. The last thread moves to the free index. */
struct skipped_thread skipped_threads_remove(struct skipped_threads *skipped,
                                             struct skipped_thread *thread);

/* Once no thread is left. */
void skipped_threads_free(struct skipped_threads *skipped);
