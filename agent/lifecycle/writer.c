#include "agent/lifecycle/writer.h"

#include "agent/base/clock.h"
#include "agent/base/fault_guard.h"
#include "agent/base/health.h"
#include "agent/base/log.h"
#include "agent/base/pages.h"
#include "agent/calls/methods.h"
#include "agent/lifecycle/jvm_call_thread.h"
#include "agent/lifecycle/status.h"
#include "agent/output/ring_file.h"
#include "agent/probes/probes.h"
#include "agent/record/call_events.h"
#include "agent/record/counter_events.h"
#include "agent/record/jvm_info.h"
#include "agent/record/samples.h"
#include "agent/sampling/thread_discovery.h"
#include "agent/unwind/java_frames.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { PENDING_SHARE = 16 };

struct writer {
    const struct options *options;
    struct capture *capture;
    const struct sampling *sampling;
    size_t budget, probes_memory;
    struct outputs outputs;
    struct jvm_info about;
    struct pools pools;
    struct samples samples;
    struct counter_events changes;
    struct slow_saver saver;
    struct buffer events, checkpoint;
    struct buffer opening; /* The events with which a chunk would begin at this flush. */
    struct flush flush;
    int64_t pending_cpu, pending_blocked;
    int64_t reported[HEALTH_FIELD_COUNT], process_cpu;
    struct status status;
    bool is_failing;

    struct thread *retired; /* To be released once the queue has passed retired_at. */
    uint64_t retired_at;
};

static size_t memory_in_use(const struct writer *writer) {
    return pools_memory(&writer->pools) + writer->samples.names.library_bytes +
           writer->events.capacity + writer->checkpoint.capacity +
           writer->samples.scratch.capacity + outputs_chunk_memory(&writer->outputs);
}

static void begin_flush(struct writer *writer) {
    struct flush *flush = &writer->flush;
    *flush = (struct flush){.events = &writer->events,
                            .pools = &writer->checkpoint,
                            .start_ticks = flush->end_ticks,
                            .end_ticks = flush->end_ticks};
    writer->pending_cpu = writer->pending_blocked = 0;
    writer->samples.flush++;
    buffer_clear(&writer->events);
    buffer_clear(&writer->opening);
    jvm_info_put_chunk(&writer->opening, flush->start_ticks, &writer->about, writer->options,
                       sampling_timer_kind(writer->sampling));
}

/* Right after begin_flush. */
static void begin_chunk(struct writer *writer) {
    outputs_end_chunk(&writer->outputs);
    pools_end_chunk(&writer->pools);
    buffer_free(&writer->events);
    buffer_free(&writer->checkpoint);
    frame_names_trim(&writer->samples.names,
                     writer->samples.names.library_bytes > writer->budget / 4);
    java_frames_forget();
    writer->samples.chunk++;
    writer->flush.new_chunk = true;
    buffer_append(&writer->events, writer->opening.data, writer->opening.size);
    counter_events_forget(&writer->changes);
    methods_repeat_skipped();
}

void writer_note_hot(struct writer *writer) {
    call_events_put_hot(&writer->pools, &writer->events, now() - writer->samples.origin);
}

void writer_note_live(struct writer *writer) {
    samples_encode_live(&writer->samples, &writer->events);
}

void writer_note_counters(struct writer *writer) {
    if (writer->options->counters)
        counter_events_put(&writer->changes, &writer->pools, &writer->events,
                           now() - writer->samples.origin);
}

/* What has happened since the last flush that was handed on. */
static void read_health(struct writer *writer, int64_t health[HEALTH_FIELD_COUNT]) {
    int64_t process_cpu = now_on(CLOCK_PROCESS_CPUTIME_ID);
    health_add(HEALTH_processTime, process_cpu - writer->process_cpu);
    writer->process_cpu = process_cpu;
    for (int i = 0; i < HEALTH_FIELD_COUNT; i++)
        health[i] = health_get(i) - writer->reported[i];
    health[HEALTH_sampledTime] = writer->pending_cpu;
    health[HEALTH_blockedTime] = writer->pending_blocked;
    health[HEALTH_memory] =
        health_get(HEALTH_memory) +
        (int64_t)(memory_in_use(writer) + outputs_other_memory(&writer->outputs) +
                  writer->probes_memory);
}

static void count_flush(struct writer *writer) {
    const int64_t *health = writer->flush.health;
    struct status *status = &writer->status;
    for (int i = 0; i < HEALTH_FIELD_COUNT; i++) {
        writer->reported[i] += health[i];
        status->health[i] += health[i];
    }
    status->health[HEALTH_memory] = health[HEALTH_memory];
    status->health[HEALTH_droppedWrite] = writer->outputs.unwritten;
    status->samples += writer->flush.samples;
}

