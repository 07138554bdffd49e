#include "agent/hotspot/virtual_thread.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/method.h"
#include "agent/hotspot/reentry.h"
#include "agent/hotspot/virtual_fields.h"
#include <stdatomic.h>
#include <string.h>

enum { WORD = sizeof(uintptr_t), JAVA_STATES = 32, SUSPENDED = 1 << 8 };

/* The constants of VirtualThread for a thread without a carrier. No JDK has all of them. */
static const struct {
    const char *name;
    enum thread_state state;
    /* The state begins on the carrier. It lasts if that loses its CPU, as it often does when it
     * sets a timer and so wakes another thread. */
    bool may_be_mounted;
} constants[] = {
    {"STARTED", STATE_WAITING_FOR_CARRIER, false}, /* It must be first. */
    {"RUNNABLE", STATE_WAITING_FOR_CARRIER, false},
    {"UNPARKED", STATE_WAITING_FOR_CARRIER, false},
    {"YIELDED", STATE_WAITING_FOR_CARRIER, false},
    {"UNBLOCKED", STATE_WAITING_FOR_CARRIER, false},
    {"PARKED", STATE_PARKED, false},
    {"TIMED_PARKED", STATE_PARKED, false},
    {"PARKING", STATE_PARKED, true},
    {"TIMED_PARKING", STATE_PARKED, true},
    {"BLOCKED", STATE_MONITOR, false},
    {"BLOCKING", STATE_MONITOR, true},
    {"WAIT", STATE_OBJECT_WAIT, false},
    {"TIMED_WAIT", STATE_OBJECT_WAIT, false},
    {"WAITING", STATE_OBJECT_WAIT, true},
    {"TIMED_WAITING", STATE_OBJECT_WAIT, true},
};

enum { CONSTANTS = sizeof constants / sizeof *constants };

static _Atomic uintptr_t constant_offsets[CONSTANTS];

/* By the value of VirtualThread.state: an index into `constants`, plus one; or 0. */
static _Atomic uint8_t constant_of[JAVA_STATES];
static atomic_bool is_in_use;

void virtual_thread_inspect(jclass type, const char *holder, uintptr_t class) {
    if (virtual_fields.thread_class || strcmp(holder, "java/lang/VirtualThread") != 0)
        return;
    for (int i = 0; i < CONSTANTS; i++)
        constant_offsets[i] = virtual_fields_find(type, class, constants[i].name);
}

bool virtual_thread_is_in_use(void) {
    struct heap_reader heap;
    if (is_in_use || !virtual_fields.thread_class || !virtual_fields.id || !heap_begin(&heap))
        return is_in_use;
    uintptr_t statics = virtual_fields_statics(&heap, virtual_fields.thread_class);
    uint32_t values[CONSTANTS];
    for (int i = 0; i < CONSTANTS; i++)
        values[i] = constant_offsets[i] ? safe_fetch32(statics + constant_offsets[i]) : JAVA_STATES;
    /* The first virtual thread initialises the class, which makes the scheduler. */
    if ((virtual_fields.scheduler &&
         !heap_is_object(heap_field(&heap, statics, virtual_fields.scheduler))) ||
        !heap_is_valid(&heap))
        return false;
    for (int i = 0; i < CONSTANTS; i++)
        if (values[i] < JAVA_STATES)
            constant_of[values[i]] = (uint8_t)(i + 1);
    is_in_use = true;
    return true;
}

bool virtual_thread_unmounts_with_monitors(void) {
    for (int i = 0; i < CONSTANTS; i++)
        if (constants[i].state == STATE_MONITOR && constant_offsets[i])
            return true;
    return false;
}

bool virtual_thread_is(uintptr_t object) {
    return heap_is_object(object) && virtual_fields.thread_class &&
           heap_class(object) == virtual_fields.thread_class;
}

int64_t virtual_thread_id(uintptr_t thread) {
    return (int64_t)safe_fetch(thread + virtual_fields.id);
}

uintptr_t virtual_thread_carrier(struct heap_reader *heap, uintptr_t object) {
    uintptr_t carrier = virtual_thread_is(object) && virtual_fields.carrier
                            ? heap_field(heap, object, virtual_fields.carrier)
                            : 0;
    return heap_is_object(carrier) ? safe_fetch(carrier + java_thread_address_offset()) : 0;
}

int64_t virtual_thread_next_id(void) {
    static _Atomic uintptr_t counter;
    struct heap_reader heap;
    if (!counter && virtual_fields.ids_class && virtual_fields.next_id_address &&
        heap_begin(&heap)) {
        uintptr_t address = safe_fetch(virtual_fields_statics(&heap, virtual_fields.ids_class) +
                                       virtual_fields.next_id_address);
        counter = heap_is_valid(&heap) ? address : 0;
    }
    return (int64_t)safe_fetch(counter);
}

