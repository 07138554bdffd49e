/* The agent's own threads. Any thread, never a signal handler.
 *
 * An application may close descriptors that it does not know, and use their numbers again. So all
 * of the agent's are in a private table, which only threads that never call into the JVM have. */
#pragma once
#include "common/error.h"
#include <pthread.h>
#include <stdint.h>

enum descriptor_table {
    TABLE_SHARED, /* The application's. Such a thread opens nothing, and may call into the JVM. */
    TABLE_PRIVATE,
};

/* The thread blocks every signal but faults, so that none meant for the application lands on it.
 * `name` has at most 15 characters. It is detached if `thread` is NULL. */
bool agent_thread_start(pthread_t *thread, enum descriptor_table table, const char *name,
                        void *(*run)(void *), void *arg, struct error *err);

/* Runs work(arg) on a thread with the private table: the caller, if it is one. The work must be
 * short, since the application's threads can be waiting for their turn. */
bool background_call(void (*work)(void *), void *arg, struct error *err);

/* Whether the calling thread has the private table. */
bool agent_thread_is_private(void);

/* Adds to Health the CPU time that the calling thread has used beyond *counted, and returns that.
 */
int64_t agent_thread_count_time(int64_t *counted);

/* Lets the calling thread be sampled, by a signal that nobody else sends. *allowed is the signal of
 * its last call, and starts as 0. */
void agent_thread_allow_signal(int signal, int *allowed);
