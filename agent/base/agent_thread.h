/* Starts the agent's own threads. Any thread, never a signal handler.
 *
 * An application may close descriptors that it does not know, and reuse their numbers. So all of
 * the agent's descriptors are in a private descriptor table. Threads that have that table never
 * call into the JVM. */
#pragma once
#include "common/error.h"
#include <pthread.h>
#include <stdint.h>

enum descriptor_table {
    /* The application's table. Such a thread opens nothing, and may call into the JVM. */
    TABLE_SHARED,
    TABLE_PRIVATE,
};

/* Starts run(arg) on a new thread with the given table. The thread blocks every signal but SIGSEGV
 * and SIGBUS, so that none meant for the application lands on it. `name` has at most 15 characters.
 * If `thread` is NULL, the thread is detached; otherwise the caller joins it. */
bool agent_thread_start(pthread_t *thread, enum descriptor_table table, const char *name,
                        void *(*run)(void *), void *arg, struct error *err);

/* Runs work(arg) on a thread with the private table, which may be the caller, and waits for it. The
 * work must be short, since application threads can be queued behind it. Fails only if no such
 * thread can be started. */
bool agent_thread_call_private(void (*work)(void *), void *arg, struct error *err);

/* The same with the application's table. The work must open and close nothing. */
bool agent_thread_call_shared(void (*work)(void *), void *arg, struct error *err);

/* Whether the calling thread has the private table. */
bool agent_thread_is_private(void);

/* For the agent's own threads. Adds the CPU time that the caller has used since its last call to
 * Health's agentTime, and returns it. That is also done when a thread ends, so only one that lives
 * long needs to call this. */
int64_t agent_thread_count_time(void);

/* Unblocks the sampling signal, which nobody else sends, so that the calling thread is sampled too.
 * *allowed starts as 0 and remembers the signal, to save the system call next time. */
void agent_thread_allow_signal(int signal, int *allowed);
