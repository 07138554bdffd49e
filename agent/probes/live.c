#include "agent/probes/live.h"

#include "agent/base/clock.h"
#include "agent/base/health.h"
#include "agent/base/log.h"
#include "agent/capture/current_thread.h"
#include "agent/hotspot/flags.h"
#include "agent/hotspot/heap.h"
#include "agent/probes/address_tracker.h"
#include "agent/sampling/thread_discovery.h"
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

enum { MOST_LEVEL = 20, OVERHEAD = 48 /* Of malloc, and of the reference. */ };

struct followed {
    struct followed *next;
    jweak object; /* Or NULL, and then the tracker has it under this number. */
    int number;
    struct sample *event;
    uint32_t collections; /* That had begun when it was allocated. */
    int level;
    bool is_gone, has_survived;
    char thread_name[]; /* That of the thread which allocated it. */
};

/* `sweeping` comes first, and its holder calls the JVM. The holder of `listing` does not. */
static pthread_mutex_t sweeping = PTHREAD_MUTEX_INITIALIZER, listing = PTHREAD_MUTEX_INITIALIZER;
static struct followed *all;
static _Atomic(struct followed *) newcomers;
static atomic_size_t bytes_used, bytes_allowed;
static atomic_int least_level;
static _Atomic uint32_t swept_at, swept_changes;
/* A thread can be held up in live_add until the next recording, where its frames mean nothing. */
static _Atomic int64_t on_since;
static int64_t newest_gone; /* When it was allocated. */

static size_t size_of(const struct followed *entry) {
    return sizeof *entry + strlen(entry->thread_name) + 1 + OVERHEAD +
           current_thread_copy_size(entry->event->frame_count, sample_class_name(entry->event));
}

static bool one_in(int level) {
    return current_thread_random() * (double)(UINT64_C(1) << level) < 1;
}

/* The share that is taken of the memory or of the tracker, whichever is fuller. */
static double fullness(size_t bytes, unsigned tracked) {
    size_t allowed = bytes_allowed;
    return allowed ? fmax((double)bytes / (double)allowed, (double)tracked / TRACKER_CAPACITY) : 1;
}

/* In the last half of the room the level rises with each 32nd, so that the end is never reached. */
int live_admit(void) {
    double share = fullness(bytes_used, address_tracker_count());
    if (share >= 1) {
        health_add(HEALTH_droppedMemory, bytes_allowed > 0);
        return -1;
    }
    int level = least_level + (share > 0.5 ? (int)((share - 0.5) * 32) : 0);
    return level == 0 || one_in(level) ? level : -1;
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
    struct followed *entry = malloc(sizeof *entry + strlen(name) + 1);
    int number = entry ? address_tracker_add(jni, object) : TRACKER_FULL;
    jweak weak = number == TRACKER_NOT_NEEDED ? (*jni)->NewWeakGlobalRef(jni, object) : NULL;
    if (!entry || (number < 0 && !weak)) {
        (*jni)->ExceptionClear(jni);
        health_add(HEALTH_droppedMemory, 1);
        free(entry);
        free(event);
        return;
    }
    *entry = (struct followed){newcomers, weak, number, event, heap_collections(), .level = level};
    stpcpy(entry->thread_name, name);
    bytes_used += size_of(entry);
    while (!atomic_compare_exchange_weak(&newcomers, &entry->next, entry)) {
    }
}

static void take_in_newcomers(void) {
    pthread_mutex_lock(&listing);
    for (struct followed *entry = atomic_exchange(&newcomers, NULL), *next; entry; entry = next) {
        next = entry->next;
        entry->next = all;
        all = entry;
    }
    pthread_mutex_unlock(&listing);
}

static bool is_collected(JNIEnv *jni, const struct followed *entry) {
    if (entry->object)
        return (*jni)->IsSameObject(jni, entry->object, NULL);
    enum address_tracker_fate fate = address_tracker_fate(entry->number);
    if (fate == TRACKER_LOST)
        LOG_WARNING_ONCE("live: this JVM's ZGC is not as sampler knows it, so objects are missing "
                         "from the live view; use a release of OpenJDK, or another collector");
    return fate == TRACKER_COLLECTED || fate == TRACKER_LOST;
}

/* An object that is not collected yet may be garbage all the same, until a collection has looked at
 * it. One has if a newer object is gone, or if one that began later is over. */
static bool has_survived(const struct followed *entry, uint32_t collections, int32_t needed) {
    if (!entry->object)
        return address_tracker_fate(entry->number) == TRACKER_SURVIVED;
    return entry->event->time < newest_gone ||
           (int32_t)(collections - entry->collections) >= needed;
}

static void settle(JNIEnv *jni, uint32_t collections, int level) {
    int32_t needed = flags_is_on("UseZGC") || flags_is_on("UseShenandoahGC") ? 2 : 1;
    struct followed *dropped = NULL;
    pthread_mutex_lock(&listing);
    for (struct followed **link = &all, *entry; (entry = *link);) {
        if (entry->level < level) {
            entry->is_gone |= !one_in(level - entry->level);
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
    pthread_mutex_unlock(&listing);
    for (struct followed *next; dropped; dropped = next) {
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
    pthread_mutex_lock(&sweeping);
    take_in_newcomers();
    uint32_t collections = heap_collections();
    swept_at = collections;
    swept_changes = address_tracker_changes();
    size_t bytes = 0, allowed = bytes_allowed;
    unsigned tracked = 0;
    int64_t gone = newest_gone;
    for (struct followed *entry = all; entry; entry = entry->next) {
        bool was_collected = is_collected(jni, entry);
        entry->is_gone = was_collected || !allowed || entry->event->time < on_since;
        bytes += entry->is_gone ? 0 : size_of(entry);
        tracked += !entry->is_gone && !entry->object;
        gone = was_collected && entry->object ? max_i64(gone, entry->event->time) : gone;
    }
    int level = least_level;
    double staying = fullness(bytes, tracked);
    if (staying > 0.5 && level < MOST_LEVEL)
        level++;
    else if (staying < 1.0 / 16 && level > 0)
        level--;
    least_level = allowed ? level : 0;
    /* A collection that ended during this round may have left earlier entries unnoticed. */
    newest_gone = collections == heap_collections() ? gone : newest_gone;
    settle(jni, collections, level);
    pthread_mutex_unlock(&sweeping);
}

void live_allow(JNIEnv *jni, size_t bytes) {
    if (!bytes_allowed)
        on_since = now();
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
    pthread_mutex_lock(&listing);
    for (const struct followed *entry = all; entry; entry = entry->next)
        if (entry->has_survived)
            take(context, &(struct live_object){entry->event, entry->event->weight << entry->level,
                                                entry->thread_name});
    pthread_mutex_unlock(&listing);
}

size_t live_memory(void) { return bytes_used; }
