#include "agent/probes/stalls.h"

#include "agent/arch/safe_fetch.h"
#include "agent/base/clock.h"
#include "agent/base/fault_guard.h"
#include "agent/base/health.h"
#include "agent/capture/capture.h"
#include "agent/capture/current_thread.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/method.h"
#include <errno.h>
#include <stdio.h>
#include <string.h>

#define LEAST_ONGOING (500 * MILLISECOND)

enum {
    SLOTS = 1024,
    /* A wait that only polls follow is queued when this fraction of its age is new. */
    POLLED_AGE_DIVISOR = 20,
};

/* Neither the waiter nor the writer thread waits for the other. If the wait ends while the writer
 * thread is READING the slot, that thread frees it. */
enum slot_state { FREE, FILLING, WAITING, READING, ENDED };

static struct stall_slot {
    _Atomic enum slot_state state;
    _Atomic int64_t since; /* The start of the part that is not yet queued; 0 once it has ended. */
    struct stall stall;
} slots[SLOTS];

static _Atomic int64_t turned_on_at; /* 0 while it is off. */
static bool has_polled_waits;

/* Returns NULL if all are taken. The wait is then recorded only when it ends. */
static struct stall_slot *add(const struct stall *stall) {
    for (struct stall_slot *slot = slots; slot < slots + SLOTS; slot++) {
        enum slot_state expected = FREE;
        if (slot->state == FREE &&
            atomic_compare_exchange_strong(&slot->state, &expected, FILLING)) {
            slot->stall = *stall;
            slot->since = stall->began;
            slot->state = WAITING;
            return slot;
        }
    }
    return NULL;
}

/* Returns the start of the part that is left to record. */
static int64_t remove_slot(struct stall_slot *slot) {
    int64_t since = atomic_exchange(&slot->since, 0);
    if (atomic_exchange(&slot->state, ENDED) == WAITING)
        slot->state = FREE;
    return since;
}

static bool begin_reading(struct stall_slot *slot) {
    return slot->state == WAITING &&
           atomic_compare_exchange_strong(&slot->state, &(enum slot_state){WAITING}, READING);
}

static void end_reading(struct stall_slot *slot) {
    if (!atomic_compare_exchange_strong(&slot->state, &(enum slot_state){READING}, WAITING))
        slot->state = FREE;
}

/* Shorter waits are recorded at random, with this as their weight. ZGC stalls a thread only a few
 * times in a cycle, so its stalls need no such limit. */
static int64_t always_recorded(const struct stall *stall) {
    return stall->kind == VM_WAIT_ZGC_STALL ? 0 : MILLISECOND;
}

/* Between capture_enter and capture_leave. */
static bool find_class(struct stall *stall, uintptr_t java_thread, uintptr_t sp) {
    if (!vm_waits_find_class(java_thread, sp, &stall->awaited))
        return false;
    threads_lock();
    const struct thread *other = threads_find(java_thread_tid(stall->awaited.initializer));
    snprintf(stall->initializer, sizeof stall->initializer, "%s",
             other && other->java_name ? other->java_name : "");
    threads_unlock();
    return true;
}

/* Queues the part from `since` to `until`. The writer thread passes the slot, and gets the part
 * only if the wait has not ended during the walk. */
static void submit(struct capture *capture, const struct stall *stall, int64_t since, int64_t until,
                   struct stall_slot *slot) {
    struct thread *thread = threads_find(stall->tid);
    uintptr_t java_thread = thread && thread->is_selected ? thread->java_thread : 0;
    struct capture_walker *walker = java_thread ? capture_claim_walker(capture) : NULL;
    if (!walker)
        return;
    struct walk_result stack = walk_callers(walker->walker, java_thread);
    int64_t start = max_i64(since, turned_on_at);
    bool goes_on = since > max_i64(stall->began, turned_on_at);
    struct sample sample = {.source = SOURCE_stall,
                            .context = capture_context(thread, stack.mounted.id),
                            .time = start,
                            .span = until - start,
                            .weight = max_i64(until - start, goes_on ? 0 : always_recorded(stall)),
                            .thread = threads_index(thread),
                            .number = stall->kind | (goes_on ? STALL_GOES_ON : 0),
                            .is_text = true};
    char text[CLASS_NAME_SIZE] = "";
    if (stall->kind == VM_WAIT_CLASS_INIT &&
        method_symbol_text(safe_fetch(stall->awaited.type + vm.class_name), text,
                           sizeof text - STALL_THREAD_NAME_SIZE))
        stpcpy(stpcpy(text + strlen(text), "\n"), stall->initializer);
    bool is_stall = stall->kind != VM_WAIT_ZGC_STALL ||
                    !vm_waits_asks_for_collection(stack.frames, stack.count);
    /* Finishes the reads of the stack before the check. Pairs with the exchange in remove_slot. */
    atomic_thread_fence(memory_order_acquire);
    if (is_stall && (!slot || atomic_compare_exchange_strong(&slot->since, &since, until)))
        capture_submit_event(capture, &sample, &stack, text);
    capture_release_walker(walker);
}

