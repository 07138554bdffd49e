/* Samples where the threads of the process spend their time, for one recording: on the CPU with
 * timers, and off it by polling. The samples go to the queue of a `struct capture`.
 *
 * One object may exist at a time. Its owner is one thread with the private descriptor table, which
 * makes every call here unless a function says otherwise. No function calls into the JVM.
 *
 * Life cycle: threads_start, sampling_create, capture_switch, sampling_accept_threads,
 * thread_discovery_add_java_threads (on the JVM call thread), sampling_start, ..., sampling_stop,
 * sampling_destroy, threads_stop. */
#pragma once
#include "agent/capture/capture.h"
#include "common/options.h"

struct sampling;

/* Empties the sample queue. It is called on the owner's thread, possibly with the poller thread
 * paused, so of the functions here it may call only sampling_timer_kind and sampling_signal. */
typedef void sampling_drain(void *context);

/* The memory that sampling_create takes for each entry of the thread table. */
size_t sampling_bytes_per_thread(void);

/* Whether timer=perf would work with these options. */
bool sampling_can_use_perf(const struct options *options, struct error *why);

/* After threads_start. Copies the options, picks the signal and the kind of timer, and fills in
 * capture->timing. `walker` is for blocked threads, and up to `stack_budget` bytes hold their
 * stacks. The caller keeps owning `capture` and `walker`. Returns NULL on failure. */
struct sampling *sampling_create(const struct options *options, struct capture *capture,
                                 struct walker *walker, size_t stack_budget, struct error *err);

/* From now on, Java threads that JVMTI announces or lists are added to the thread table and get
 * timers. sampling_stop must follow. */
void sampling_accept_threads(struct sampling *sampling);

/* Before sampling_start, if the JVM does not answer. Adds the Java threads by reading the JVM's
 * memory. They have the kernel's names until thread_discovery_add_java_threads has run. */
void sampling_add_unannounced(struct sampling *sampling);

/* Adds the threads that are not Java threads, and starts the poller thread. */
bool sampling_start(struct sampling *sampling, struct error *err);

/* Queues the time that threads have been blocked until now, and drains the queue. If `is_complete`,
 * that includes amounts of less than an interval, which otherwise wait until they add up to one. */
void sampling_flush(struct sampling *sampling, bool is_complete, sampling_drain *drain,
                    void *context);

/* Flushes completely under the old options, and then applies `java`, `native`, `wait`, `thread` and
 * `timer`; if none of them differs, it only flushes. The thread filter is applied to the names as
 * last read, so the caller should then have the JVM call thread run thread_discovery_apply_filter.
 * On failure the old options still hold. */
bool sampling_change(struct sampling *sampling, const struct options *options,
                     sampling_drain *drain, void *context, struct error *err);

/* Replaces the walker for blocked threads, whose stacks are then walked again. The old walker is
 * unused on return. */
void sampling_set_walker(struct sampling *sampling, struct walker *walker);

/* Has the next poll walk the stack of every blocked thread again. */
void sampling_invalidate_stacks(struct sampling *sampling);

/* Ends the poller thread, calls capture_switch(NULL), deletes the timers, queues all remaining
 * time, and drains until the writer has been handed every entry of the thread table. Also works if
 * sampling_start failed or never ran. */
void sampling_stop(struct sampling *sampling, sampling_drain *drain, void *context);

/* Before threads_stop. Accepts NULL. */
void sampling_destroy(struct sampling *sampling);

/* Any thread, while the object exists. "posix" or "perf". */
const char *sampling_timer_kind(const struct sampling *sampling);

/* Any thread, while the object exists. The signal that the timers send, or 0 if another library has
 * taken it over and no other was free. */
int sampling_signal(const struct sampling *sampling);
