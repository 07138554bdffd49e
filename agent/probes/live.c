#include "agent/probes/live.h"

#include "agent/clock/now.h"
#include "agent/health.h"
#include "agent/hotspot/heap.h"
#include "agent/hotspot/layout.h"
#include "agent/probes/own.h"
#include <pthread.h>
#include <stdlib.h>

enum { MOST_LEVEL = 20, OVERHEAD = 48 /* Of malloc, and of the reference. */ };

struct followed {
    struct followed *next;
    jweak object;
    struct sample *event;
    uint32_t collections; /* That had begun when it was allocated. */
    int level;
    bool is_gone, has_survived;
};

/* `sweeping` comes first, and its holder calls the JVM. The holder of `listing` does not. */
static pthread_mutex_t sweeping = PTHREAD_MUTEX_INITIALIZER, listing = PTHREAD_MUTEX_INITIALIZER;
static struct followed *all;
static _Atomic(struct followed *) newcomers;
static atomic_size_t bytes_used, bytes_allowed;
static atomic_int least_level;
static _Atomic uint32_t swept_at;
/* A thread can be held up in live_add until the next recording, where its frames mean nothing. */
static _Atomic int64_t on_since;
static int64_t newest_gone; /* When it was allocated. */

static size_t size_of(const struct followed *entry) {
    return sizeof *entry + OVERHEAD +
           own_copy_size(entry->event->frame_count, sample_class_name(entry->event));
}

static bool one_in(int level) { return own_draw() * (double)(UINT64_C(1) << level) < 1; }

/* In the last half of the room the level rises with each 32nd, so that the end is never reached. */
int live_admit(void) {
    size_t allowed = bytes_allowed, used = bytes_used;
    if (used >= allowed) {
        health_add(HEALTH_droppedMemory, allowed > 0);
        return -1;
    }
    int level = least_level + (used > allowed / 2 ? (int)((used - allowed / 2) * 32 / allowed) : 0);
    return level == 0 || one_in(level) ? level : -1;
}

void live_add(JNIEnv *jni, jobject object, struct sample *event, int level) {
    struct followed *entry = malloc(sizeof *entry);
    jweak weak = entry ? (*jni)->NewWeakGlobalRef(jni, object) : NULL;
    if (!weak) {
        (*jni)->ExceptionClear(jni);
        health_add(HEALTH_droppedMemory, 1);
        free(entry);
        free(event);
        return;
    }
    *entry = (struct followed){newcomers, weak, event, heap_collections(), .level = level};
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

static bool is_set(const char *flag) {
    bool given, *value = layout_flag(flag, &given);
    return value && *value;
}

/* An object that is not collected yet may be garbage all the same, until a collection has looked at
 * it. One has if a newer object is gone, or if one that began later is over. */
static void settle(JNIEnv *jni, uint32_t collections, int level) {
    uint32_t needed = is_set("UseZGC") || is_set("UseShenandoahGC") ? 2 : 1;
    struct followed *dropped = NULL;
    pthread_mutex_lock(&listing);
    for (struct followed **link = &all, *entry; (entry = *link);) {
        if (entry->level < level) {
            entry->is_gone |= !one_in(level - entry->level);
            entry->level = level;
        }
        entry->has_survived |= entry->event->time < newest_gone ||
                               (int32_t)(collections - entry->collections) >= (int32_t)needed;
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
        (*jni)->DeleteWeakGlobalRef(jni, dropped->object);
        free(dropped->event);
        free(dropped);
    }
}

void live_sweep(JNIEnv *jni) {
    pthread_mutex_lock(&sweeping);
    take_in_newcomers();
    uint32_t collections = heap_collections();
    swept_at = collections;
    size_t staying = 0, allowed = bytes_allowed;
    int64_t gone = newest_gone;
    for (struct followed *entry = all; entry; entry = entry->next) {
        bool is_collected = (*jni)->IsSameObject(jni, entry->object, NULL);
        entry->is_gone = is_collected || !allowed || entry->event->time < on_since;
        staying += entry->is_gone ? 0 : size_of(entry);
        gone = is_collected ? later(gone, entry->event->time) : gone;
    }
    int level = least_level;
    if (staying > allowed / 2 && level < MOST_LEVEL)
        level++;
    else if (staying < allowed / 16 && level > 0)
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
    return bytes_used > bytes_allowed / 2 || (bytes_used && swept_at != heap_collections());
}

void live_list(void (*take)(void *context, const struct sample *event), void *context) {
    int64_t time = now();
    pthread_mutex_lock(&listing);
    for (struct followed *entry = all; entry; entry = entry->next) {
        struct sample *event = entry->event;
        int64_t own_weight = event->weight;
        event->kind = SAMPLE_LIVE;
        event->span = time - event->time;
        event->weight <<= entry->level;
        if (entry->has_survived)
            take(context, event);
        event->weight = own_weight;
    }
    pthread_mutex_unlock(&listing);
}

size_t live_memory(void) { return bytes_used; }
