/* The thread that calls into the JVM for the writer thread. Any such call waits while the JVM is at
 * a safepoint, and the writer thread must keep recording even through a safepoint that never ends.
 * For the same reason this thread can outlast a recording, and then serves the next. Any thread may
 * call these functions. */
#pragma once
#include "agent/base/clock.h"
#include "agent/base/stall.h"
#include "agent/model/source_table.h"
#include "common/error.h"

/* How long the writer thread waits for a result that it can do without. */
#define JVM_CALL_TIMEOUT (100 * MILLISECOND)

/* Tasks that are asked for together are done in this order, but JVM_CALL_FREE comes last. */
enum jvm_call_task {
    JVM_CALL_SWITCH = 1 << 0,  /* jvm_switch_apply */
    JVM_CALL_EVENTS = 1 << 1,  /* Turns the JVMTI events on, or after jvm_call_thread_end off. */
    JVM_CALL_STUBS = 1 << 2,   /* Has the JVM report the stubs that exist. */
    JVM_CALL_CLASSES = 1 << 3, /* method_ids_make_all */
    JVM_CALL_THREADS = 1 << 4, /* thread_discovery_add_java_threads */
    JVM_CALL_NAMES = 1 << 5,   /* thread_discovery_read_names */
    JVM_CALL_FILTER = 1 << 6,  /* thread_discovery_apply_filter */
    JVM_CALL_CLIENTS = 1 << 7, /* java_clients_find */
    JVM_CALL_FREE = 1 << 8,    /* thread_discovery_free_released */
    JVM_CALL_FIRST_SOURCE =
        1 << 9, /* Shifted left by an enum source_id: that source's `collect`. */
};
_Static_assert(SOURCE_COUNT <= 22, "the tasks no longer fit in an int");

/* At the start of a recording. Has the JVMTI events turned on and the tasks done, and waits for
 * that unless the JVM is stuck. Fails if the JVM refuses to attach the thread. jvm_call_thread_end
 * must follow in either case. */
bool jvm_call_thread_begin(unsigned tasks, struct error *err);

/* Requests the tasks, and waits until they are done, or the thread is stalled, or it has been busy
 * for `timeout`. That time counts from when the thread was last idle, so one long safepoint costs
 * only one wait. */
void jvm_call_thread_ask(unsigned tasks, int64_t timeout);

/* Waits until all tasks are done. Returns false if the limit was reached first. */
bool jvm_call_thread_await(struct wait_limit limit);

/* Whether the JVM is keeping the thread waiting. It takes two calls to notice, since the thread's
 * progress between them is compared. */
bool jvm_call_thread_is_stalled(void);

/* Drops the recording's tasks, and does not wait. The thread does the given tasks, turns the JVMTI
 * events off, and ends. */
void jvm_call_thread_end(unsigned tasks);
