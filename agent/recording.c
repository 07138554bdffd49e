#include "agent/recording.h"

#include "agent/background.h"
#include "agent/capture/rule.h"
#include "agent/clock/blocked.h"
#include "agent/clock/census.h"
#include "agent/clock/now.h"
#include "agent/clock/tasks.h"
#include "agent/clock/timers.h"
#include "agent/clock/watcher.h"
#include "agent/health.h"
#include "agent/hotspot/jvm.h"
#include "agent/log.h"
#include "agent/pages.h"
#include "agent/record/writer.h"
#include "agent/symbols/modules.h"
#include "agent/symbols/stubs.h"
#include <inttypes.h>
#include <unistd.h>

#define DRAIN_PAUSE (100 * MILLISECOND)
#define STOP_PATIENCE (10 * SECOND)

/* How `memory` is divided: each gets one part in so many, and the writer what is left. */
enum {
    QUEUE_SHARE = 16,
    THREADS_SHARE = 5,
    BLOCKED_SHARE = 16,
    WALKERS_SHARE = 4,
    MIN_WALKERS = 3,
    MIN_QUEUED = 8
};
enum { MAX_QUEUE = 256 << 20, MAX_THREAD_TABLE = 256 << 20, FIXED_TABLES = 2 << 20 };

static struct {
    struct options options;
    struct capture capture;
    struct writer *writer;
    uint8_t *walkers;
    size_t walker_bytes, writer_budget;
    jobject thread_group;
    pthread_t thread;
    bool has_thread;
    atomic_bool stopping;
} recording;

/* AsyncGetCallTrace refuses to work unless ClassLoad is enabled. */
static void set_events(bool enabled) {
    static const jvmtiEvent events[] = {JVMTI_EVENT_THREAD_END, JVMTI_EVENT_THREAD_START,
                                        JVMTI_EVENT_CLASS_LOAD, JVMTI_EVENT_CLASS_PREPARE,
                                        JVMTI_EVENT_DYNAMIC_CODE_GENERATED};
    for (size_t i = 0; i < sizeof events / sizeof *events; i++)
        jvm_set_event(events[i], enabled);
}

static bool allocate(const struct options *options, struct error *err) {
    struct capture *capture = &recording.capture;
    int64_t memory = options->memory;
    int64_t each = (int64_t)(walker_size((unsigned)options->depth) + 63) / 64 * 64;
    /* A thread can lose its processor in the middle of a walk, so there are some to spare. */
    int64_t walkers = earlier(earlier(2 * sysconf(_SC_NPROCESSORS_ONLN) + 12, MAX_WALKERS),
                              memory / WALKERS_SHARE / each);
    int64_t queue = MAX_QUEUE, threads = earlier(memory / THREADS_SHARE, MAX_THREAD_TABLE);
    while (queue > memory / QUEUE_SHARE)
        queue /= 2;
    if (walkers < MIN_WALKERS || queue < MIN_QUEUED * options->depth * (int64_t)sizeof(uint64_t))
        return error_set(err,
                         "depth=%" PRId64 ": too deep for memory=%" PRId64 "mb; lower depth "
                         "or raise memory",
                         options->depth, memory >> 20);

    recording.walker_bytes = (size_t)(walkers * each);
    recording.writer_budget =
        (size_t)(memory - queue - threads - memory / BLOCKED_SHARE - walkers * each - FIXED_TABLES);
    size_t thread_size = sizeof(struct thread) + blocked_bytes_per_thread();
    recording.walkers = pages_map(recording.walker_bytes);
    queue_init(&capture->queue, pages_map((size_t)queue), (size_t)queue);
    if (!recording.walkers || !capture->queue.bytes ||
        !threads_start((uint32_t)((size_t)threads / thread_size)) ||
        !modules_start(jvm_address()) ||
        !blocked_start(options, capture, walker_init(recording.walkers, (unsigned)options->depth),
                       (size_t)(memory / BLOCKED_SHARE)))
        return error_set(err, "memory=%" PRId64 "mb: the system will not give that much; lower it",
                         memory >> 20);
    capture->walker_count = (unsigned)walkers - 1;
    for (int64_t i = 1; i < walkers; i++)
        capture->walkers[i - 1].walker =
            walker_init(recording.walkers + i * each, (unsigned)options->depth);
    return true;
}

