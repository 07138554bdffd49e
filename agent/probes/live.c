#include "agent/probes/live.h"

#include "agent/base/clock.h"
#include "agent/base/health.h"
#include "agent/base/log.h"
#include "agent/capture/current_thread.h"
#include "agent/hotspot/flags.h"
#include "agent/hotspot/heap.h"
#include "agent/hotspot/java_thread.h"
#include "agent/probes/address_tracker.h"
#include "agent/sampling/thread_discovery.h"
#include "agent/unwind/last_frame.h"
#include "common/hash.h"
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

enum { MAX_LEVEL = 20, OVERHEAD = 48 /* The bytes that malloc and the weak reference take. */ };

struct tracked_object {
    struct tracked_object *next;
    jweak object; /* NULL if address_tracker follows the object, under `number`. */
    int number;
    struct sample *event;
    uint32_t collections; /* How many had begun when the object was allocated. */
    int level;
    bool is_gone, has_survived;
    char thread_name[]; /* Of the thread that allocated the object. */
};

/* sweep_lock is taken first, and its holder calls the JVM. The holder of list_lock, which protects
 * `all`, does not. Allocating threads take neither: they push onto `pending`. */
static pthread_mutex_t sweep_lock = PTHREAD_MUTEX_INITIALIZER,
                       list_lock = PTHREAD_MUTEX_INITIALIZER;
static struct tracked_object *all;
static _Atomic(struct tracked_object *) pending;
static atomic_size_t bytes_used, bytes_allowed;
static atomic_int min_level;
static _Atomic uint32_t swept_at, swept_changes;
/* Older entries are dropped. A thread can be held up in live_add until the next recording, in which
 * the frames of its sample are no longer valid. */
static _Atomic int64_t enabled_at;
/* The allocation time of the newest object known to be collected. */
static int64_t newest_collected;

static size_t size_of(const struct tracked_object *entry) {
    return sizeof *entry + strlen(entry->thread_name) + 1 + OVERHEAD +
           current_thread_copy_size(entry->event->frame_count, sample_class_name(entry->event));
}

static bool one_in_power_of_two(int level) {
    return current_thread_random() * (double)(UINT64_C(1) << level) < 1;
}

/* The share of the memory allowance or of address_tracker that is in use, whichever is larger. */
static double fullness(size_t bytes, unsigned tracked) {
    size_t allowed = bytes_allowed;
    return allowed ? fmax((double)bytes / (double)allowed, (double)tracked / TRACKER_CAPACITY) : 1;
}

bool live_is_on(void) { return bytes_allowed != 0; }

/* Objects are told apart by their size and the bytecode that allocates them. Each kind is counted
 * in two buckets, of which the emptier is nearer the truth: a count-min sketch. */
int64_t live_priority(int64_t size) {
    enum { BUCKETS = 128, REMEMBERED = 8192, HIGHEST = 32 };
    static _Thread_local struct { uint16_t of_kind[BUCKETS], total; } recent;
    if (!bytes_allowed)
        return 1;
    if (recent.total == REMEMBERED) {
        recent.total /= 2;
        for (size_t i = 0; i < BUCKETS; i++)
            recent.of_kind[i] /= 2;
    }
    uintptr_t thread = java_thread_current(), method;
    int bci;
    uint64_t kind = hash_word(0, (uint64_t)size);
    if (thread && last_frame_read(thread, &method, &bci))
        kind = hash_word(hash_word(kind, method), (uint64_t)bci);
    int64_t first = ++recent.of_kind[kind % (BUCKETS / 2)],
            second = ++recent.of_kind[BUCKETS / 2 + (kind >> 32) % (BUCKETS / 2)];
    return min_i64(++recent.total / min_i64(first, second), HIGHEST);
}

/* Once half of the space is in use, the level rises by one with each further 32nd, so that the
 * space practically never runs out. */
int live_admit(void) {
    double share = fullness(bytes_used, address_tracker_count());
    if (share >= 1) {
        health_add(HEALTH_droppedMemory, bytes_allowed > 0);
        return -1;
    }
    int level = min_level + (share > 0.5 ? (int)((share - 0.5) * 32) : 0);
    return level == 0 || one_in_power_of_two(level) ? level : -1;
}

static void read_own_name(char name[THREAD_NAME_SIZE]) {
    const struct thread *thread = capture_enter() ? threads_find(current_thread_tid()) : NULL;
    name[0] = '\0';
    if (thread)
        thread_discovery_name(thread, name, &(int64_t){0});
    capture_leave();
}

void live_add(JNIEnv *jni, jobject object, struct sample *event, int level) {
    char name[THREAD_NAME_SIZE];
    read_own_name(name);
    struct tracked_object *entry = malloc(sizeof *entry + strlen(name) + 1);
    int number = entry ? address_tracker_add(jni, object) : TRACKER_FULL;
    jweak weak = number == TRACKER_NOT_NEEDED ? (*jni)->NewWeakGlobalRef(jni, object) : NULL;
    if (!entry || (number < 0 && !weak)) {
        (*jni)->ExceptionClear(jni);
        health_add(HEALTH_droppedMemory, 1);
        free(entry);
        free(event);
        return;
    }
    *entry =
        (struct tracked_object){pending, weak, number, event, heap_collections(), .level = level};
    stpcpy(entry->thread_name, name);
    bytes_used += size_of(entry);
    while (!atomic_compare_exchange_weak(&pending, &entry->next, entry)) {
    }
}

