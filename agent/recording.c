#include "agent/recording.h"

#include "agent/background.h"
#include "agent/capture/rule.h"
#include "agent/clock/blocked.h"
#include "agent/clock/census.h"
#include "agent/clock/now.h"
#include "agent/clock/tasks.h"
#include "agent/clock/timers.h"
#include "agent/clock/watcher.h"
#include "agent/errand.h"
#include "agent/events.h"
#include "agent/health.h"
#include "agent/hotspot/jvm.h"
#include "agent/log.h"
#include "agent/record/writer.h"
#include "agent/tables.h"

#define DRAIN_PAUSE (100 * MILLISECOND)
#define BUSY_READER_PAUSE MILLISECOND
#define STOP_PATIENCE (10 * SECOND)

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static struct {
    struct options options;
    struct capture capture;
    struct writer *writer;
    pthread_t thread;
    bool has_thread, has_classes;
    atomic_bool stopping, is_shut_down;
} recording;

static void finish(JNIEnv *jni) {
    recording.stopping = true;
    errand_accept(NULL);
    watcher_stop();
    capture_switch(NULL);
    while (!blocked_finish())
        writer_drain(recording.writer, jni);
    census_stop();
    events_enable(false);
    watcher_pass_on_retired();
    /* The first may have to finish with threads that were retired earlier. */
    writer_drain(recording.writer, jni);
    writer_drain(recording.writer, jni);
    writer_close(recording.writer);
    log_flush();
    tasks_close();
    tables_free(&recording.capture);
}

/* Threads that were found blocked before their methods had ids are walked again, for their lines.
 */
static void prepare_classes(JNIEnv *jni) {
    jvm_prepare_loaded_classes(jni);
    watcher_pause();
    blocked_replan();
    watcher_resume();
}