static void publish_status(struct writer *writer) {
    const struct outputs *outputs = &writer->outputs;
    struct status *status = &writer->status;
    status->timer = sampling_timer_kind(writer->sampling);
    status->signal = sampling_signal(writer->sampling);
    status->readers = readers_count(&outputs->readers);
    status->missed_by_readers = outputs->readers.missed_samples;
    status->ring = ring_contents(&outputs->ring, &outputs->image);
    status->ring_bytes = (int64_t)(outputs->ring.bytes + chunk_image_memory(&outputs->image));
    snprintf(status->file, sizeof status->file, "%s", outputs_path(outputs));
    snprintf(status->stream, sizeof status->stream, "%s", outputs->folder.path);
    status_set(status);
}

/* Returns whether the next flush may add to this chunk. */
static bool hand_on(struct writer *writer) {
    struct flush *flush = &writer->flush;
    if (writer->changes.written.count == 0 || flush->is_last)
        writer_note_counters(writer);
    call_events_put_growth(&writer->pools, &writer->events, now() - writer->samples.origin);
    writer->probes_memory = probes_memory();
    flush->end_ticks = now() - writer->samples.origin;
    flush->start_nanos = now_on(CLOCK_REALTIME) - (flush->end_ticks - flush->start_ticks);
    read_health(writer, flush->health);
    flush_put_health(&writer->events, flush->end_ticks, flush->health);
    buffer_clear(&writer->checkpoint);
    flush->pool_count = pools_take(&writer->pools, &writer->checkpoint);
    if (writer->pools.failed || writer->events.failed || writer->opening.failed) {
        health_add(HEALTH_droppedMemory, flush->samples);
        error_set(&writer->outputs.failure, "out of memory");
        return false;
    }
    bool may_go_on = outputs_append(&writer->outputs, flush, &writer->opening);
    count_flush(writer);
    return may_go_on;
}

/* Half the budget, since the map takes three times its size while it doubles. */
static bool is_full(const struct writer *writer) {
    size_t lent = writer->probes_memory < writer->budget / 4 * 3 ? writer->probes_memory
                                                                 : writer->budget / 4 * 3;
    return memory_in_use(writer) > (writer->budget - lent) / 2;
}

static void flush_pending(struct writer *writer, bool ends_chunk) {
    ends_chunk |= !hand_on(writer);
    const char *failure = writer->outputs.failure.text;
    if (failure[0] && !writer->is_failing)
        log_warning("%s; samples are dropped until writing works again", failure);
    if (!failure[0] && writer->is_failing)
        log_notice("writing works again");
    writer->is_failing = failure[0] != '\0';
    begin_flush(writer);
    if (ends_chunk || is_full(writer))
        begin_chunk(writer);
    publish_status(writer);
}

void writer_flush(struct writer *writer) { flush_pending(writer, false); }

int64_t writer_flush_period(const struct writer *writer) {
    return outputs_flush_period(&writer->outputs);
}

void writer_note_change(struct writer *writer) {
    flush_pending(writer, true);
    status_set_options(writer->options);
}

bool writer_add_reader(struct writer *writer, enum reader_kind kind, int socket, int64_t last,
                       struct error *err) {
    if (kind == READER_DUMP || !outputs_can_go_live(&writer->outputs))
        flush_pending(writer, true);
    else if (kind == READER_STREAM) /* What is pending is from before its time. */
        flush_pending(writer, false);
    struct buffer greeting = {0};
    status_put(&greeting);
    buffer_append(&greeting, "", 1);
    bool added = greeting.failed
                     ? error_set(err, "out of memory")
                     : readers_add(&writer->outputs.readers, kind, socket, &greeting, last, err);
    buffer_free(&greeting);
    counter_events_forget(&writer->changes); /* The reader needs those that never change too. */
    methods_repeat_skipped();
    publish_status(writer);
    return added;
}

bool writer_save(struct writer *writer, const char *path, struct error *err) {
    char name[PATH_MAX];
    flush_pending(writer, true);
    if (snprintf(name, sizeof name, "%s", path) >= PATH_MAX)
        return error_set(err, "%.200s...: is too long; use a shorter path", path);
    return save_ring(&writer->outputs.ring, name, true, 0, err);
}

int64_t writer_slow_due(const struct writer *writer) {
    const struct extent held = writer->status.ring;
    bool has_dropped = held.amount < writer->status.samples;
    return save_slow_due(&writer->saver, has_dropped ? held.nanos : writer->options->ring.nanos);
}

void writer_save_slow(struct writer *writer) {
    flush_pending(writer, true);
    save_slow(&writer->saver, &writer->outputs.ring, writer->options->slow_file);
}

bool writer_serve_readers(struct writer *writer) { return readers_serve(&writer->outputs.readers); }

bool writer_is_abandoned(struct writer *writer) {
    return readers_owner_left(&writer->outputs.readers);
}

static void release_retired_threads(struct writer *writer) {
    while (writer->retired)
        writer->retired = thread_discovery_release(writer->retired);
    jvm_call_thread_ask(JVM_CALL_FREE, 0);
}

