/* Keeps the thread table in step with the process, and gives each selected thread its timers.
 * The JVM announces its Java threads; all others are found in /proc. */
#pragma once
#include "agent/capture/capture.h"
#include "common/options.h"
#include <jvmti.h>

enum { THREAD_NAME_SIZE = 512 };

struct blocked;

struct thread_discovery {
    const struct options *options;
    struct capture *capture;
    struct timers *timers;
    int64_t began;
    bool is_accepting;
};

void thread_discovery_init(struct thread_discovery *discovery, const struct options *options,
                           struct capture *capture, struct timers *timers);

/* From here on, threads that are announced are entered. Those that exist come in through
 * thread_discovery_add_java_threads, and then thread_discovery_add_other_threads. */
void thread_discovery_start(struct thread_discovery *discovery);
void thread_discovery_add_other_threads(struct thread_discovery *discovery);

/* Between those two, if the JVM does not answer. Enters the Java threads by reading its memory.
 * They have the kernel's names until thread_discovery_add_java_threads has run. */
void thread_discovery_add_unannounced(struct thread_discovery *discovery);

/* Retires every thread. Later events are ignored. */
void thread_discovery_stop(struct thread_discovery *discovery);

/* Before the thread table is freed. The envoy may still be inside one of its functions. */
void thread_discovery_close(void);

/* For the JVMTI events, on the thread itself. */
void thread_discovery_java_thread_started(JNIEnv *jni, jthread object);
void thread_discovery_java_thread_ended(void);

/* For the agent's Java threads, at any time. Has the caller sampled while it runs, but not while it
 * is blocked. *allowed is as for agent_thread_allow_signal. Returns whether there is a recording.
 */
bool thread_discovery_add_agent_thread(int *allowed);

/* One thread only. Finds threads that began or ended unannounced; true if any began. */
bool thread_discovery_scan(struct thread_discovery *discovery);

/* One thread only. Records, as samples with no stack, the CPU time of threads that block their
 * timer's signal and, at the last audit, whatever else is overdue. `blocked` saves reading the
 * clocks that it knows. */
void thread_discovery_record_unsampled(struct thread_discovery *discovery, bool is_last,
                                       struct blocked *blocked);

/* A thread's name as last read. Returns whether it is a Java thread, which also has a number. */
bool thread_discovery_name(const struct thread *thread, char name[THREAD_NAME_SIZE],
                           int64_t *number);

/* The writer, once it is done with a retired entry. Returns the next, as threads_move does. */
struct thread *thread_discovery_release(struct thread *thread);

/* The rest are for the envoy only, since it deletes the references that the entries hold. */

/* With ThreadStart and ThreadEnd enabled. */
void thread_discovery_add_java_threads(JNIEnv *jni);

/* Reads again the name of each Java thread that has wants_name set. */
void thread_discovery_read_names(JNIEnv *jni);

/* Applies the `thread` option again, since it can change and threads can be renamed. `jni` may be
 * NULL. */
void thread_discovery_apply_filter(JNIEnv *jni);

/* Lets go of the Thread objects of the entries that the writer has released. */
void thread_discovery_free_released(JNIEnv *jni);