static void release(void) {
    tasks_close();
    blocked_stop();
    modules_stop();
    threads_stop();
    stubs_forget_all();
    rule_forget_all();
    pages_unmap(recording.capture.queue.bytes, recording.capture.queue.capacity);
    pages_unmap(recording.walkers, recording.walker_bytes);
    recording.capture = (struct capture){0};
    recording.walkers = NULL;
}

static void finish(JNIEnv *jni) {
    watcher_stop();
    set_events(false);
    capture_switch(NULL);
    while (!blocked_finish())
        writer_drain(recording.writer, jni);
    census_stop();
    watcher_pass_on_retired();
    /* The first may have to finish with threads that were retired earlier. */
    writer_drain(recording.writer, jni);
    writer_drain(recording.writer, jni);
    writer_flush(recording.writer);
    log_flush();
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s",
             writer_path(recording.writer) ? writer_path(recording.writer) : "");
    int64_t count = writer_close(recording.writer);
    if (path[0])
        log_notice("wrote %" PRId64 " samples to %s", count, path);
    if (jni)
        (*jni)->DeleteGlobalRef(jni, recording.thread_group);
    release();
}

static void *run_writer(void *unused) {
    (void)unused;
    const struct options *options = &recording.options;
    int64_t time = now(), cpu = 0, next_flush = time + options->flush;
    int64_t end = options->duration ? time + options->duration : INT64_MAX;
    census_mark_agent_thread();
    JNIEnv *jni = jvm_attach("sampler-writer", recording.thread_group);
    int allowed = 0;
    background_allow_signal(timers_signal(), &allowed);
    if (jni) {
        (*jvm.ti)->GenerateEvents(jvm.ti, JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
        jvm_prepare_loaded_classes(jni);
    }
    while (!recording.stopping && (time = now()) < end) {
        background_allow_signal(timers_signal(), &allowed);
        log_flush();
        writer_drain(recording.writer, jni);
        int64_t used = now_cpu(0) - cpu;
        health_add(HEALTH_agentTime, used);
        cpu += used;
        if (time >= next_flush) {
            writer_flush(recording.writer);
            census_review_names(jni);
            next_flush = later(next_flush + options->flush, time);
        }
        bell_wait(&recording.capture.writer_bell,
                  earlier(time + DRAIN_PAUSE, earlier(next_flush, end)));
    }
    finish(jni);
    /* At exit, the JVM waits up to 300 ms for attached threads that are in native code. */
    if (jni)
        (*jvm.vm)->DetachCurrentThread(jvm.vm);
    return NULL;
}

bool recording_start(JNIEnv *jni, const struct options *options, struct error *err) {
    struct capture *capture = &recording.capture;
    recording.options = *options;
    recording.stopping = false;
    options = &recording.options;
    rule_load_library();
    if (!allocate(options, err) || !timers_start(options, &capture->pace, err) ||
        !(recording.writer = writer_open(options, capture, recording.writer_budget, err))) {
        release();
        return false;
    }
    if (writer_path(recording.writer))
        log_notice("recording to %s", writer_path(recording.writer));
    recording.thread_group = jvm_system_group(jni);
    tasks_open();
    capture_switch(capture);
    set_events(true);
    census_start(jni, options, capture);
    recording.has_thread =
        watcher_start(capture, err) &&
        background_start(&recording.thread, "sampler-writer", run_writer, NULL, err);
    if (!recording.has_thread)
        finish(jni);
    return recording.has_thread;
}

void recording_stop(void) {
    if (!recording.has_thread)
        return;
    recording.has_thread = false;
    recording.stopping = true;
    bell_ring(&recording.capture.writer_bell);
    struct timespec deadline = now_as_timespec(now_on(CLOCK_REALTIME) + STOP_PATIENCE);
    if (pthread_timedjoin_np(recording.thread, NULL, &deadline))
        log_warning("the last samples are lost, as writing them takes too long; use a faster disk");
}
