/* Follows, by their addresses, the objects that a weak reference would keep alive. The young
 * collections of generational ZGC treat every weak reference as a strong one, and those of G1 free
 * no humongous object that has one. So the agent holds no reference to these objects: at the end of
 * each pause, it reads from the collector's structures what has become of them. No address is ever
 * passed back to the JVM. */
#pragma once
#include <jni.h>
#include <stdbool.h>
#include <stdint.h>

/* The limit bounds the time that is added to each pause. */
enum { TRACKER_CAPACITY = 16384 };

/* What address_tracker_add returns instead of a number. */
enum {
    TRACKER_NOT_NEEDED = -1, /* A weak reference would not keep this object alive. */
    TRACKER_FULL = -2,
};

enum address_tracker_state {
    TRACKER_UNTESTED, /* No collection has examined the object yet. */
    TRACKER_SURVIVED,
    TRACKER_COLLECTED,
    TRACKER_LOST, /* The collector's structures have an unknown layout. */
};

/* On a Java thread that holds `object` by a local reference. Returns the object's number, or one of
 * the two values above. */
int address_tracker_add(JNIEnv *jni, jobject object);

/* Any thread. */
enum address_tracker_state address_tracker_state(int number);
void address_tracker_remove(int number);
unsigned address_tracker_count(void);

/* Any thread. A counter that grows whenever the state of any object has changed. */
unsigned address_tracker_changes(void);

/* Call this from GarbageCollectionFinish, for every pause while any object is tracked. */
void address_tracker_note_pause(void);
