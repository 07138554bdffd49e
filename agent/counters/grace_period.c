/* Once the JVM has started, only the native methods Perf.createLong and Perf.createByteArray add
 * PerfData entries. From taking PerfMemory's lock until the entry is written, such a thread stays
 * in the state THREAD_IN_VM, with that method as its last Java frame. So a thread that is once seen
 * in any other condition has finished, or has yet to load PerfMemory's top. The state alone would
 * not do: a thread that fills large arrays is hardly ever seen outside the VM. */
#include "agent/counters/grace_period.h"

#include "agent/arch/safe_fetch.h"
#include "agent/base/clock.h"
#include "agent/hotspot/code.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/method.h"
#include "agent/hotspot/thread_list.h"
#include <errno.h>
#include <stdatomic.h>

#define POLL_INTERVAL (50 * MICROSECOND)

bool grace_period_is_available(void) {
    return thread_list_is_known() && code_contains(safe_fetch(vm.call_stub_return));
}

/* The Method of the thread's last Java frame if that can be a native method, or else 0. */
static uintptr_t last_java_method(uintptr_t thread) {
    struct position frame = java_thread_anchor(thread + vm.thread_anchor);
    struct blob blob;
    if (!frame.sp || !code_find(frame.pc, &blob))
        return 0;
    uintptr_t method = 0;
    if (blob.kind == BLOB_NATIVE_METHOD)
        method = code_method(&blob);
    else if (blob.kind == BLOB_INTERPRETER && frame.fp)
        method = safe_fetch(frame.fp + ARCH_METHOD_SLOT);
    /* If the thread has moved on meanwhile, what we read may not be a Method. */
    struct position again = java_thread_anchor(thread + vm.thread_anchor);
    return again.sp == frame.sp && again.fp == frame.fp && again.pc == frame.pc ? method : 0;
}

static bool is_in_create(uintptr_t thread) {
    uintptr_t method = last_java_method(thread);
    if (!method)
        return false;
    struct method_names names = method_names(method);
    return names.modifiers & METHOD_NATIVE && method_symbol_starts_with(names.name, "create") &&
           (method_symbol_starts_with(names.holder, "jdk/internal/perf/Perf") ||
            method_symbol_starts_with(names.holder, "sun/misc/Perf"));
}

/* On JDK 8, a thread that has waited for PerfMemory's lock returns to the VM with no barrier, so it
 * can still seem blocked after it has loaded the top. Once we have slept, its stores have arrived.
 * A thread that still seems blocked then really is, and we must not wait for it: a debugger may
 * have suspended it. */
static bool may_be_adding(uintptr_t thread, bool has_slept) {
    unsigned state = java_thread_state(thread);
    bool seems_blocked = state == THREAD_BLOCKED || state == THREAD_BLOCKED + 1;
    return (state == THREAD_IN_VM || (seems_blocked && !has_slept)) && is_in_create(thread);
}

static bool sleep_unless_late(int64_t deadline) {
    int64_t time = now();
    if (time >= deadline)
        return false;
    struct timespec until = now_as_timespec(time + POLL_INTERVAL);
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR) {
    }
    return true;
}

bool grace_period_await(void *scratch, int64_t deadline) {
    struct buffer *list = scratch;
    while (!thread_list_copy(list))
        if (!sleep_unless_late(deadline))
            return false;
    uintptr_t *threads = (uintptr_t *)list->data;
    size_t count = list->size / sizeof *threads;
    for (bool has_slept = false;; has_slept = true) {
        size_t left = 0;
        for (size_t i = 0; i < count; i++)
            if (may_be_adding(threads[i], has_slept))
                threads[left++] = threads[i];
        count = left;
        if (count == 0) {
            /* Pairs with each thread's change of state or frame, which follows its entry. */
            atomic_thread_fence(memory_order_acquire);
            return true;
        }
        if (!sleep_unless_late(deadline))
            return false;
    }
}
