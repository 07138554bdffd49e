/* Keeps `calls` from filling a Metaspace or a class space that has a limit.
 *
 * Over the JVM's life, `calls` takes a quarter of the room that would be free without it, and then
 * a little for each recording, up to a third. Half of what a recording may still take is kept for
 * restoring the code. Without a limit, all is granted. On a Java thread, unless noted. */
#pragma once
#include <jni.h>
#include <stdbool.h>
#include <stddef.h>

#define METASPACE_REASON \
    "the JVM is short of Metaspace; raise -XX:MaxMetaspaceSize and -XX:CompressedClassSpaceSize"

/* Of all Metaspace, and of its part for classes. */
struct metaspace_need {
    size_t bytes[2];
};

/* One thread at a time. Returns NULL, or why the rest cannot be used, in a text that lasts. */
const char *metaspace_prepare(JNIEnv *jni);

/* One thread at a time. Between these two, the growth is charged to `calls`. */
void metaspace_begin_batch(JNIEnv *jni, bool restores);
void metaspace_end_batch(JNIEnv *jni);

/* Between those: adds to *batch what retransforming the class takes at most, if that fits. */
bool metaspace_add_to_batch(struct metaspace_need *batch, jclass type);

/* Whether a class of a few kB can be redefined, also beyond the quarter. */
bool metaspace_has_room_for_helper(JNIEnv *jni);

/* No more room need be kept for restoring. */
void metaspace_end_recording(void);

/* What it takes at most to load a class file in its rewritten form instead. */
size_t metaspace_of_loading(jobject loader, size_t old_size, size_t new_size);

/* Charges that much if it fits, and otherwise warns. */
bool metaspace_take(JNIEnv *jni, size_t bytes);

/* Any thread. Says that classes are left out, once in a recording. */
void metaspace_warn(void);

/* Any thread. When the class is unloaded. */
void metaspace_give_back(size_t bytes);
