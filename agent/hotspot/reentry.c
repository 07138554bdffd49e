#include "agent/hotspot/reentry.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/lock_owner.h"
#include "agent/hotspot/park_blocker.h"
#include <stdatomic.h>

#define QUEUED "java/util/concurrent/locks/AbstractQueuedSynchronizer"
#define LONG_QUEUED "java/util/concurrent/locks/AbstractQueuedLongSynchronizer"
#define THREAD "java/lang/Thread"

enum { LONGEST_QUEUE = 1 << 14 };

/* Offsets in a Condition, its synchronizer and a node of that one's queue. `lock` is set last. */
static struct queue_fields { _Atomic uintptr_t lock, tail, previous, thread; } queued, long_queued;

/* From JDK 19 on, Thread.threadStatus is in the object Thread.holder. */
static _Atomic uintptr_t holder_offset, status_offset;

static uintptr_t find_offset(JNIEnv *jni, const char *holder, const char *name, const char *type) {
    jfieldID field = jvm_find_field(jni, holder, name, type);
    (*jni)->ExceptionClear(jni);
    return jvm_field_offset(field);
}

/* The classes of one kind of synchronizer: their names, and their signatures. */
struct queue_classes {
    const char *lock, *lock_type, *condition, *node, *node_type;
};

#define QUEUE_CLASSES(lock)                                                          \
    (struct queue_classes) {                                                         \
        lock, "L" lock ";", lock "$ConditionObject", lock "$Node", "L" lock "$Node;" \
    }

static void find_queue(JNIEnv *jni, struct queue_classes classes, struct queue_fields *fields) {
    fields->tail = find_offset(jni, classes.lock, "tail", classes.node_type);
    if (!fields->tail)
        return;
    fields->previous = find_offset(jni, classes.node, "prev", classes.node_type);
    fields->thread = find_offset(jni, classes.node, "waiter", "L" THREAD ";");
    if (!fields->thread) /* Before JDK 14. */
        fields->thread = find_offset(jni, classes.node, "thread", "L" THREAD ";");
    if (fields->previous && fields->thread)
        fields->lock = find_offset(jni, classes.condition, "this$0", classes.lock_type);
}

void reentry_prepare(JNIEnv *jni) {
    find_queue(jni, QUEUE_CLASSES(QUEUED), &queued);
    /* Of the JDK's locks only ReentrantReadWriteLock is of this kind, in the latest JDKs. */
    find_queue(jni, QUEUE_CLASSES(LONG_QUEUED), &long_queued);
    holder_offset = find_offset(jni, THREAD, "holder", "L" THREAD "$FieldHolder;");
    status_offset =
        find_offset(jni, holder_offset ? THREAD "$FieldHolder" : THREAD, "threadStatus", "I");
}

/* ObjectMonitor::notify sets the status of each thread that it moves to the monitor's queue. */
uintptr_t reentry_monitor(struct heap_reader *heap, uintptr_t thread) {
    uintptr_t monitor = safe_fetch(thread + vm.thread_waiting_monitor), offset = status_offset;
    if (!monitor || !offset)
        return 0;
    uintptr_t holder = heap_root(heap, thread + vm.thread_object);
    holder = holder_offset ? heap_field(heap, holder, holder_offset) : holder;
    return heap_is_object(holder) &&
                   safe_fetch32(holder + offset) & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER
               ? monitor
               : 0;
}

static const struct queue_fields *fields_of(uintptr_t blocker) {
    enum blocker_kind kind =
        heap_is_object(blocker) ? park_blocker_kind(heap_class_name(blocker)) : BLOCKER_OTHER;
    const struct queue_fields *fields = kind == BLOCKER_CONDITION        ? &queued
                                        : kind == BLOCKER_LONG_CONDITION ? &long_queued
                                                                         : NULL;
    return fields && fields->lock ? fields : NULL;
}

uintptr_t reentry_lock_of(struct heap_reader *heap, uintptr_t blocker) {
    const struct queue_fields *fields = fields_of(blocker);
    uintptr_t lock = fields ? heap_field(heap, blocker, fields->lock) : 0;
    return heap_is_object(lock) && park_blocker_is_lock(heap_class_name(lock)) ? lock : 0;
}

/* With a reader of its own, so that the caller's objects are still the last that it has found. */
struct reentry_queue reentry_queue_open(const struct heap_reader *heap, uintptr_t condition) {
    struct reentry_queue queue = {.heap = *heap, .fields = fields_of(condition)};
    uintptr_t lock = reentry_lock_of(&queue.heap, condition);
    queue.node = lock && queue.fields ? heap_field(&queue.heap, lock, queue.fields->tail) : 0;
    return queue;
}

/* Only the links towards the head are always complete. */
int64_t reentry_queue_next(struct reentry_queue *queue) {
    int64_t id = 0;
    while (!id && heap_is_object(queue->node) && queue->steps++ < LONGEST_QUEUE) {
        uintptr_t thread = heap_field(&queue->heap, queue->node, queue->fields->thread);
        id = heap_is_object(thread) ? (int64_t)safe_fetch(thread + java_thread_id_offset()) : 0;
        queue->node = heap_field(&queue->heap, queue->node, queue->fields->previous);
    }
    return id;
}

uintptr_t reentry_awaited_lock(struct heap_reader *heap, uintptr_t blocker, int64_t id) {
    uintptr_t lock = reentry_lock_of(heap, blocker);
    if (!lock || lock_owner_id_of_blocker(heap, lock).kind != OWNER_ID)
        return 0;
    struct reentry_queue queue = reentry_queue_open(heap, blocker);
    for (int64_t next; (next = reentry_queue_next(&queue)) != 0;)
        if (next == id)
            return lock;
    return 0;
}