/* The fences pair with the volatile stores of the state, between which the stack changes. */
static uint32_t read_state(uintptr_t thread) {
    atomic_thread_fence(memory_order_acquire);
    uint32_t state = safe_fetch32(thread + virtual_fields.state) & ~(uint32_t)SUSPENDED;
    atomic_thread_fence(memory_order_acquire);
    return state;
}

static bool has_left_carrier(const struct unmounted *read) {
    return !constants[constant_of[read->java_state] - 1].may_be_mounted ||
           (virtual_fields.is_mounted && heap_is_object(read->continuation) &&
            !safe_fetch8(read->continuation + virtual_fields.is_mounted));
}

bool virtual_thread_read(struct heap_reader *heap, uintptr_t thread, struct unmounted *out) {
    uint32_t state = read_state(thread);
    unsigned constant = state < JAVA_STATES ? constant_of[state] : 0;
    if (!constant)
        return false;
    *out =
        (struct unmounted){virtual_thread_id(thread), constants[constant - 1].state, constant == 1,
                           state, heap_field(heap, thread, virtual_fields.continuation)};
    bool has_left = has_left_carrier(out);
    /* Pairs with Continuation.setMounted, which follows the copying of the frames to the heap. */
    atomic_thread_fence(memory_order_acquire);
    return has_left;
}

bool virtual_thread_is_unchanged(uintptr_t thread, const struct unmounted *read) {
    return read_state(thread) == read->java_state && has_left_carrier(read);
}

/* HotSpot adds a field to the class that points to the thread's ObjectWaiter. That has a handle of
 * the thread, and then the monitor (runtime/objectMonitor.hpp). The JVM's tables have none of these
 * offsets, so they are found by the handle that leads back to the thread. */
static _Atomic uintptr_t waiter_offset, handle_offset;

static bool leads_back(struct heap_reader heap, uintptr_t thread, uintptr_t handle) {
    return heap_root(&heap, handle) == thread;
}

/* JVMTI's state of a thread also has such a handle. */
static bool is_monitor(struct heap_reader heap, uintptr_t address) {
    uintptr_t object = heap_monitor_object(&heap, address);
    char name[2];
    return heap_is_object(object) && method_symbol_text(heap_class_name(object), name, sizeof name);
}

static void find_waiter(const struct heap_reader *heap, uintptr_t thread) {
    enum { WAITER_BYTES = 8 * WORD, MOST_SEARCHES = 64 };
    static atomic_int searches;
    if (searches >= MOST_SEARCHES)
        return;
    searches++;
    uintptr_t size = safe_fetch32(virtual_fields.thread_class + vm.class_layout) & ~(WORD - 1U);
    for (uintptr_t field = WORD; field < size; field += WORD) {
        uintptr_t waiter = safe_fetch(thread + field);
        for (uintptr_t at = 0; at < WAITER_BYTES && waiter % WORD == 0; at += WORD) {
            if (leads_back(*heap, thread, waiter + at) &&
                is_monitor(*heap, safe_fetch(waiter + at + WORD))) {
                handle_offset = at;
                waiter_offset = field;
                return;
            }
        }
    }
}

uintptr_t virtual_thread_monitor(const struct heap_reader *heap, uintptr_t thread,
                                 const struct unmounted *read) {
    if (read->state != STATE_MONITOR && read->state != STATE_WAITING_FOR_CARRIER)
        return 0;
    if (!waiter_offset && read->state == STATE_MONITOR)
        find_waiter(heap, thread);
    uintptr_t handle = waiter_offset ? safe_fetch(thread + waiter_offset) + handle_offset : 0;
    uintptr_t monitor = safe_fetch(handle + WORD);
    return leads_back(*heap, thread, handle) ? monitor : 0;
}

uintptr_t virtual_thread_awaited(struct heap_reader *heap, uintptr_t thread,
                                 const struct unmounted *read) {
    uintptr_t monitor = virtual_thread_monitor(heap, thread, read);
    if (monitor)
        return heap_monitor_object(heap, monitor);
    if (read->state != STATE_PARKED && read->state != STATE_WAITING_FOR_CARRIER)
        return 0;
    uintptr_t blocker = heap_field(heap, thread, virtual_fields.blocker);
    uintptr_t lock = reentry_awaited_lock(heap, blocker, read->id);
    return lock ? lock : blocker;
}
