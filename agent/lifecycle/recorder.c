#include "agent/lifecycle/recorder.h"

#include "agent/base/agent_thread.h"
#include "agent/base/clock.h"
#include "agent/base/log.h"
#include "agent/base/proc_task.h"
#include "agent/calls/calls.h"
#include "agent/lifecycle/jvm_call_thread.h"
#include "agent/lifecycle/periodic_tasks.h"
#include "agent/lifecycle/tables.h"
#include "agent/lifecycle/writer.h"
#include "agent/lifecycle/writer_request.h"
#include "agent/probes/probes.h"
#include "agent/probes/slow_scopes.h"
#include "agent/sampling/sampling.h"
#include "agent/unwind/unwind_rule.h"
#include <semaphore.h>

#define DRAIN_PAUSE (100 * MILLISECOND)
#define BUSY_READER_PAUSE MILLISECOND
#define START_TIMEOUT (2 * SECOND)

/* A round of all threads is followed by a pause this many times as long as it took, where the
 * envoy is taken to need NAME_NANOS for a thread. */
enum { ROUND_REST = 10, NAME_NANOS = 2000 };

static struct {
    struct capture capture;
    struct options options;
    struct sampling *sampling;
    struct writer *writer;
    pthread_t thread;
    bool has_thread, has_classes;
    struct periodic_tasks chores;
    atomic_bool stopping, is_exiting;
} recording;

static void drain(void *writer) { writer_drain(writer); }

static void finish(void) {
    recording.stopping = true;
    writer_request_accept(NULL);
    slow_scopes_set_threshold(0);
    periodic_tasks_do_all(&recording.chores);
    calls_warn_of_unmatched();
    sampling_stop(recording.sampling, drain, recording.writer);
    writer_close(recording.writer);
    log_flush();
}

/* Also after a set_up that failed. */
static void release(void) {
    sampling_destroy(recording.sampling);
    recording.sampling = NULL;
    tables_free(&recording.capture);
    if (!recording.is_exiting)
        probes_want(NULL);
    jvm_call_thread_end(!recording.is_exiting && probes_are_pending() ? JVM_CALL_PROBES : 0);
}

static void catch_up(bool is_complete) {
    sampling_flush(recording.sampling, is_complete, drain, recording.writer);
}

/* Threads that were found blocked before their methods had ids are walked again, for their lines.
 */
static void learn_what_exists(void) {
    jvm_call_thread_ask(recording.has_classes ? JVM_CALL_STUBS | JVM_CALL_CLIENTS
                                              : JVM_CALL_STUBS | JVM_CALL_CLASSES,
                        START_TIMEOUT);
    if (!recording.has_classes)
        sampling_invalidate_stacks(recording.sampling);
}

/* What goes round all threads before a flush. Returns when that may next be done. */
static int64_t make_round(void) {
    int64_t cpu = now_cpu(0);
    catch_up(false);
    int64_t cost = now_cpu(0) - cpu;
    if (recording.options.thread[0]) {
        jvm_call_thread_ask(JVM_CALL_FILTER, 0);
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
        agent_thread_allow_signal(sampling_signal(recording.sampling), &allowed);
        log_flush();
        jvm_call_thread_is_stalled(); /* So that the status can tell at once. */
        writer_request_serve();
        writer_drain(writer);
        int64_t next_chore = periodic_tasks_do_due(&recording.chores);
        if (time >= writer_slow_due(writer)) {
            catch_up(true);
            writer_save_slow(writer);
        }
        int64_t period = writer_flush_period(writer);
        if (time >= last_flush + period) {
            if (time >= next_round)
                next_round = make_round();
            agent_thread_count_time(&cpu);
            writer_flush(writer);
            last_flush = time < last_flush + 2 * period ? last_flush + period : time;
        }
        int64_t pause = writer_serve_readers(writer) ? BUSY_READER_PAUSE : DRAIN_PAUSE;
        wakeup_wait(&recording.capture.writer_wakeup,
                    min_i64(min_i64(time + pause, next_chore), min_i64(last_flush + period, end)));
    }
    agent_thread_count_time(&cpu);
    finish();
}

