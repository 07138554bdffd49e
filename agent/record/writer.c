#include "agent/record/writer.h"

#include "agent/capture/naming.h"
#include "agent/clock/now.h"
#include "agent/health.h"
#include "agent/log.h"
#include "agent/pages.h"
#include "agent/record/about.h"
#include "agent/output/file.h"
#include "agent/record/samples.h"
#include <stdlib.h>
#include <string.h>

/* Readers hold a chunk's pools in memory, so a chunk ends even if ours still fit. */
enum { MAX_CHUNK_BYTES = 16 * 1024 * 1024, PENDING_SHARE = 16 };

struct writer {
    const struct options *options;
    struct capture *capture;
    size_t budget;
    struct file *file;
    struct about about;
    struct pools pools;
    struct samples samples;
    struct buffer events, checkpoint;
    struct flush flush;
    int64_t pending_count, pending_cpu, pending_blocked, written_count;
    int64_t reported[HEALTH_FIELD_COUNT], process_cpu;
    bool is_failing;

    struct thread *retired; /* To be freed once the queue has passed retired_at. */
    uint64_t retired_at;
};

static size_t memory_in_use(const struct writer *writer) {
    return pools_memory(&writer->pools) + writer->samples.names.library_bytes +
           writer->events.capacity + writer->checkpoint.capacity + writer->samples.scratch.capacity;
}

static void begin_chunk(struct writer *writer) {
    pools_end_chunk(&writer->pools);
    buffer_free(&writer->events);
    buffer_free(&writer->checkpoint);
    names_trim(&writer->samples.names, writer->samples.names.library_bytes > writer->budget / 4);
    naming_forget();
    writer->samples.chunk++;
    writer->flush.new_chunk = true;
    writer->flush.start_ticks = writer->flush.end_ticks;
    writer->flush.start_nanos =
        now_on(CLOCK_REALTIME) - (now() - writer->samples.origin - writer->flush.start_ticks);
    about_put_chunk(&writer->events, writer->flush.start_ticks, &writer->about, writer->options);
}

static void read_health(struct writer *writer, int64_t totals[HEALTH_FIELD_COUNT]) {
    int64_t process_cpu = now_on(CLOCK_PROCESS_CPUTIME_ID);
    health_add(HEALTH_processTime, process_cpu - writer->process_cpu);
    writer->process_cpu = process_cpu;
    for (int i = 0; i < HEALTH_FIELD_COUNT; i++)
        totals[i] = health_get(i);
    totals[HEALTH_sampledTime] += writer->pending_cpu;
    totals[HEALTH_blockedTime] += writer->pending_blocked;
    totals[HEALTH_memory] += (int64_t)memory_in_use(writer);
}

static bool write_pending(struct writer *writer, struct error *err) {
    int64_t totals[HEALTH_FIELD_COUNT];
    read_health(writer, totals);
    writer->flush.end_ticks = now() - writer->samples.origin;
    about_put_health(&writer->events, writer->flush.end_ticks, totals, writer->reported);
    buffer_clear(&writer->checkpoint);
    writer->flush.pool_count = pools_take(&writer->pools, &writer->checkpoint);

    bool has_memory = !writer->pools.failed && !writer->events.failed;
    bool written = has_memory ? !writer->file || file_append(writer->file, &writer->flush, err)
                              : error_set(err, "out of memory");
    if (written) {
        memcpy(writer->reported, totals, sizeof totals);
        health_add(HEALTH_sampledTime, writer->pending_cpu);
        health_add(HEALTH_blockedTime, writer->pending_blocked);
        writer->written_count += writer->pending_count;
    } else {
        health_add(has_memory ? HEALTH_droppedWrite : HEALTH_droppedMemory, writer->pending_count);
    }
    writer->pending_count = writer->pending_cpu = writer->pending_blocked = 0;
    writer->flush.new_chunk = false;
    writer->samples.flush++;
    buffer_clear(&writer->events);
    return written;
}

