#include "agent/probes/wait_graph.h"

#include "agent/base/clock.h"
#include "agent/base/fault_guard.h"
#include "agent/capture/current_thread.h"
#include "agent/hotspot/continuation.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/park_blocker.h"
#include "agent/hotspot/reentry.h"
#include "agent/hotspot/virtual_thread.h"
#include "agent/probes/lock_table.h"
#include "agent/probes/unmounted_waiters.h"
#include "agent/probes/virtual_waits.h"
#include "agent/probes/wait_table.h"
#include "agent/sampling/thread_discovery.h"
#include "common/hash.h"
#include "common/map.h"

enum { PREFETCH_DISTANCE = 8 };

static uintptr_t java_thread_at(uint32_t index) {
    const struct thread *thread = threads_at(index);
    return thread->phase == PHASE_LIVE ? thread->java_thread : 0;
}

struct listing {
    struct buffer *queues, *reentering;
    struct map queued; /* The locks whose queues have been read, and the ids in those. */
    struct map places; /* From a lock's key to the number of its queue, plus one. */
};

/* `one` is a queue of one waiter. */
static void add_waiter(struct listing *listing, uint64_t key, struct lock_queue one) {
    uint64_t place = map_get(&listing->places, key);
    if (!place) {
        buffer_append(listing->queues, &one, sizeof one);
        if (!listing->queues->failed)
            map_put(&listing->places, key, listing->queues->size / sizeof one);
        return;
    }
    struct lock_queue *queue = (struct lock_queue *)listing->queues->data + place - 1;
    queue->selected += one.selected;
    if (current_thread_random() * queue->selected < one.selected)
        queue->waiter = one.waiter;
}

/* As reentry_awaited_lock, but it reads each queue once, however many threads ask. */
static uintptr_t find_lock_to_reenter(struct listing *listing, struct heap_reader *heap,
                                      uintptr_t java_thread, uintptr_t blocker) {
    uintptr_t lock = reentry_lock_of(heap, blocker);
    if (!lock || lock_owner_id_of_blocker(heap, lock).kind != OWNER_ID)
        return 0;
    if (!map_get(&listing->queued, lock) && map_put(&listing->queued, lock, true)) {
        struct reentry_queue queue = reentry_queue_open(heap, blocker);
        for (int64_t id; (id = reentry_queue_next(&queue)) != 0;)
            map_put(&listing->queued, (uint64_t)id << 1 | 1, true);
    }
    uint64_t id = (uint64_t)awaited_lock_waiter_id(heap, java_thread);
    return map_get(&listing->queued, id << 1 | 1) ? lock : 0;
}

/* As with a Condition, a notified thread counts only while the monitor is held. */
static uintptr_t find_monitor_to_reenter(struct heap_reader *heap, uintptr_t java_thread) {
    uintptr_t monitor = reentry_monitor(heap, java_thread);
    return monitor && lock_owner_of_monitor(heap, monitor).kind >= OWNER_ID ? monitor : 0;
}

/* A thread that has its blocker set is waiting even in Java code, where a busy machine can keep it
 * for long. If a collection moves a lock meanwhile, that has two queues, which does no harm. */
static bool list_thread(struct listing *listing, uint32_t index) {
    uintptr_t java_thread = java_thread_at(index);
    if (!java_thread)
        return true;
    struct heap_reader heap;
    if (!heap_begin(&heap))
        return false;
    uintptr_t pending = java_thread_pending_monitor(java_thread);
    uintptr_t monitor = pending ? pending : find_monitor_to_reenter(&heap, java_thread);
    uintptr_t object = monitor
                           ? awaited_lock_object(&heap, (struct wait_target){.monitor = monitor})
                           : awaited_lock_blocker(&heap, java_thread);
    bool is_reentry = monitor != pending;
    if (!monitor && heap_is_object(object) && !park_blocker_is_lock(heap_class_name(object))) {
        object = find_lock_to_reenter(listing, &heap, java_thread, object);
        is_reentry = true;
    }
    if (!heap_is_object(object))
        return true;
    const struct thread *thread = threads_at(index);
    bool is_selected = thread->is_selected && !thread->is_agent;
    add_waiter(listing, monitor ? monitor : object,
               (struct lock_queue){{java_thread, index, 0},
                                   is_selected,
                                   .location = {object, monitor, heap.epoch}});
    if (is_reentry && is_selected)
        buffer_append(listing->reentering, &index, sizeof index);
    return true;
}

