#include "agent/lifecycle/jvm_job.h"

#include "agent/base/agent_thread.h"
#include "agent/base/clock.h"
#include "agent/base/condition.h"
#include "agent/hotspot/jvm.h"
#include "agent/lifecycle/jvm_connection.h"
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define THREAD_NAME "sampler-job"

/* A job whose caller has stopped waiting keeps its thread until the JVM responds again. */
enum { MAX_THREADS = 32 };

/* Shared by the job's thread and its caller. Whichever is done with it last frees it. */
struct job {
    const struct job_kind *kind;
    struct stall_detector progress;
    bool has_begun, is_finished, is_abandoned, succeeded;
    struct error err;
    _Alignas(max_align_t) char data[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct condition changed;
static unsigned threads, stalled;

static void *serve(void *argument) {
    struct job *job = argument;
    pthread_mutex_lock(&lock);
    job->progress.tid = (pid_t)syscall(SYS_gettid);
    pthread_mutex_unlock(&lock);
    JNIEnv *jni = jvm_connection_attach(THREAD_NAME, &job->err);
    pthread_mutex_lock(&lock);
    bool is_wanted = job->has_begun = jni && !job->is_abandoned;
    pthread_mutex_unlock(&lock);
    job->succeeded = is_wanted && job->kind->work(jni, job->data, &job->err);
    if (jni)
        (*jvm.vm)->DetachCurrentThread(jvm.vm);

    pthread_mutex_lock(&lock);
    threads--;
    job->is_finished = true;
    bool is_last = job->is_abandoned;
    condition_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    if (is_last && job->kind->discard)
        job->kind->discard(job->data);
    if (is_last)
        free(job);
    return NULL;
}

/* Returns whether the job has finished. If it has not, its thread now owns it. */
static bool await(struct job *job, struct wait_limit limit, bool *has_begun) {
    int64_t stalled_for = 0;
    pthread_mutex_lock(&lock);
    while (!job->is_finished && !wait_limit_is_reached(limit, stalled_for)) {
        stalled += stalled_for > 0;
        condition_wait_until(&changed, &lock, now() + STALL_POLL_INTERVAL);
        stalled -= stalled_for > 0;
        stalled_for = stall_duration(&job->progress);
    }
    bool is_finished = job->is_finished;
    job->is_abandoned = !is_finished;
    *has_begun = job->has_begun;
    pthread_mutex_unlock(&lock);
    return is_finished;
}

static enum job_outcome report_no_response(bool has_begun, struct error *err) {
    error_set(err, "the JVM does not respond, as when a thread keeps it from a safepoint; sampler "
                   "top shows that thread, and needs no answer");
    return has_begun ? JOB_UNDER_WAY : JOB_CANCELLED;
}

/* Adds `change` to the number of job threads. Returns false instead if that would exceed the
 * limit. */
static bool count_thread(int change) {
    pthread_mutex_lock(&lock);
    bool fits = threads + (unsigned)change <= MAX_THREADS;
    threads += fits ? (unsigned)change : 0;
    pthread_mutex_unlock(&lock);
    return fits;
}

enum job_outcome jvm_job_run(const struct job_kind *kind, void *data, struct wait_limit limit,
                             struct error *err) {
    if (!count_thread(1))
        return report_no_response(false, err);
    struct job *job = calloc(1, sizeof *job + kind->size);
    if (job) {
        job->kind = kind;
        memcpy(job->data, data, kind->size);
    } else {
        error_set(err, "the JVM is out of memory; free some, and try again");
    }
    if (!job || !agent_thread_start(NULL, TABLE_SHARED, THREAD_NAME, serve, job, err)) {
        count_thread(-1);
        free(job);
        return JOB_FAILED;
    }
    bool has_begun;
    if (!await(job, limit, &has_begun))
        return report_no_response(has_begun, err);
    memcpy(data, job->data, kind->size);
    bool succeeded = job->succeeded;
    if (!succeeded)
        *err = job->err;
    free(job);
    return succeeded ? JOB_DONE : JOB_FAILED;
}

bool jvm_job_is_any_stalled(void) {
    pthread_mutex_lock(&lock);
    bool is_any = stalled > 0;
    pthread_mutex_unlock(&lock);
    return is_any;
}
