#include "agent/recording.h"

#include "agent/api/clients.h"
#include "agent/background.h"
#include "agent/calls/calls.h"
#include "agent/capture/rule.h"
#include "agent/chores.h"
#include "agent/clock/blocked.h"
#include "agent/clock/census.h"
#include "agent/clock/now.h"
#include "agent/clock/tasks.h"
#include "agent/clock/timers.h"
#include "agent/clock/watcher.h"
#include "agent/envoy.h"
#include "agent/errand.h"
#include "agent/events.h"
#include "agent/hotspot/jvm.h"
#include "agent/log.h"
#include "agent/probes/probes.h"
#include "agent/record/writer.h"
#include "agent/tables.h"

#define DRAIN_PAUSE (100 * MILLISECOND)
#define BUSY_READER_PAUSE MILLISECOND
#define START_PATIENCE (2 * SECOND)
#define EXIT_PATIENCE (10 * SECOND)
/* Restoring the code of thousands of classes takes some seconds. */
#define STOP_PATIENCE (25 * SECOND)

/* A round of all threads is followed by a pause this many times as long as it took, where the
 * envoy is taken to need NAME_NANOS for a thread. */
enum { ROUND_REST = 10, NAME_NANOS = 2000 };

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static struct {
    struct capture capture;
    struct options options;
    struct writer *writer;
    pthread_t thread;
    bool has_thread, has_classes;
    struct chores chores;
    atomic_bool stopping, is_shut_down;
} recording;

/* The envoy goes last, since the JVM may keep it waiting. */
static void finish(void) {
    recording.stopping = true;
    errand_accept(NULL);
    clients_set_slow(0);
    chores_do_all(&recording.chores);
    calls_warn_of_unmatched();
    watcher_stop();
    capture_switch(NULL);
    while (!blocked_finish())
        writer_drain(recording.writer);
    census_stop();
    watcher_pass_on_retired();
    /* The first may have to finish with threads that were retired earlier. */
    writer_drain(recording.writer);
    writer_drain(recording.writer);
    writer_close(recording.writer);
    log_flush();
    if (!recording.is_shut_down)
        envoy_ask(ENVOY_RESTORE, 0);
    envoy_stop();
}

static void free_tables(void) {
    tasks_close();
    tables_free(&recording.capture);
}

/* With the watcher paused. Brings the blocked time until now into the queue. */
static void settle(bool to_the_last) {
    for (uint32_t next = 0; !blocked_settle(&next, to_the_last);)
        writer_drain(recording.writer);
}

static void catch_up(bool to_the_last) {
    watcher_pause();
    settle(to_the_last);
    watcher_resume();
    writer_drain(recording.writer);
}

/* Threads that were found blocked before their methods had ids are walked again, for their lines.
 */
static void learn_what_exists(void) {
    envoy_ask(recording.has_classes ? ENVOY_STUBS | ENVOY_CLIENTS : ENVOY_STUBS | ENVOY_CLASSES,
              START_PATIENCE);
    if (recording.has_classes)
        return;
    watcher_pause();
    watcher_replan();
    watcher_resume();
}

/* What goes round all threads before a flush. Returns when that may next be done. */
static int64_t make_round(void) {
    int64_t cpu = now_cpu(0);
    catch_up(false);
    int64_t cost = now_cpu(0) - cpu;
    if (recording.options.thread[0]) {
        envoy_ask(ENVOY_FILTER, 0);
        cost += (int64_t)threads_limit() * NAME_NANOS;
    }
    return now() + cost * ROUND_REST;
}

static void *run_writer(void *unused) {
    (void)unused;
    struct writer *writer = recording.writer;
    int64_t time = now(), cpu = 0, last_flush = time, next_round = time;
    int64_t end = recording.options.duration ? time + recording.options.duration : INT64_MAX;
    int allowed = 0;
    learn_what_exists();
    while (!recording.stopping && (time = now()) < end && !writer_is_abandoned(writer)) {
        background_allow_signal(timers_signal(), &allowed);
        log_flush();
        errand_serve();
        writer_drain(writer);
        int64_t next_chore = chores_do_due(&recording.chores);
        if (time >= writer_slow_due(writer)) {
            catch_up(true);
            writer_save_slow(writer);
        }
        int64_t period = writer_flush_period(writer);
        if (time >= last_flush + period) {
            if (time >= next_round)
                next_round = make_round();
            background_count_time(&cpu);
            writer_flush(writer);
            last_flush = time < last_flush + 2 * period ? last_flush + period : time;
        }
        int64_t pause = writer_serve_readers(writer) ? BUSY_READER_PAUSE : DRAIN_PAUSE;
        bell_wait(&recording.capture.writer_bell,
                  earlier(earlier(time + pause, next_chore), earlier(last_flush + period, end)));
    }
    background_count_time(&cpu);
    finish();
    free_tables();
    return NULL;
}

static bool join_writer(int64_t patience, struct error *err) {
    if (!recording.has_thread)
        return true;
    recording.stopping = true;
    bell_ring(&recording.capture.writer_bell);
    struct timespec deadline = now_deadline(patience);
    if (pthread_timedjoin_np(recording.thread, NULL, &deadline))
        return error_set(
            err, "the recording is still ending, as its disk or the JVM itself does not respond; "
                 "try again later");
    recording.has_thread = false;
    return true;
}