/* The envoy has Java's threads announce themselves, and lists those that exist. */
static void enter_threads(void) {
    sampling_accept_threads(recording.sampling);
    jvm_call_thread_ask(JVM_CALL_THREADS, 0);
    if (!jvm_call_thread_await((struct wait_limit){STALL_THRESHOLD, -1})) {
        sampling_add_unannounced(recording.sampling);
        log_warning("the JVM did not respond when sampling began, as when a thread keeps it from a "
                    "safepoint, so what needs it was queued: Java's names of threads%s",
                    probes_are_any_on(&recording.options) ? ", and calls, alloc and lock" : "");
    }
}

static bool set_up(const struct recording_plan *plan, struct error *err) {
    struct capture *capture = &recording.capture;
    struct options *options = &recording.options;
    /* At start-up the classes come later, so that the application need not wait. */
    recording.has_classes = !plan->is_at_startup;
    if (!jvm_call_thread_begin(recording.has_classes ? JVM_CALL_CLASSES : 0, err))
        return false;
    probes_begin(options);
    log_begin_recording(options->quiet);
    unwind_rule_load_library();
    if (options->timer == TIMER_PERF && recorder_may_do_without(plan) &&
        !sampling_can_use_perf(options, err)) {
        log_warning("timer=perf: %s (the recording goes on with timer=posix)", err->text);
        options->timer = TIMER_POSIX;
    }
    size_t budget;
    if (!tables_allocate(options, capture, &recording.sampling, &budget, err) ||
        !(recording.writer = writer_open(options, capture, recording.sampling, budget, err)))
        return false;
    proc_task_check();
    capture_switch(capture);
    recording.chores = (struct periodic_tasks){recording.writer, options, .live = 0};
    periodic_tasks_plan(&recording.chores, NULL);
    enter_threads();
    writer_request_accept(&capture->writer_wakeup);
    if (!sampling_start(recording.sampling, err) ||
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
    if (!agent_thread_start(&recording.thread, TABLE_PRIVATE, "sampler-writer", record, &start,
                            err))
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
    wakeup_signal(&recording.capture.writer_wakeup);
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
    writer_request_send(do_nothing, NULL, err);
    return recording.has_thread && !recording.stopping;
}

const struct options *recorder_options(void) { return &recording.options; }

static bool change(const void *next, struct error *err) {
    struct options before = recording.options;
    periodic_tasks_do_all(&recording.chores);
    bool changed = sampling_change(recording.sampling, next, drain, recording.writer, err);
    if (changed) {
        recording.options = *(const struct options *)next;
        probes_want(&recording.options);
        periodic_tasks_plan(&recording.chores, &before);
        jvm_call_thread_ask(JVM_CALL_FILTER, JVM_CALL_TIMEOUT);
        writer_note_change(recording.writer);
    }
    return changed;
}

bool recorder_change(const struct options *next, struct error *err) {
    return writer_request_send(change, next, err);
}

static bool stream(const void *socket, struct error *err) {
    writer_drain(recording.writer);
    return writer_add_reader(recording.writer, READER_STREAM, *(const int *)socket, 0, err);
}

bool recorder_stream(int socket, struct error *err) {
    return writer_request_send(stream, &socket, err);
}

struct dump {
    int socket;
    int64_t last;
};

static bool prepare_ring(struct error *err) {
    if (!options_is_on(recording.options.ring))
        return error_set(err,
                         "the recording has no ring to dump; start it with ring=on or ring=10m, or "
                         "follow it with sampler stream");
    periodic_tasks_do_all(&recording.chores);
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
    return writer_request_send(dump, &(struct dump){socket, last}, err);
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
    return writer_request_send(save, &(struct save){path, has_ring}, err);
}
