/* Finds the classes that have a frame which may run for long, such as an event loop's.
 *
 * When a class is retransformed, its running frames stay in the old versions of its methods,
 * changed or not, and HotSpot never compiles those again. That is harmless if the frame has no long
 * loop ahead, or returns soon. The JVM reports no returns, so the threads' stacks are polled for a
 * moment.
 *
 * On a Java thread, one at a time. */
#pragma once
#include "common/map.h"
#include <jni.h>

/* What the searches during one change of the pattern have found. It starts as all zeros. */
struct long_frames_history {
    struct map returning;                 /* The methods of which a frame was seen to return. */
    int64_t watched_nanos, reading_nanos; /* Totals of all searches. */
    int64_t next_search;
    bool forbids_all; /* Changing any class would leave some frame in the interpreter. */
};

/* Sets reasons[i] to a static text for each such class types[i], unless it has a reason already. */
void long_frames_find(JNIEnv *jni, struct long_frames_history *history, const jclass *types,
                      jint count, const char **reasons);

/* Whether to search again just before a batch of classes is replaced. With thousands of threads, a
 * search is too slow to repeat for each of hundreds of batches. */
bool long_frames_is_due(const struct long_frames_history *history);

void long_frames_free(struct long_frames_history *history);
