/* Times waits for monitors, and parks on the locks of java.util.concurrent, and queues the long
 * ones. Their samples have STATE_MONITOR or STATE_PARKED. One wait can give several samples, for
 * parts that follow one another: a thread can park several times in it, and ongoing_waits.h queues
 * the part that has passed at each flush. */
#pragma once
#include "agent/hotspot/lock_owner.h"
#include "agent/model/thread_ref.h"
#include "common/error.h"
#include "common/units.h"
#include <jvmti.h>

/* The agent's replacement for Unsafe.park, which is left out of stacks. */
#define LOCKS_PARK_FUNCTION "locks_time_park"

/* Both run on a Java thread, one call at a time. A threshold of 0 turns the timing off. */
bool locks_prepare(JNIEnv *jni, struct error *err);
void locks_set_threshold(JNIEnv *jni, int64_t nanos);

/* The callbacks of MonitorContendedEnter and MonitorContendedEntered. */
void JNICALL locks_begin_wait(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jobject monitor);
void JNICALL locks_end_wait(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jobject monitor);

/* These three are for any thread. Whether the timing is on, and has been since `time`. */
bool locks_is_current(int64_t time);

/* Since when each wait that begins gets a slot in wait_table.h; or 0. */
int64_t locks_hooked_at(void);

/* The extra bytes of a sample (see sample_read_extra). */
struct lock_details {
    uint32_t lock;     /* As in lock_table.h. */
    bool names_waiter; /* The extra bytes are a struct named_lock_details. */
    struct thread_ref previous_owner;
};

/* For a sample that may be queued after its thread has ended. */
struct named_lock_details {
    struct lock_details details;
    struct thread_ref waiter;
};

/* Any thread. `waiter` is the Java id of the thread that has waited for the lock. Without a known
 * `owner`, it takes the one that lock_table.h has. */
struct lock_details locks_details(uint32_t lock, struct lock_owner owner, int64_t waiter);

/* The sample for the part of a wait from `since` to `until`, which stands for `factor` such parts.
 * Its time and span are those of the whole wait so far. */
static inline struct sample locks_sample(bool is_park, int64_t began, int64_t since, int64_t until,
                                         int64_t factor) {
    factor = factor < UINT32_MAX ? factor : UINT32_MAX;
    return (struct sample){.source = SOURCE_lock,
                           .state = is_park ? STATE_PARKED : STATE_MONITOR,
                           .time = began,
                           .span = until - began,
                           .weight = (until - since) * factor,
                           .number = (uint32_t)(factor - 1)};
}

static inline int64_t locks_factor(const struct sample *sample) {
    return (int64_t)sample->number + 1;
}

/* When the sample's own part of the wait began. */
static inline int64_t locks_part_start(const struct sample *sample) {
    return sample->time + sample->span - sample->weight / locks_factor(sample);
}
