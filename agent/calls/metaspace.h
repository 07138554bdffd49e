/* Keeps `calls` from filling a Metaspace or a class space that has a limit.
 *
 * Over the JVM's life, `calls` may take a quarter of the room that would be free without it. After
 * that, each recording may take a 64th, up to a third in all. Half of what a recording may still
 * take is reserved for restoring the code. Without a limit, every request is granted. On a Java
 * thread, unless noted. */
#pragma once
#include <jni.h>
#include <stdbool.h>
#include <stddef.h>

#define METASPACE_REASON \
    "the JVM is short of Metaspace; raise -XX:MaxMetaspaceSize and -XX:CompressedClassSpaceSize"

/* Bytes of all Metaspace, and of its class space. */
struct metaspace_need {
    size_t bytes[2];
};

/* Call it before the rest, one thread at a time. Returns NULL, or a static text that says why
 * nothing can be counted. */
const char *metaspace_prepare(JNIEnv *jni);

/* One thread at a time. Metaspace's growth between these two calls is charged to `calls`.
 * `restores` says that the batch restores original code, and so may use the reserve. */
void metaspace_begin_batch(JNIEnv *jni, bool restores);
void metaspace_end_batch(JNIEnv *jni);

/* Call it between those two. Adds to *batch the most that retransforming the class can take.
 * Returns false, and adds nothing, if that does not fit. */
bool metaspace_add_to_batch(struct metaspace_need *batch, jclass type);

/* Whether there is room to define or redefine the helper class, of a few kB. This may go beyond the
 * share. */
bool metaspace_has_room_for_helper(JNIEnv *jni);

/* Releases the reserve for restoring. */
void metaspace_end_recording(void);

/* The most extra Metaspace that loading a class in its rewritten form can take, given the sizes of
 * the two class files. */
size_t metaspace_of_loading(jobject loader, size_t old_size, size_t new_size);

/* Charges the bytes to `calls` if they fit. Otherwise it warns, and returns false. */
bool metaspace_take(JNIEnv *jni, size_t bytes);

/* Any thread. Warns that classes are left out, once in a recording. */
void metaspace_warn(void);

/* Any thread. Refunds what metaspace_take charged, when the class has been unloaded. */
void metaspace_give_back(size_t bytes);
