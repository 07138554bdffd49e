#include "agent/hotspot/vm_waits.h"

#include "agent/arch/safe_fetch.h"
#include "agent/base/fault_guard.h"
#include "agent/hotspot/awaited_lock.h"
#include "agent/hotspot/collector.h"
#include "agent/hotspot/heap.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/method.h"
#include "agent/hotspot/method_handle.h"
#include "agent/model/threads.h"
#include <string.h>

enum {
    FIRST_JAVA_WITH_PLATFORM_MONITORS = 13,
    NAME_SIZE = 32,
    REMEMBERED_WAITS = 8,
    /* The JVM's frames from the last Java frame to the wait take about 1.5 kB. */
    USUAL_NATIVE_BYTES = 3072,
    MOST_NATIVE_BYTES = 16384,
};

static const struct {
    const char *name;
    enum vm_wait wait;
} monitors[] = {{"ShenandoahAllocFailureGC_lock", VM_WAIT_ALLOCATION_FAILURE},
                {"ShenandoahWaitMonitor_lock", VM_WAIT_PACING},
                {"_wait_monitor", VM_WAIT_PACING},
                {"InstanceKlassInitMonitor_lock", VM_WAIT_CLASS_INIT}};

bool vm_waits_knows_class_init(void) {
    return LAYOUT_HAS_ALL(vm.class_init_state, vm.class_init_thread, vm.being_initialized,
                          vm.monitor_object);
}

bool vm_waits_knows_allocation_stalls(void) {
    return !collector_is_shenandoah() || vm.java_version >= FIRST_JAVA_WITH_PLATFORM_MONITORS;
}

/* The JDKs that have this state of a class also give each class a Monitor, in place of a Java
 * object, to wait on. */
static bool has_init_monitors(void) { return layout_has(vm.being_linked); }

static enum vm_wait wait_by_name(uintptr_t address) {
    char name[NAME_SIZE];
    if (!safe_fetch_bytes(name, address, sizeof name))
        return VM_WAIT_OTHER;
    for (size_t i = 0; i < sizeof monitors / sizeof *monitors; i++)
        if (strncmp(name, monitors[i].name, sizeof name) == 0)
            return monitors[i].wait;
    return VM_WAIT_OTHER;
}

/* Telling a wait's kind takes system calls, so each thread remembers its latest waits that were of
 * no interest. */
static _Thread_local struct {
    uint64_t keys[REMEMBERED_WAITS];
    unsigned count;
} others;

static bool is_known_as_other(uint64_t key) {
    for (unsigned i = 0; i < REMEMBERED_WAITS; i++)
        if (others.keys[i] == key)
            return true;
    return false;
}

static void remember_as_other(uint64_t key) {
    others.keys[others.count++ % REMEMBERED_WAITS] = key;
}

/* In a Monitor, the name or its address follows the condition variable (runtime/mutex.hpp). Other
 * owners of one have anything there, and reading that can fault. */
static enum vm_wait wait_by_monitor(const pthread_cond_t *condition) {
    uintptr_t name = (uintptr_t)(condition + 1);
    if (is_known_as_other(name))
        return VM_WAIT_OTHER;
    fault_guard_install();
    enum vm_wait wait = wait_by_name(name);
    if (!wait && !(wait = wait_by_name(safe_fetch(name))))
        remember_as_other(name);
    return wait;
}

/* The lock is an empty int[]. During a pause its class cannot be read. */
bool vm_waits_is_on_init_lock(uintptr_t thread) {
    uintptr_t monitor = safe_fetch(thread + vm.thread_waiting_monitor);
    if (!monitor || !vm_waits_knows_class_init())
        return false;
    struct awaited_lock lock;
    fault_guard_install();
    return !awaited_lock_read(thread, monitor, &lock) || strcmp(lock.class_name, "[I") == 0;
}

static bool is_blocked_below_java(uintptr_t thread) {
    return java_thread_state(thread) == THREAD_BLOCKED &&
           safe_fetch(thread + vm.thread_anchor + vm.anchor_sp);
}

enum vm_wait vm_waits_of_condition(uintptr_t thread, const pthread_cond_t *condition) {
    if (!is_blocked_below_java(thread))
        return VM_WAIT_OTHER;
    uintptr_t monitor = safe_fetch(thread + vm.thread_waiting_monitor);
    struct position frame = java_thread_anchor(thread + vm.thread_anchor);
    uint64_t wait = hash_word(hash_word(hash_word(0, monitor), frame.sp), frame.pc);
    if (monitor && !is_known_as_other(wait)) {
        if (vm_waits_is_on_init_lock(thread))
            return VM_WAIT_CLASS_INIT;
        remember_as_other(wait);
    }
    return collector_is_shenandoah() || has_init_monitors() ? wait_by_monitor(condition)
                                                            : VM_WAIT_OTHER;
}

/* ZGC waits on a ZFuture, which is a semaphore on the thread's own stack (gc/z/zPageAllocator.cpp).
 */
enum vm_wait vm_waits_of_semaphore(uintptr_t thread, const void *semaphore) {
    bool is_on_stack = (uintptr_t)semaphore >= java_thread_stack_low(thread) &&
                       (uintptr_t)semaphore < java_thread_stack_high(thread);
    return collector_is_zgc() && is_on_stack && is_blocked_below_java(thread) ? VM_WAIT_ZGC_STALL
                                                                              : VM_WAIT_OTHER;
}

uint64_t vm_waits_current_call(uintptr_t thread) {
    struct position frame = java_thread_anchor(thread + vm.thread_anchor);
    return hash_word(hash_word(java_thread_allocation_mark(thread), frame.sp), frame.pc) | 1;
}

bool vm_waits_is_initializing(struct class_wait wait) {
    return safe_fetch8(wait.type + vm.class_init_state) == vm.being_initialized &&
           safe_fetch(wait.type + vm.class_init_thread) == wait.initializer;
}

/* InstanceKlass::initialize_impl needs its class after the wait, so its frame or one that it has
 * called holds that address. The frames of the waits for its subclasses lie further out. */
bool vm_waits_find_class(uintptr_t thread, uintptr_t sp, struct class_wait *found) {
    uintptr_t end = safe_fetch(thread + vm.thread_anchor + vm.anchor_sp);
    sp = sp ? sp : end - USUAL_NATIVE_BYTES;
    for (uintptr_t at = sp; at < end && at - sp < MOST_NATIVE_BYTES; at += sizeof at) {
        uintptr_t word = safe_fetch(at);
        if (!heap_may_be_class(word))
            continue;
        *found = (struct class_wait){word, safe_fetch(word + vm.class_init_thread)};
        if (!found->initializer || found->initializer == thread ||
            !vm_waits_is_initializing(*found))
            continue;
        const struct thread *other = threads_find(java_thread_tid(found->initializer));
        if (other && other->java_thread == found->initializer)
            return true;
    }
    return false;
}

bool vm_waits_asks_for_collection(const uint64_t *frames, unsigned count) {
    static const char *const holders[] = {"java/lang/Runtime", "sun/management/",
                                          "com/sun/management/", "jdk/jfr/internal/JVM"};
    unsigned innermost = frame_innermost_java(frames, count);
    if (innermost == count)
        return false;
    struct method_names names = method_names(method_handle_resolve_frame(frames[innermost]));
    for (size_t i = 0; i < sizeof holders / sizeof *holders; i++)
        if (names.modifiers & METHOD_NATIVE && method_symbol_starts_with(names.holder, holders[i]))
            return true;
    return false;
}
