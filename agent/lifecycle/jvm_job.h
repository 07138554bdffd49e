/* Runs work that calls into the JVM on a new Java thread, so that the caller can stop waiting if
 * the JVM is stuck. The caller may be any thread, even a virtual one or one with the private
 * descriptor table. */
#pragma once
#include "agent/base/stall.h"
#include "common/error.h"
#include <jni.h>

struct job_kind {
    bool (*work)(JNIEnv *jni, void *data, struct error *err);
    size_t size; /* Of the data. */
    /* Frees what the work stored in the data, if the caller has stopped waiting. May be NULL. */
    void (*discard)(void *data);
};

enum job_outcome {
    JOB_DONE,
    JOB_FAILED,
    JOB_CANCELLED, /* The limit was reached before the work began, and it never will. */
    JOB_UNDER_WAY, /* The limit was reached after the work began, and the work goes on. */
};

/* The work gets a copy of `data`, which is copied back unless the limit was reached. Sets *err for
 * every outcome but JOB_DONE. */
enum job_outcome jvm_job_run(const struct job_kind *kind, void *data, struct wait_limit limit,
                             struct error *err);

/* Whether someone is waiting for a job that is stalled. */
bool jvm_job_is_any_stalled(void);
