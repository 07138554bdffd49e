/* Follows by their addresses the objects that a weak reference would keep alive. The young
 * collections of generational ZGC take every weak reference for a strong one, and those of G1 free
 * no humongous object that has one. So nothing refers to these objects: at the end of each pause,
 * we read from the collector what has become of them. No address goes back to the JVM. */
#pragma once
#include <jni.h>
#include <stdbool.h>
#include <stdint.h>

/* It bounds the time that is added to a pause. */
enum { TRACKER_CAPACITY = 16384 };

/* What address_tracker_add returns instead of a number. */
enum {
    TRACKER_NOT_NEEDED = -1, /* A weak reference does no harm to this one. */
    TRACKER_FULL = -2,
};

enum address_tracker_fate {
    TRACKER_UNTESTED, /* No collection has looked at it yet. */
    TRACKER_SURVIVED,
    TRACKER_COLLECTED,
    TRACKER_LOST, /* The collector's structures are not as we know them. */
};

/* A Java thread, which holds `object` by a local reference. Returns its number. */
int address_tracker_add(JNIEnv *jni, jobject object);

/* Any thread. */
enum address_tracker_fate address_tracker_fate(int number);
void address_tracker_remove(int number);
unsigned address_tracker_count(void);

/* Any thread. It changes whenever a fate has. */
unsigned address_tracker_changes(void);

/* From GarbageCollectionFinish, for every pause while there are objects. */
void address_tracker_note_pause(void);