int64_t stalls_turned_on_at(void) { return turned_on_at; }

struct stall_slot *stalls_begin(struct stall *stall) {
    if (stall->kind == VM_WAIT_CLASS_INIT) {
        if (!capture_enter() ||
            !find_class(stall, java_thread_current(), (uintptr_t)__builtin_frame_address(0)))
            stall->kind = VM_WAIT_OTHER;
        capture_leave();
    }
    return stall->kind ? add(stall) : NULL;
}

int64_t stalls_end(const struct stall *stall, struct stall_slot *slot) {
    return slot ? remove_slot(slot) : stall->began;
}

int64_t stalls_record(const struct stall *stall, int64_t since) {
    int saved_errno = errno;
    int64_t time = now();
    struct capture *capture = capture_enter();
    if (capture && stall->kind && turned_on_at &&
        current_thread_random() * (double)always_recorded(stall) < (double)(time - stall->began)) {
        submit(capture, stall, since, time, NULL);
        health_add(HEALTH_probeTime, min_i64(now() - time, MILLISECOND));
    }
    capture_leave();
    errno = saved_errno;
    return time;
}

/* The rest is the writer thread's side. */

static bool has_hooked_wait(pid_t tid) {
    bool is_found = false;
    for (struct stall_slot *slot = slots; slot < slots + SLOTS && !is_found; slot++) {
        if (!begin_reading(slot))
            continue;
        is_found = slot->stall.tid == tid && !slot->stall.is_polled;
        end_reading(slot);
    }
    return is_found;
}

static void find_earlier_waits(void) {
    for (uint32_t i = 0; i < threads_limit(); i++) {
        const struct thread *thread = threads_at(i);
        uintptr_t java_thread = thread->phase == PHASE_LIVE ? thread->java_thread : 0;
        struct stall stall = {VM_WAIT_CLASS_INIT, thread->tid, .is_polled = true,
                              .began = turned_on_at};
        if (java_thread && vm_waits_is_on_init_lock(java_thread) &&
            find_class(&stall, java_thread, 0))
            has_polled_waits |= add(&stall) != NULL;
    }
}

static void queue_part(struct capture *capture, struct stall_slot *slot, bool is_due) {
    const struct stall *stall = &slot->stall;
    int64_t since = slot->since, time = now(), age = time - stall->began;
    if (!stall->is_polled) {
        if (since && is_due && age >= LEAST_ONGOING)
            submit(capture, stall, since, time, slot);
    } else if (!capture || !vm_waits_is_initializing(stall->awaited) ||
               has_hooked_wait(stall->tid)) {
        remove_slot(slot);
    } else {
        has_polled_waits = true;
        if (is_due || time - since >= age / POLLED_AGE_DIVISOR)
            submit(capture, stall, since, time, slot);
    }
}

/* Without a capture, and with `is_due` false, it only drops the waits that are polled. */
static void queue_parts(struct capture *capture, bool is_due) {
    has_polled_waits = false;
    for (struct stall_slot *slot = slots; slot < slots + SLOTS; slot++) {
        if (!begin_reading(slot))
            continue;
        queue_part(capture, slot, is_due);
        end_reading(slot);
    }
}

static void queue_ongoing(bool is_due) {
    struct capture *capture = capture_enter();
    if (capture && turned_on_at && (is_due || has_polled_waits)) {
        fault_guard_install();
        queue_parts(capture, is_due);
    }
    capture_leave();
}

void stalls_poll(void) { queue_ongoing(false); }

void stalls_catch_up(void) { queue_ongoing(true); }

void stalls_set(bool is_on) {
    if (is_on && !turned_on_at) {
        turned_on_at = now();
        fault_guard_install();
        if (capture_enter())
            find_earlier_waits();
        capture_leave();
    } else if (!is_on && turned_on_at) {
        turned_on_at = 0;
        queue_parts(NULL, false);
    }
}

size_t stalls_memory(void) { return turned_on_at ? sizeof slots : 0; }