/* If the JVM does not answer, the names that were last read do. No thread is renamed meanwhile. */
static void refresh_names(const struct writer *writer, uint64_t end) {
    const struct queue *queue = &writer->capture->queue;
    bool is_due = false;
    const struct sample *sample;
    for (uint64_t at = queue->tail; at < end && (sample = queue_next(queue, &at)) != NULL;)
        is_due |= samples_want_name(&writer->samples, sample);
    if (is_due)
        jvm_call_thread_ask(JVM_CALL_NAMES, JVM_CALL_TIMEOUT);
    fault_guard_install(); /* For naming the frames, and so after the wait. */
}

void writer_drain(struct writer *writer) {
    struct queue *queue = &writer->capture->queue;
    if (!writer->retired) {
        threads_lock();
        writer->retired = threads_take(LIST_SETTLED);
        threads_unlock();
        writer->retired_at = queue->head;
    }
    /* Only as far as the queue reaches now, or a flood would put off the flush for ever. */
    uint64_t end = queue->head;
    refresh_names(writer, end);
    for (const struct sample *sample; queue->tail < end && (sample = queue_front(queue)) != NULL;) {
        int64_t weight = samples_encode(&writer->samples, sample, &writer->events);
        writer->flush.samples += weight > 0;
        if (sample->kind == SAMPLE_SPAN && options_is_on(writer->options->ring) &&
            writer->options->slow_file[0])
            save_note_slow(&writer->saver, sample->time, sample->time + sample->span);
        *(sample->state == STATE_RUNNING ? &writer->pending_cpu : &writer->pending_blocked) +=
            weight;
        queue_pop(queue);
        if (writer->events.size + pools_pending(&writer->pools) > writer->budget / PENDING_SHARE ||
            is_full(writer)) {
            writer_flush(writer);
            refresh_names(writer, end);
        }
    }
    if (writer->retired && queue->tail >= writer->retired_at)
        release_retired_threads(writer);
}

static void release(struct writer *writer) {
    frame_names_trim(&writer->samples.names, true);
    pools_end_chunk(&writer->pools);
    buffer_free(&writer->events);
    buffer_free(&writer->checkpoint);
    buffer_free(&writer->opening);
    counter_events_forget(&writer->changes);
    save_free(&writer->saver);
    buffer_free(&writer->samples.scratch);
    pages_unmap(writer->samples.tids_used, SAMPLES_TID_BYTES);
    free(writer);
}

static bool write_first_chunk(struct writer *writer, struct error *err) {
    begin_flush(writer);
    begin_chunk(writer);
    bool may_go_on = hand_on(writer);
    *err = writer->outputs.failure;
    begin_flush(writer);
    if (!may_go_on)
        begin_chunk(writer);
    return !err->text[0];
}

struct writer *writer_open(const struct options *options, struct capture *capture,
                           const struct sampling *sampling, size_t budget, struct error *err) {
    struct writer *writer = calloc(1, sizeof *writer);
    uint8_t *tids_used = writer ? pages_map(SAMPLES_TID_BYTES) : NULL;
    if (!tids_used) {
        free(writer);
        error_set(err, "out of memory");
        return NULL;
    }
    writer->options = options;
    writer->capture = capture;
    writer->sampling = sampling;
    writer->budget = budget;
    writer->samples = (struct samples){
        .options = options, .names.pools = &writer->pools, .origin = now(), .tids_used = tids_used};
    writer->process_cpu = now_on(CLOCK_PROCESS_CPUTIME_ID);
    for (int i = 0; i < HEALTH_FIELD_COUNT; i++)
        writer->reported[i] = health_get(i);
    jvm_info_read_jvm(&writer->about);
    if (!outputs_open(&writer->outputs, options, &writer->budget, err) ||
        !write_first_chunk(writer, err)) {
        outputs_close(&writer->outputs);
        release(writer);
        return NULL;
    }
    writer->status.is_recording = true;
    writer->status.began = writer->samples.origin;
    status_set_options(options);
    publish_status(writer);
    if (writer->status.file[0])
        log_notice("recording to %s", writer->status.file);
    return writer;
}

static const char *cause_of_no_samples(const struct options *options) {
    if (!options->java && !options->native && !options->wait)
        return ", as every interval is off";
    return options->thread[0] ? "; check the thread option against the threads' names" : "";
}

void writer_close(struct writer *writer) {
    struct status *status = &writer->status;
    if (writer->saver.end)
        writer_save_slow(writer);
    writer->flush.is_last = true;
    flush_pending(writer, false);
    /* Before the readers are let go, who may ask at once. */
    status->is_recording = false;
    status->ended = now();
    status_set(status);
    bool has_file = writer->outputs.series.file != NULL;
    outputs_close(&writer->outputs);
    int64_t samples = writer->outputs.series.samples;
    if (has_file)
        log_notice("wrote %" PRId64 " samples to %s%s", samples, status->file,
                   samples ? "" : cause_of_no_samples(writer->options));
    release(writer);
}