void wait_graph_list_unmounted(struct buffer *queues) {
    struct listing listing = {.queues = queues};
    struct buffer copy = {0};
    unmounted_waiters_copy(&copy);
    const struct unmounted_waiter *all = (const void *)copy.data;
    for (size_t i = 0; i < copy.size / sizeof *all; i++)
        add_waiter(&listing, all[i].lock,
                   (struct lock_queue){
                       {.unmounted_id = all[i].thread.id}, all[i].count, .lock = all[i].lock});
    buffer_free(&copy);
    map_free(&listing.places);
}

bool wait_graph_list(struct buffer *queues, struct buffer *reentering) {
    struct listing listing = {.queues = queues, .reentering = reentering};
    bool is_whole = true;
    buffer_clear(queues);
    buffer_clear(reentering);
    for (uint32_t i = 0, limit = threads_limit(); is_whole && i < limit; i++) {
        if (i + PREFETCH_DISTANCE < limit)
            java_thread_prefetch(threads_at(i + PREFETCH_DISTANCE)->java_thread);
        is_whole = list_thread(&listing, i);
    }
    map_free(&listing.places);
    map_free(&listing.queued);
    return is_whole;
}

/* The thread table alone answers for most owners. Returns UINT32_MAX if it does not. */
static uint32_t look_up(struct lock_owner owner) {
    uint32_t index = 0, limit = threads_limit();
    if (owner.kind == OWNER_ADDRESS)
        while (index < limit && threads_at(index)->java_thread != owner.value)
            index++;
    else
        while (index < limit && (owner.kind != OWNER_ID || !threads_at(index)->object ||
                                 (uint64_t)threads_at(index)->number != owner.value))
            index++;
    return index < limit ? index : UINT32_MAX;
}

static struct lock_user find_holder(struct heap_reader *heap, struct lock_owner owner) {
    if (owner.kind < OWNER_ID)
        return (struct lock_user){0};
    uint32_t known = look_up(owner);
    if (known != UINT32_MAX)
        return (struct lock_user){java_thread_at(known), known, 0};
    for (uint32_t i = 0; i < threads_limit(); i++) {
        uintptr_t java_thread = java_thread_at(i);
        if (java_thread && lock_owner_is(heap, owner, java_thread, threads_at(i)->number))
            return (struct lock_user){java_thread, i, 0};
    }
    return (struct lock_user){.unmounted_id = owner.kind == OWNER_ID ? (int64_t)owner.value : 0};
}

static uintptr_t read_platform_wait(struct heap_reader *heap, struct wait_target *target) {
    if (!target->monitor)
        target->monitor = reentry_monitor(heap, target->thread);
    if (target->monitor)
        return awaited_lock_object(heap, *target);
    uintptr_t blocker = awaited_lock_blocker(heap, target->thread);
    uintptr_t lock =
        reentry_awaited_lock(heap, blocker, awaited_lock_waiter_id(heap, target->thread));
    return lock ? lock : blocker;
}

/* Gives 0 if the object is lost. */
static uintptr_t read_object(struct heap_reader *heap, struct wait_edge *edge) {
    if (edge->lock)
        return lock_table_object(heap, edge->lock);
    if (edge->waiter.java_thread)
        return read_platform_wait(heap, &edge->target);
    struct virtual_inspection found;
    if (!virtual_waits_inspect(NULL, edge->waiter.unmounted_id, &found))
        return 0;
    edge->target.monitor = found.monitor;
    return found.awaited;
}

/* In JDK 21 a virtual thread sets its timer under its carrier's identity, and then only the thread
 * itself tells that it is mounted. Returns `holder` if it is not. */