static bool do_nothing(const void *unused, struct error *err) {
    (void)unused, (void)err;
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
    if (!probes_prepare(jni, options, err))
        return false;
    probes_begin(options);
    log_begin_recording(options->quiet);
    rule_load_library();
    events_enable(true);
    /* At start-up the envoy does that, so that the application need not wait. */
    recording.has_classes = !plan->is_at_startup;
    if (recording.has_classes)
        jvm_prepare_loaded_classes(jni);
    size_t budget;
    if (!tables_allocate(options, capture, &budget, err) ||
        !timers_start(options, &capture->pace, err) ||
        !(recording.writer = writer_open(options, capture, budget, err))) {
        events_enable(false);
        probes_end(jni);
        tables_free(capture);
        return false;
    }
    tasks_open();
    capture_switch(capture);
    recording.chores = (struct chores){recording.writer, options, .live = 0};
    chores_plan(&recording.chores, NULL);
    census_start(jni, options, capture);
    errand_accept(&capture->writer_bell);
    recording.has_thread =
        watcher_start(capture, err) && envoy_start(err) &&
        (plan->owner < 0 ||
         writer_add_reader(recording.writer, READER_OWNER, plan->owner, 0, err)) &&
        background_start(&recording.thread, "sampler-writer", run_writer, NULL, err);
    if (recording.has_thread) {
        probes_apply(jni, options);
        if (!plan->is_at_startup)
            calls_warn_of_unmatched();
        return true;
    }
    finish();
    events_enable(false); /* There may have been no envoy. */
    probes_end(jni);
    census_free_released(jni);
    free_tables();
    return false;
}

static bool make_way(struct error *err) {
    if (recording.is_shut_down)
        return error_set(err, "the JVM is exiting");
    if (is_under_way(err))
        return error_set(err,
                         "a recording is under way already; follow it with sampler top or sampler "
                         "stream, change it with sampler set, or end it with sampler stop");
    return join_writer(STOP_PATIENCE, err);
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

static bool change(const void *next, struct error *err) {
    struct options before = recording.options;
    chores_do_all(&recording.chores);
    watcher_pause();
    settle(true);
    writer_drain(recording.writer);
    threads_lock();
    bool changed = timers_change(next, err);
    if (changed)
        recording.options = *(const struct options *)next;
    threads_unlock();
    if (changed)
        watcher_replan();
    watcher_resume();
    if (changed) {
        chores_plan(&recording.chores, &before);
        envoy_ask(ENVOY_FILTER, ENVOY_PATIENCE);
        writer_note_change(recording.writer);
    }
    return changed;
}

static bool change_with_probes(JNIEnv *jni, void *next, struct error *err) {
    bool changed = probes_prepare(jni, next, err) && errand_send(change, next, err);
    probes_apply(jni, &recording.options);
    if (changed)
        calls_warn_of_unmatched();
    return changed;
}

/* Only a change of the probes waits for the JVM. */
bool recording_change(const char *text, struct error *err) {
    pthread_mutex_lock(&turn);
    struct options next = recording.options;
    bool changed =
        is_under_way(err) && options_change(&next, text, err) &&
        (probes_differ(&next, &recording.options) ? jvm_run(change_with_probes, &next, err)
                                                  : errand_send(change, &next, err));
    pthread_mutex_unlock(&turn);
    return changed;
}

static bool stream(const void *socket, struct error *err) {
    writer_drain(recording.writer);
    return writer_add_reader(recording.writer, READER_STREAM, *(const int *)socket, 0, err);
}

bool recording_stream(int socket, struct error *err) { return send_errand(stream, &socket, err); }

struct dump {
    int socket;
    int64_t last;
};

static bool prepare_ring(struct error *err) {
    if (!options_is_on(recording.options.ring))
        return error_set(err,
                         "the recording has no ring to dump; start it with ring=on or ring=10m, or "
                         "follow it with sampler stream");
    chores_do_all(&recording.chores);
    catch_up(true);
    return true;
}

static bool dump(const void *argument, struct error *err) {
    const struct dump *wanted = argument;
    if (!prepare_ring(err) ||
        !writer_add_reader(recording.writer, READER_DUMP, wanted->socket, wanted->last, err))
        return false;
    /* At once, since the next flush may drop the chunk that the dump begins with. */
    writer_serve_readers(recording.writer);
    return true;
}

bool recording_dump(int socket, int64_t last, struct error *err) {
    return send_errand(dump, &(struct dump){socket, last}, err);
}

struct save {
    const char *path;
    bool *has_ring;
};

static bool save(const void *argument, struct error *err) {
    const struct save *wanted = argument;
    return (*wanted->has_ring = prepare_ring(err)) &&
           writer_save(recording.writer, wanted->path, err);
}

bool recording_save(const char *path, bool *has_ring, struct error *err) {
    return send_errand(save, &(struct save){path, has_ring}, err);
}

bool recording_stop(struct error *err) {
    pthread_mutex_lock(&turn);
    bool was_running = is_under_way(err);
    bool stopped = join_writer(STOP_PATIENCE, err) && was_running;
    pthread_mutex_unlock(&turn);
    return stopped;
}

void recording_shut_down(void) {
    struct error err;
    struct timespec deadline = now_deadline(EXIT_PATIENCE);
    recording.is_shut_down = true;
    if (pthread_mutex_timedlock(&turn, &deadline))
        return;
    if (!join_writer(EXIT_PATIENCE, &err))
        log_warning("%s", err.text);
    pthread_mutex_unlock(&turn);
}