static void list_pending(void) {
    pthread_mutex_lock(&list_lock);
    for (struct tracked_object *entry = atomic_exchange(&pending, NULL), *next; entry;
         entry = next) {
        next = entry->next;
        entry->next = all;
        all = entry;
    }
    pthread_mutex_unlock(&list_lock);
}

static bool is_collected(JNIEnv *jni, const struct tracked_object *entry) {
    if (entry->object)
        return (*jni)->IsSameObject(jni, entry->object, NULL);
    enum address_tracker_state state = address_tracker_state(entry->number);
    if (state == TRACKER_LOST)
        LOG_WARNING_ONCE("live: this JVM's ZGC is not as sampler knows it, so objects are missing "
                         "from the live view; use a release of OpenJDK, or another collector");
    return state == TRACKER_COLLECTED || state == TRACKER_LOST;
}

/* An object that has not been collected may still be garbage, until a collection has examined it.
 * That has happened if a newer object has been collected, or if a collection that began after the
 * allocation is over. With a concurrent collector, only the start of a second collection shows
 * that, so `needed` is 2. */
static bool has_survived(const struct tracked_object *entry, uint32_t collections, int32_t needed) {
    if (!entry->object)
        return address_tracker_state(entry->number) == TRACKER_SURVIVED;
    return entry->event->time < newest_collected ||
           (int32_t)(collections - entry->collections) >= needed;
}

/* Raises every entry to `level`, dropping entries at random to match, marks the survivors, and
 * frees the entries that are gone. */
static void update_and_prune(JNIEnv *jni, uint32_t collections, int level) {
    int32_t needed = flags_is_on("UseZGC") || flags_is_on("UseShenandoahGC") ? 2 : 1;
    struct tracked_object *dropped = NULL;
    pthread_mutex_lock(&list_lock);
    for (struct tracked_object **link = &all, *entry; (entry = *link);) {
        if (entry->level < level) {
            entry->is_gone |= !one_in_power_of_two(level - entry->level);
            entry->level = level;
        }
        entry->has_survived |= has_survived(entry, collections, needed);
        if (entry->is_gone) {
            *link = entry->next;
            entry->next = dropped;
            dropped = entry;
        } else {
            link = &entry->next;
        }
    }
    pthread_mutex_unlock(&list_lock);
    for (struct tracked_object *next; dropped; dropped = next) {
        next = dropped->next;
        bytes_used -= size_of(dropped);
        if (dropped->object)
            (*jni)->DeleteWeakGlobalRef(jni, dropped->object);
        else
            address_tracker_remove(dropped->number);
        free(dropped->event);
        free(dropped);
    }
}

void live_sweep(JNIEnv *jni) {
    pthread_mutex_lock(&sweep_lock);
    list_pending();
    uint32_t collections = heap_collections();
    swept_at = collections;
    swept_changes = address_tracker_changes();
    size_t bytes = 0, allowed = bytes_allowed;
    unsigned tracked = 0;
    int64_t gone = newest_collected;
    for (struct tracked_object *entry = all; entry; entry = entry->next) {
        bool was_collected = is_collected(jni, entry);
        entry->is_gone = was_collected || !allowed || entry->event->time < enabled_at;
        bytes += entry->is_gone ? 0 : size_of(entry);
        tracked += !entry->is_gone && !entry->object;
        gone = was_collected && entry->object ? max_i64(gone, entry->event->time) : gone;
    }
    int level = min_level;
    double remaining = fullness(bytes, tracked);
    if (remaining > 0.5 && level < MAX_LEVEL)
        level++;
    else if (remaining < 1.0 / 16 && level > 0)
        level--;
    min_level = allowed ? level : 0;
    /* If a collection came during this sweep, the entries checked before it may be dead unnoticed.
     * They must not count as survivors. */
    newest_collected = collections == heap_collections() ? gone : newest_collected;
    update_and_prune(jni, collections, level);
    pthread_mutex_unlock(&sweep_lock);
}

void live_set_budget(JNIEnv *jni, size_t bytes) {
    if (!bytes_allowed)
        enabled_at = now();
    bytes_allowed = bytes;
    if (!bytes && bytes_used)
        live_sweep(jni);
}

bool live_wants_sweep(void) {
    return bytes_used &&
           (fullness(bytes_used, address_tracker_count()) > 0.5 || swept_at != heap_collections() ||
            swept_changes != address_tracker_changes());
}

void live_list(void (*take)(void *context, const struct live_object *object), void *context) {
    pthread_mutex_lock(&list_lock);
    for (const struct tracked_object *entry = all; entry; entry = entry->next)
        if (entry->has_survived)
            take(context, &(struct live_object){entry->event, entry->event->weight << entry->level,
                                                entry->thread_name});
    pthread_mutex_unlock(&list_lock);
}

size_t live_memory(void) { return bytes_used; }