static struct lock_user find_carrier(struct heap_reader *heap, uintptr_t blocker,
                                     struct lock_user holder) {
    uintptr_t owner = heap_field(heap, blocker, park_blocker_owner_offset());
    uintptr_t carrier = virtual_thread_carrier(heap, owner);
    return carrier && virtual_thread_id(owner) == holder.unmounted_id
               ? find_holder(heap, (struct lock_owner){OWNER_ADDRESS, carrier})
               : holder;
}

static bool complete_edge(struct wait_edge *edge) {
    struct heap_reader heap;
    for (int attempt = 0; attempt < HEAP_ATTEMPTS && heap_begin(&heap); attempt++) {
        edge->epoch = heap_epoch();
        uintptr_t object = edge->object = read_object(&heap, edge);
        edge->class_symbol = heap_is_object(object) ? awaited_lock_class(object) : 0;
        bool is_lock = edge->class_symbol &&
                       (edge->target.monitor || park_blocker_is_lock(heap_class_name(object)));
        if (is_lock) {
            edge->owner = lock_owner_read(&heap, edge->target.monitor, object);
            edge->holder = find_holder(&heap, edge->owner);
        }
        if (is_lock && !edge->target.monitor && edge->holder.unmounted_id)
            edge->holder = find_carrier(&heap, object, edge->holder);
        if (is_lock && edge->owner.kind == OWNER_LOCK_STACK && !edge->holder.java_thread)
            edge->holder.unmounted_id = virtual_waits_search_lock_stacks(object);
        if (heap_is_valid(&heap))
            return is_lock;
    }
    return false;
}

bool wait_graph_read(struct lock_user waiter, struct wait_edge *edge) {
    *edge = (struct wait_edge){.waiter = waiter};
    if (waiter.java_thread)
        edge->target = awaited_lock_target(waiter.java_thread);
    else if (!waiter.unmounted_id)
        return false;
    /* A thread that has just got the lock still looks like a waiter. */
    return complete_edge(edge) && !lock_user_equal(edge->holder, waiter);
}

uint32_t wait_graph_identify_location(struct lock_location lock) {
    struct heap_reader heap;
    return heap_begin(&heap) && heap.epoch == lock.epoch
               ? lock_table_identify_object(&heap, lock.object, lock.monitor, 0)
               : 0;
}

bool wait_graph_read_queue(const struct lock_queue *queue, struct wait_edge *edge) {
    if (queue->waiter.java_thread && wait_graph_read(queue->waiter, edge))
        return true;
    uint32_t lock = queue->lock ? queue->lock : wait_graph_identify_location(queue->location);
    *edge = (struct wait_edge){.lock = lock, .target.monitor = lock_table_monitor(lock)};
    return (lock && complete_edge(edge)) || wait_graph_read(queue->waiter, edge);
}

bool wait_graph_has_same_holder(const struct wait_edge *edge) {
    struct heap_reader heap;
    if (!heap_begin(&heap))
        return false;
    uintptr_t object = edge->lock                    ? lock_table_object(&heap, edge->lock)
                       : edge->epoch == heap_epoch() ? edge->object
                                                     : 0;
    struct lock_owner owner = lock_owner_read(&heap, edge->target.monitor, object);
    return owner.kind == edge->owner.kind && owner.value == edge->owner.value;
}

/* Only a Java thread can make a weak reference, so the waiter does that at the end of its wait. If
 * it is too late for that, the next round asks another. */
static void ask_to_follow(const struct wait_edge *edge) {
    struct lock_user waiter = edge->waiter;
    struct heap_reader heap;
    bool is_park = waiter.java_thread && !edge->target.monitor;
    int64_t key = waiter.unmounted_id;
    if (is_park)
        key = threads_at(waiter.index)->tid;
    else if (waiter.java_thread && heap_begin(&heap))
        key = awaited_lock_waiter_id(&heap, waiter.java_thread);
    struct wait_slot *slot = wait_table_find(is_park ? WAIT_PARK : WAIT_MONITOR, key);
    if (slot)
        slot->lock_to_follow = edge->lock;
}

