/* Keeps the thread table in step with the process, and gives each selected thread its timers.
 * JVMTI announces Java threads; all others are found in /proc. No function is signal-safe, and the
 * caller must not hold the threads' lock. */
#pragma once
#include "agent/sampling/admission.h"
#include "agent/sampling/shortfall.h"
#include "common/options.h"
#include <jvmti.h>

enum { THREAD_NAME_SIZE = 512 };

/* ---- For sampling.c and the poller thread. */

struct blocked;

/* Guarded by the threads' lock. */
struct thread_discovery {
    const struct options *options;
    struct capture *capture;
    struct timers *timers;
    struct admission admission;
    struct shortfall shortfall; /* Of the Java threads that have ended. */
    int64_t start_time;
    bool is_accepting; /* From thread_discovery_start to thread_discovery_stop. */
};

/* Keeps the pointers. */
void thread_discovery_init(struct thread_discovery *discovery, const struct options *options,
                           struct capture *capture, struct timers *timers);

/* From now on, threads that JVMTI announces are added. Those that already exist come in through
 * thread_discovery_add_java_threads, and then thread_discovery_add_other_threads. */
void thread_discovery_start(struct thread_discovery *discovery);
void thread_discovery_add_other_threads(struct thread_discovery *discovery);

/* See sampling_add_unannounced. */
void thread_discovery_add_unannounced(struct thread_discovery *discovery);

/* The poller thread. Finds threads that began or ended unannounced. Returns whether any began. */
bool thread_discovery_scan(struct thread_discovery *discovery);

/* The poller thread. Queues the CPU time of threads that block their timer's signal, as samples
 * whose stack is [incomplete: unseen]. If `is_last`, it does so for any thread whose signal is long
 * overdue. `blocked` saves reading the CPU clocks that a poll has read. */
void thread_discovery_record_unsampled(struct thread_discovery *discovery, bool is_last,
                                       const struct blocked *blocked);

/* Retires every thread, and adds no more. */
void thread_discovery_stop(struct thread_discovery *discovery);

/* Before the object or the thread table is freed. From now on the functions below touch neither,
 * even if a call is under way. */
void thread_discovery_close(void);

/* ---- For the writer, while the thread table exists. */

/* Gives a thread's name as last read. Returns whether it is a Java thread; if so, *number is its
 * Thread.getId(). */
bool thread_discovery_name(const struct thread *thread, char name[THREAD_NAME_SIZE],
                           int64_t *number);

/* Frees a retired entry, once its last sample is written. Returns the next, as threads_move does.
 */
struct thread *thread_discovery_release(struct thread *thread);

/* ---- For a thread to call on itself, whether or not there is a recording. */

/* JVMTI's ThreadStart and ThreadEnd events. */
void thread_discovery_java_thread_started(JNIEnv *jni, jthread object);
void thread_discovery_java_thread_ended(void);

/* For the agent's own Java threads. Has the caller sampled while it runs, but not while it is
 * blocked. *allowed is as for agent_thread_allow_signal. Returns whether there is a recording. */
bool thread_discovery_add_agent_thread(int *allowed);

/* ---- For the JVM call thread, whether or not there is a recording. It alone deletes the entries'
 * global references, so it alone may use them without the lock. */

/* Adds the Java threads that exist. The ThreadStart and ThreadEnd events must be enabled. */
void thread_discovery_add_java_threads(JNIEnv *jni);

/* Reads again the name of each Java thread that has wants_name set. */
void thread_discovery_read_names(JNIEnv *jni);

/* Reads all names again and applies the `thread` option to them, since threads can be renamed. With
 * a NULL `jni`, any thread may call this, and Java threads keep the names that were last read. */
void thread_discovery_apply_filter(JNIEnv *jni);

/* Deletes the global references of the entries that the writer has released. */
void thread_discovery_free_released(JNIEnv *jni);
