/* The life of a recording: from options to running timers, and back to nothing. Any thread; calls
 * take turns. A call that fails has changed nothing. */
#pragma once
#include "common/options.h"
#include <jni.h>

struct recording_plan {
    const struct options *options;
    bool is_at_startup;
    int owner; /* A socket that gets the recording and ends it by hanging up, or -1. */
};

/* On a Java thread of an initialised JVM. */
bool recording_start(JNIEnv *jni, const struct recording_plan *plan, struct error *err);

/* Applies options to the recording that is under way. */
bool recording_change(const char *text, struct error *err);

/* On success the socket gets the status and then chunks: of each flush from now on, or of the
 * ring as far back as `last`. Here and for an owner, the caller still closes its descriptor. */
bool recording_stream(int socket, struct error *err);
bool recording_dump(int socket, int64_t last, struct error *err);

/* Writes the ring to a file. Sets *has_ring if only that file can be at fault. */
bool recording_save(const char *path, bool *has_ring, struct error *err);

/* Ends the recording, and waits a bounded time for its file to be written. */
bool recording_stop(struct error *err);

/* The same if there is one, for when the JVM exits. None can start afterwards. */
void recording_shut_down(void);