uint32_t wait_graph_identify(struct wait_edge *edge) {
    if (!edge->lock && awaited_lock_is_still_awaited(edge->target))
        edge->lock = lock_table_identify(edge->target);
    if (!edge->lock)
        edge->lock = wait_graph_identify_location(
            (struct lock_location){edge->object, edge->target.monitor, edge->epoch});
    if (lock_table_lacks_reference(edge->lock))
        ask_to_follow(edge);
    int64_t id = edge->holder.java_thread ? threads_at(edge->holder.index)->number
                                          : edge->holder.unmounted_id;
    struct lock_owner owner = edge->owner.kind == OWNER_ID || !id
                                  ? edge->owner
                                  : (struct lock_owner){OWNER_ID, (uint64_t)id};
    int64_t time = now();
    if (wait_graph_has_same_holder(edge)) {
        lock_table_note_owner(edge->lock, owner);
        contention_note_owner(edge->object, owner, time);
    }
    return edge->lock;
}

void wait_graph_class_name(const struct wait_edge *edge, char name[CLASS_NAME_SIZE]) {
    awaited_lock_symbol_name(edge->class_symbol, name);
}

static struct thread_ref refer_to(uint32_t index) {
    const struct thread *thread = threads_at(index);
    return (struct thread_ref){.tid = thread->tid, .index = index, .id = thread->number};
}

struct thread_ref wait_graph_name_platform(uint32_t index) {
    struct thread_ref ref = refer_to(index);
    char name[THREAD_NAME_SIZE];
    thread_discovery_name(threads_at(index), name, &ref.id);
    size_t length = strnlen(name, sizeof ref.name - 1);
    while (length && (name[length] & 0xc0) == 0x80) /* Within a character. */
        length--;
    memcpy(ref.name, name, length);
    return ref;
}

/* The id alone is known of one that has been mounted since, and is not among the waiters. */
static struct thread_ref name_virtual(int64_t id) {
    struct unmounted_waiter waiter = {.thread.id = id};
    struct virtual_inspection found;
    if (!unmounted_waiters_find(id, &waiter) && virtual_waits_inspect(NULL, id, &found))
        waiter.thread = found.stack.mounted;
    return (struct thread_ref){.virtual = waiter.thread};
}

int64_t wait_graph_mounted_id(struct lock_user user) {
    struct virtual_thread mounted;
    mounted.id = 0;
    if (user.java_thread)
        continuation_read_mounted(user.java_thread, &mounted);
    return mounted.id;
}

struct thread_ref wait_graph_name(struct lock_user user) {
    if (!user.java_thread)
        return user.unmounted_id ? name_virtual(user.unmounted_id) : (struct thread_ref){0};
    struct thread_ref ref = {.index = user.index, .is_mounted = true};
    continuation_read_mounted(user.java_thread, &ref.virtual);
    return ref.id ? ref : wait_graph_name_platform(user.index);
}

struct thread_ref wait_graph_find_past_owner(struct lock_owner owner) {
    uint32_t index = look_up(owner);
    if (index != UINT32_MAX)
        return refer_to(index);
    fault_guard_install();
    if (owner.kind == OWNER_ID)
        return (struct thread_ref){.id = virtual_thread_is_in_use() ? (int64_t)owner.value : 0};
    struct lock_user holder = find_holder(NULL, owner);
    return holder.java_thread ? refer_to(holder.index) : (struct thread_ref){0};
}

struct lock_owner wait_graph_search_lock_stacks(uintptr_t monitor) {
    struct heap_reader heap;
    struct lock_user holder = {0};
    if (heap_begin(&heap))
        holder = find_holder(&heap, lock_owner_of_monitor(&heap, monitor));
    if (!holder.java_thread || !heap_is_valid(&heap))
        return (struct lock_owner){OWNER_UNKNOWN, 0};
    int64_t id = wait_graph_mounted_id(holder);
    return (struct lock_owner){OWNER_ID, (uint64_t)(id ? id : threads_at(holder.index)->number)};
}