static void *run_writer(void *unused) {
    (void)unused;
    const struct options *options = &recording.options;
    int64_t period = outputs_flush_period(options);
    int64_t time = now(), cpu = 0, next_flush = time + period;
    int64_t end = options->duration ? time + options->duration : INT64_MAX;
    census_mark_agent_thread();
    JNIEnv *jni = jvm_attach("sampler-writer");
    int allowed = 0;
    background_allow_signal(timers_signal(), &allowed);
    if (jni)
        (*jvm.ti)->GenerateEvents(jvm.ti, JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
    if (jni && !recording.has_classes)
        prepare_classes(jni);
    while (!recording.stopping && (time = now()) < end && !writer_is_abandoned(recording.writer)) {
        background_allow_signal(timers_signal(), &allowed);
        log_flush();
        errand_serve(jni);
        writer_drain(recording.writer, jni);
        int64_t used = now_cpu(0) - cpu;
        health_add(HEALTH_agentTime, used);
        cpu += used;
        if (time >= next_flush) {
            writer_flush(recording.writer);
            census_review_names(jni);
            next_flush = later(next_flush + period, time);
        }
        int64_t pause = writer_serve_readers(recording.writer) ? BUSY_READER_PAUSE : DRAIN_PAUSE;
        bell_wait(&recording.capture.writer_bell, earlier(time + pause, earlier(next_flush, end)));
    }
    finish(jni);
    /* At exit, the JVM waits up to 300 ms for attached threads that are in native code. */
    if (jni)
        (*jvm.vm)->DetachCurrentThread(jvm.vm);
    return NULL;
}

static bool join_writer(struct error *err) {
    if (!recording.has_thread)
        return true;
    recording.stopping = true;
    bell_ring(&recording.capture.writer_bell);
    struct timespec deadline = now_deadline(STOP_PATIENCE);
    if (pthread_timedjoin_np(recording.thread, NULL, &deadline))
        return error_set(
            err, "the last samples are not written yet, as that takes too long; use a faster disk");
    recording.has_thread = false;
    return true;
}

static bool do_nothing(JNIEnv *jni, const void *unused, struct error *err) {
    (void)jni, (void)unused, (void)err;
    return true;
}

/* The errand lets the writer notice an owner that has only just gone. */
static bool is_under_way(struct error *err) {
    errand_send(do_nothing, NULL, err);
    return recording.has_thread && !recording.stopping;
}

static bool begin(JNIEnv *jni, const struct recording_plan *plan, struct error *err) {
    struct capture *capture = &recording.capture;
    const struct options *options = &recording.options;
    recording.options = *plan->options;
    recording.stopping = false;
    log_begin_recording(options->quiet);
    rule_load_library();
    events_enable(true);
    /* At start-up the writer does that, so that the application need not wait. */
    recording.has_classes = !plan->is_at_startup;
    if (recording.has_classes)
        jvm_prepare_loaded_classes(jni);
    size_t budget;
    if (!tables_allocate(options, capture, &budget, err) ||
        !timers_start(options, &capture->pace, err) ||
        !(recording.writer = writer_open(options, capture, budget, err))) {
        events_enable(false);
        tables_free(capture);
        return false;
    }
    tasks_open();
    capture_switch(capture);
    census_start(jni, options, capture);
    errand_accept(&capture->writer_bell);
    recording.has_thread =
        watcher_start(capture, err) &&
        (plan->owner < 0 ||
         writer_add_reader(recording.writer, READER_OWNER, plan->owner, 0, err)) &&
        background_start(&recording.thread, "sampler-writer", run_writer, NULL, err);
    if (!recording.has_thread)
        finish(jni);
    return recording.has_thread;
}

static bool make_way(struct error *err) {
    if (recording.is_shut_down)
        return error_set(err, "the JVM is exiting");
    if (is_under_way(err))
        return error_set(err,
                         "a recording is under way already; follow it with sampler top or sampler "
                         "stream, change it with sampler set, or end it with sampler stop");
    return join_writer(err);
}

bool recording_start(JNIEnv *jni, const struct recording_plan *plan, struct error *err) {
    pthread_mutex_lock(&turn);
    bool started = options_check(plan->options, err) && make_way(err) && begin(jni, plan, err);
    pthread_mutex_unlock(&turn);
    return started;
}

static bool send_errand(errand_work *work, const void *argument, struct error *err) {
    pthread_mutex_lock(&turn);
    bool done = errand_send(work, argument, err);
    pthread_mutex_unlock(&turn);
    return done;
}

/* With the watcher paused. Brings all time until now to the writer, blocked time too. */
static void catch_up(JNIEnv *jni) {
    for (uint32_t next = 0; !blocked_settle(&next);)
        writer_drain(recording.writer, jni);
    writer_drain(recording.writer, jni);
}

static bool change(JNIEnv *jni, const void *text, struct error *err) {
    struct options next = recording.options;
    if (!options_change(&next, text, err))
        return false;
    watcher_pause();
    catch_up(jni);
    threads_lock();
    bool changed = timers_change(&next, err);
    if (changed)
        recording.options = next;
    threads_unlock();
    if (changed)
        blocked_replan();
    watcher_resume();
    if (changed) {
        census_apply_filter(jni);
        writer_note_change(recording.writer);
    }
    return changed;
}

bool recording_change(const char *text, struct error *err) {
    return send_errand(change, text, err);
}

static bool stream(JNIEnv *jni, const void *socket, struct error *err) {
    writer_drain(recording.writer, jni);
    return writer_add_reader(recording.writer, READER_STREAM, *(const int *)socket, 0, err);
}

bool recording_stream(int socket, struct error *err) { return send_errand(stream, &socket, err); }

struct dump {
    int socket;
    int64_t last;
};

static bool dump(JNIEnv *jni, const void *argument, struct error *err) {
    const struct dump *wanted = argument;
    if (!options_is_on(recording.options.ring))
        return error_set(err,
                         "the recording has no ring to dump; start it with ring=on or ring=10m, or "
                         "follow it with sampler stream");
    watcher_pause();
    catch_up(jni);
    watcher_resume();
    return writer_add_reader(recording.writer, READER_DUMP, wanted->socket, wanted->last, err);
}

bool recording_dump(int socket, int64_t last, struct error *err) {
    return send_errand(dump, &(struct dump){socket, last}, err);
}

bool recording_stop(struct error *err) {
    pthread_mutex_lock(&turn);
    bool was_running = is_under_way(err);
    bool stopped = join_writer(err) && was_running;
    pthread_mutex_unlock(&turn);
    return stopped;
}

void recording_shut_down(void) {
    struct error err;
    struct timespec deadline = now_deadline(STOP_PATIENCE);
    recording.is_shut_down = true;
    if (pthread_mutex_timedlock(&turn, &deadline))
        return;
    if (!join_writer(&err))
        log_warning("%s", err.text);
    pthread_mutex_unlock(&turn);
}
