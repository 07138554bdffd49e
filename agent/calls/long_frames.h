/* Finds the classes that have a frame which may run for long, such as an event loop's.
 *
 * When a class is retransformed, its frames go on in the old methods, changed or not, and HotSpot
 * never compiles those again. That is harmless if the frame has no long loop ahead, or returns
 * soon. The JVM tells of no return, so the threads are watched for a moment.
 *
 * On a Java thread, one at a time. */
#pragma once
#include "common/map.h"
#include <jni.h>

/* What has been learnt during one change of the pattern. All zeros is nothing. */
struct running {
    struct map returning;                 /* The methods of which a frame was seen to return. */
    int64_t watched_nanos, reading_nanos; /* So far. */
    int64_t next_look;
    bool forbids_all; /* A frame would suffer from the change of any class. */
};

/* Gives each such class a reason, which lasts, unless it has one. The others' stay NULL. */
void long_frames_find(JNIEnv *jni, struct running *running, const jclass *types, jint count,
                      const char **reasons);

/* Whether to look again just before a batch. With thousands of threads, that is too slow to do for
 * each of hundreds. */
bool long_frames_is_due(const struct running *running);

void long_frames_free(struct running *running);
