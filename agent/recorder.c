#include "agent/recorder.h"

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
#include "agent/log.h"
#include "agent/probes/probes.h"
#include "agent/record/writer.h"
#include "agent/tables.h"
#include <semaphore.h>

#define DRAIN_PAUSE (100 * MILLISECOND)
#define BUSY_READER_PAUSE MILLISECOND
#define START_PATIENCE (2 * SECOND)

/* A round of all threads is followed by a pause this many times as long as it took, where the
 * envoy is taken to need NAME_NANOS for a thread. */
enum { ROUND_REST = 10, NAME_NANOS = 2000 };

static struct {
    struct capture capture;
    struct options options;
    struct writer *writer;
    pthread_t thread;
    bool has_thread, has_classes;
    struct chores chores;
    atomic_bool stopping, is_exiting;
} recording;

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
}

/* Also after a set_up that failed. */
static void release(void) {
    census_close();
    tables_free(&recording.capture);
    if (!recording.is_exiting)
        probes_want(NULL);
    envoy_end(!recording.is_exiting && probes_are_pending() ? ENVOY_PROBES : 0);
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

static void run(void) {
    struct writer *writer = recording.writer;
    int64_t time = now(), cpu = 0, last_flush = time, next_round = time;
    int64_t end = recording.options.duration ? time + recording.options.duration : INT64_MAX;
    int allowed = 0;
    learn_what_exists();
    while (!recording.stopping && (time = now()) < end && !writer_is_abandoned(writer)) {
        background_allow_signal(timers_signal(), &allowed);
        log_flush();
        envoy_is_stalled(); /* So that the status can tell at once. */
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
}

/* The envoy has Java's threads announce themselves, and lists those that exist. */
static void enter_threads(void) {
    census_start(&recording.options, &recording.capture);
    envoy_ask(ENVOY_THREADS, 0);
    if (!envoy_await((struct patience){PATIENCE_STALL, -1})) {
        census_enter_unannounced();
        log_warning("the JVM did not respond when sampling began, as when a thread keeps it from a "
                    "safepoint, so what needs it was queued: Java's names of threads%s",
                    probes_are_any_on(&recording.options) ? ", and calls, alloc and lock" : "");
    }
    census_enter_other_threads();
}

static bool set_up(const struct recording_plan *plan, struct error *err) {
    struct capture *capture = &recording.capture;
    struct options *options = &recording.options;
    /* At start-up the classes come later, so that the application need not wait. */
    recording.has_classes = !plan->is_at_startup;
    if (!envoy_begin(recording.has_classes ? ENVOY_CLASSES : 0, err))
        return false;
    probes_begin(options);
    log_begin_recording(options->quiet);
    rule_load_library();
    if (options->timer == TIMER_PERF && recorder_may_do_without(plan) &&
        !timers_can_use_perf(options, err)) {
        log_warning("timer=perf: %s (the recording goes on with timer=posix)", err->text);
        options->timer = TIMER_POSIX;
    }
    size_t budget;
    if (!tables_allocate(options, capture, &budget, err) ||
        !timers_start(options, &capture->pace, err) ||
        !(recording.writer = writer_open(options, capture, budget, err)))
        return false;
    tasks_check();
    capture_switch(capture);
    recording.chores = (struct chores){recording.writer, options, .live = 0};
    chores_plan(&recording.chores, NULL);
    enter_threads();
    errand_accept(&capture->writer_bell);
    if (!watcher_start(capture, err) ||
        (plan->owner >= 0 &&
         !writer_add_reader(recording.writer, READER_OWNER, plan->owner, 0, err))) {
        finish();
        return false;
    }
    probes_want(options);
    return true;
}

struct start {
    const struct recording_plan *plan;
    struct error *err;
    bool has_succeeded;
    sem_t is_over;
};

static void *record(void *argument) {
    struct start *start = argument;
    bool is_set_up = start->has_succeeded = set_up(start->plan, start->err);
    sem_post(&start->is_over);
    if (is_set_up)
        run();
    release();
    return NULL;
}

bool recorder_start(const struct recording_plan *plan, struct error *err) {
    struct start start = {plan, err, .has_succeeded = false};
    sem_init(&start.is_over, 0, 0);
    recording.options = *plan->options;
    recording.stopping = false;
    if (!background_start(&recording.thread, TABLE_PRIVATE, "sampler-writer", record, &start, err))
        return false;
    while (sem_wait(&start.is_over) != 0) {
    }
    if (!start.has_succeeded)
        pthread_join(recording.thread, NULL);
    return recording.has_thread = start.has_succeeded;
}

bool recorder_stop(bool is_exiting, int64_t patience, struct error *err) {
    if (!recording.has_thread)
        return true;
    recording.is_exiting = is_exiting;
    recording.stopping = true;
    bell_ring(&recording.capture.writer_bell);
    struct timespec deadline = now_as_timespec(now() + patience);
    if (pthread_clockjoin_np(recording.thread, NULL, CLOCK_MONOTONIC, &deadline))
        return error_set(
            err, "the recording is still ending, as its disk does not respond; try again later");
    recording.has_thread = false;
    return true;
}

static bool do_nothing(const void *unused, struct error *err) {
    (void)unused, (void)err;
    return true;
}

/* The errand lets the writer notice an owner that has only just gone. */
bool recorder_is_running(struct error *err) {
    errand_send(do_nothing, NULL, err);
    return recording.has_thread && !recording.stopping;
}

const struct options *recorder_options(void) { return &recording.options; }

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
        probes_want(&recording.options);
        chores_plan(&recording.chores, &before);
        envoy_ask(ENVOY_FILTER, ENVOY_PATIENCE);
        writer_note_change(recording.writer);
    }
    return changed;
}

bool recorder_change(const struct options *next, struct error *err) {
    return errand_send(change, next, err);
}

static bool stream(const void *socket, struct error *err) {
    writer_drain(recording.writer);
    return writer_add_reader(recording.writer, READER_STREAM, *(const int *)socket, 0, err);
}

bool recorder_stream(int socket, struct error *err) { return errand_send(stream, &socket, err); }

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

bool recorder_dump(int socket, int64_t last, struct error *err) {
    return errand_send(dump, &(struct dump){socket, last}, err);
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

bool recorder_save(const char *path, bool *has_ring, struct error *err) {
    return errand_send(save, &(struct save){path, has_ring}, err);
}