/* Half the budget, since the map takes three times its size while it doubles. */
static bool is_full(const struct writer *writer) {
    return memory_in_use(writer) > writer->budget / 2;
}

void writer_flush(struct writer *writer) {
    struct error err;
    bool written = write_pending(writer, &err);
    if (!written && !writer->is_failing)
        log_warning("%s; samples are dropped until writing works again", err.text);
    if (written && writer->is_failing)
        log_notice("recording to %s again", writer_path(writer));
    writer->is_failing = !written;
    if (!written || is_full(writer) ||
        (writer->file && file_chunk_size(writer->file) > MAX_CHUNK_BYTES))
        begin_chunk(writer);
}

static void free_retired_threads(struct writer *writer, JNIEnv *jni) {
    while (writer->retired) {
        if (jni && writer->retired->object)
            (*jni)->DeleteGlobalRef(jni, writer->retired->object);
        threads_lock();
        writer->retired = threads_move(writer->retired, LIST_SPARE);
        threads_unlock();
    }
}

void writer_drain(struct writer *writer, JNIEnv *jni) {
    struct queue *queue = &writer->capture->queue;
    writer->samples.jni = jni;
    if (!writer->retired) {
        threads_lock();
        writer->retired = threads_take(LIST_SETTLED);
        threads_unlock();
        writer->retired_at = queue->head;
    }
    /* Only as far as the queue reaches now, or a flood would put off the flush for ever. */
    uint64_t end = queue->head;
    for (const struct sample *sample; queue->tail < end && (sample = queue_front(queue)) != NULL;) {
        int64_t weight = samples_encode(&writer->samples, sample, &writer->events);
        writer->pending_count += weight > 0;
        *(sample->state == STATE_RUNNING ? &writer->pending_cpu : &writer->pending_blocked) +=
            weight;
        queue_pop(queue);
        if (writer->events.size + pools_pending(&writer->pools) > writer->budget / PENDING_SHARE ||
            is_full(writer))
            writer_flush(writer);
    }
    if (queue->tail >= writer->retired_at)
        free_retired_threads(writer, jni);
}

struct writer *writer_open(const struct options *options, struct capture *capture, size_t budget,
                           struct error *err) {
    struct writer *writer = calloc(1, sizeof *writer);
    uint8_t *tids_used = writer ? pages_map(SAMPLES_TID_BYTES) : NULL;
    if (!tids_used) {
        free(writer);
        error_set(err, "out of memory");
        return NULL;
    }
    writer->options = options;
    writer->capture = capture;
    writer->budget = budget;
    writer->samples = (struct samples){.options = options,
                                       .names.pools = &writer->pools,
                                       .origin = now(),
                                       .flush = 1,
                                       .tids_used = tids_used};
    writer->flush = (struct flush){.events = &writer->events, .pools = &writer->checkpoint};
    writer->process_cpu = now_on(CLOCK_PROCESS_CPUTIME_ID);
    read_health(writer, writer->reported);
    about_read_jvm(&writer->about);
    begin_chunk(writer);
    if ((options->file[0] && !(writer->file = file_open(options->file, err))) ||
        !write_pending(writer, err)) {
        writer_close(writer);
        return NULL;
    }
    return writer;
}

const char *writer_path(const struct writer *writer) {
    return writer->file ? file_path(writer->file) : NULL;
}

int64_t writer_close(struct writer *writer) {
    if (!writer)
        return 0;
    int64_t count = writer->written_count;
    file_close(writer->file);
    names_trim(&writer->samples.names, true);
    pools_end_chunk(&writer->pools);
    buffer_free(&writer->events);
    buffer_free(&writer->checkpoint);
    buffer_free(&writer->samples.scratch);
    pages_unmap(writer->samples.tids_used, SAMPLES_TID_BYTES);
    free(writer);
    return count;
}
