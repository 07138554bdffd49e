/* Has work that calls into the JVM done on a new Java thread, which can be left waiting. The caller
 * may be any thread: a virtual one, or one with the private descriptor table. */
#pragma once
#include "agent/base/stall.h"
#include "common/error.h"
#include <jni.h>

struct job_kind {
    bool (*work)(JNIEnv *jni, void *data, struct error *err);
    size_t size;                 /* Of the data. */
    void (*discard)(void *data); /* Frees what the work put there, if nobody waits; or NULL. */
};

enum job_outcome {
    JOB_DONE,
    JOB_FAILED,
    JOB_DROPPED,   /* The caller gave up before the work had begun. */
    JOB_UNDER_WAY, /* It gave up later, and the work goes on. */
};

/* The work gets a copy of the data, which is copied back unless the caller gave up. */
enum job_outcome jvm_job_run(const struct job_kind *kind, void *data, struct wait_limit patience,
                             struct error *err);

/* Whether someone is waiting for a job that is stalled. */
bool jvm_job_is_any_stalled(void);
