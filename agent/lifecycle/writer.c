#include "agent/lifecycle/writer.h"

#include "agent/base/clock.h"
#include "agent/base/health.h"
#include "agent/base/log.h"
#include "agent/unwind/java_frames.h"
#include "common/hash.h"
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

/* A flush is made early once its data takes 1/PENDING_SHARE of the budget. */
enum { PENDING_SHARE = 16 };

size_t writer_bytes_per_thread(void) {
    return encoder_bytes_per_thread() + source_set_bytes_per_thread();
}

/* What ending the chunk would free. */
static size_t chunk_memory(const struct writer *writer) {
    return encoder_chunk_memory(&writer->encoder) + writer->checkpoint.capacity +
           outputs_chunk_memory(&writer->outputs);
}

/* Whether the chunk must end to free memory. The limit is half of what the sources leave of the
 * budget, since the pools' map briefly takes three times its size when it doubles. The chunk may
 * always have a quarter of the limit: the symbols that it needs would only be read again. */
static bool is_full(const struct writer *writer) {
    size_t max_for_sources = writer->budget / 4 * 3;
    size_t for_sources =
        writer->sources_memory < max_for_sources ? writer->sources_memory : max_for_sources;
    size_t symbols = writer->counts_symbols ? writer->shared->symbols.bytes : 0;
    size_t limit = (writer->budget - for_sources) / 2, chunk = chunk_memory(writer);
    return chunk + symbols > limit && chunk > limit / 4;
}

static void begin_flush(struct writer *writer) {
    struct flush *flush = &writer->flush;
    struct encoder *encoder = &writer->encoder;
    *flush = (struct flush){.events = &encoder->events,
                            .pools = &writer->checkpoint,
                            .recording_id = flush->recording_id,
                            .start_ticks = flush->end_ticks,
                            .end_ticks = flush->end_ticks};
    encoder->samples = encoder->health[HEALTH_sampledTime] = encoder->health[HEALTH_blockedTime] =
        0;
    encoder->flush++;
    buffer_clear(&encoder->events);
    buffer_clear(&writer->opening);
    jvm_info_put_chunk(&writer->opening, flush->start_ticks, &writer->shared->jvm, writer->options,
                       sampling_timer_kind(writer->shared->sampling));
}

/* Right after begin_flush. */
static void begin_chunk(struct writer *writer) {
    struct symbol_cache *symbols = &writer->shared->symbols;
    outputs_end_chunk(&writer->outputs);
    encoder_begin_chunk(&writer->encoder);
    buffer_free(&writer->checkpoint);
    if (writer->counts_symbols)
        symbol_cache_trim(symbols, symbols->bytes > writer->budget / 4);
    java_frames_forget();
    writer->flush.new_chunk = true;
    buffer_append(&writer->encoder.events, writer->opening.data, writer->opening.size);
    source_set_repeat(&writer->sources);
}

/* The agent counts lost and throttled samples before it knows whose they are. A consumer that has
 * kept only some of the queued samples, of any source, is given the same share of those counts. */
static void scale_drop_counts(const struct writer *writer, int64_t health[HEALTH_FIELD_COUNT]) {
    static const enum health_field fields[] = {HEALTH_droppedQueueFull, HEALTH_droppedBusy,
                                               HEALTH_thinned};
    double share = writer->offered ? (double)writer->accepted / (double)writer->offered : 1;
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        health[fields[i]] = (int64_t)ceil((double)health[fields[i]] * share);
}

/* Polls that were late for a consumer with a shorter interval may be frequent enough for this one.
 */
static void drop_others_delays(const struct writer *writer, int64_t health[HEALTH_FIELD_COUNT]) {
    const struct options *own = writer->options, *combined = &writer->shared->environment.combined;
    int64_t interval = shorter_interval(own->native, own->wait),
            span = writer->flush.end_ticks - writer->flush.start_ticks;
    if (!interval || (interval > shorter_interval(combined->native, combined->wait) &&
                      health[HEALTH_looks] >= span / interval))
        health[HEALTH_looksLate] = 0;
}

static size_t update_memory(struct writer *writer) {
    struct writer_shared *shared = writer->shared;
    shared->memory -= writer->memory;
    writer->memory = chunk_memory(writer) + outputs_other_memory(&writer->outputs) +
                     threads_limit() * writer_bytes_per_thread();
    shared->memory += writer->memory;
    writer->sources_memory = source_set_memory(&writer->sources);
    return shared->memory + shared->symbols.bytes + source_set_memory(NULL);
}

/* Sets flush.health to the growth since the last flush that was delivered, and `totals` to the
 * agent's counters. The fields that describe samples are this consumer's own; the rest, such as the
 * agent's cost, are the whole process's. */
static void read_health(struct writer *writer, int64_t totals[HEALTH_FIELD_COUNT]) {
    int64_t *health = writer->flush.health;
    for (int i = 0; i < HEALTH_FIELD_COUNT; i++) {
        totals[i] = health_get(i);
        health[i] = writer->encoder.health[i] +
                    (i > HEALTH_nativeGaps ? totals[i] - writer->reported[i] : 0);
    }
    if (writer->shared->environment.consumers > 1) {
        scale_drop_counts(writer, health);
        drop_others_delays(writer, health);
    }
    health[HEALTH_memory] = totals[HEALTH_memory] + (int64_t)update_memory(writer);
}

/* Adds the process's CPU time to the agent-wide counter, which PerfData shows. Each writer calls
 * this before it reads that counter. */
static void count_process_time(struct writer_shared *shared) {
    int64_t cpu = clocks_read(CLOCK_PROCESS_CPUTIME_ID);
    health_add(HEALTH_processTime, shared->process_cpu ? cpu - shared->process_cpu : 0);
    shared->process_cpu = cpu;
}

static void count_flush(struct writer *writer, const int64_t totals[HEALTH_FIELD_COUNT]) {
    const int64_t *health = writer->flush.health;
    struct status *status = &writer->status;
    for (int i = 0; i < HEALTH_FIELD_COUNT; i++) {
        writer->reported[i] = totals[i];
        writer->encoder.health[i] = 0;
        status->health[i] += health[i];
    }
    status->health[HEALTH_memory] = health[HEALTH_memory];
    status->health[HEALTH_droppedWrite] = writer->outputs.unwritten;
    status->samples += writer->flush.samples;
    writer->offered = writer->accepted = 0;
}

static void update_status(struct writer *writer) {
    const struct outputs *outputs = &writer->outputs;
    struct status *status = &writer->status;
    status->timer = sampling_timer_kind(writer->shared->sampling);
    status->signal = sampling_signal(writer->shared->sampling);
    status->readers = readers_count(&outputs->readers);
    status->missed_by_readers = outputs->readers.missed_samples;
    status->ring = ring_contents(&outputs->ring, &outputs->image);
    status->ring_bytes = (int64_t)(outputs->ring.bytes + chunk_image_memory(&outputs->image));
    snprintf(status->file, sizeof status->file, "%s", outputs_path(outputs));
    snprintf(status->stream, sizeof status->stream, "%s", outputs->folder.path);
    writer->shared->has_flushed = true;
}

/* Completes the flush and gives it to the outputs. Returns whether the next one may add to this
 * chunk. */
static bool deliver_flush(struct writer *writer) {
    struct flush *flush = &writer->flush;
    struct encoder *encoder = &writer->encoder;
    int64_t totals[HEALTH_FIELD_COUNT];
    source_set_flush(&writer->sources, flush->is_last);
    flush->samples = encoder->samples;
    flush->end_ticks = encoder_ticks(encoder, now());
    flush->start_nanos = now_epoch_offset() + encoder->origin + flush->start_ticks;
    count_process_time(writer->shared);
    read_health(writer, totals);
    flush_put_health(&encoder->events, flush->end_ticks, flush->health);
    buffer_clear(&writer->checkpoint);
    flush->pool_count = pools_take(&encoder->pools, &writer->checkpoint);
    if (encoder->pools.failed || encoder->events.failed || writer->opening.failed) {
        encoder->health[HEALTH_droppedMemory] += flush->samples;
        error_set(&writer->outputs.failure, "out of memory");
        return false;
    }
    bool may_go_on = outputs_append(&writer->outputs, flush, &writer->opening);
    count_flush(writer, totals);
    return may_go_on;
}

void writer_flush(struct writer *writer, bool ends_chunk) {
    ends_chunk |= !deliver_flush(writer);
    const char *failure = writer->outputs.failure.text;
    if (failure[0] && !writer->is_failing)
        log_warning("%s; samples are dropped until writing works again", failure);
    if (!failure[0] && writer->is_failing)
        log_notice("writing works again");
    writer->is_failing = failure[0] != '\0';
    begin_flush(writer);
    if (ends_chunk || is_full(writer))
        begin_chunk(writer);
    update_status(writer);
}

bool writer_add(struct writer *writer, const struct sample *sample) {
    struct encoder *encoder = &writer->encoder;
    writer->offered++;
    if (!source_set_encode(&writer->sources, sample))
        return false;
    writer->accepted++;
    encoder->health[HEALTH_events] += sample->source != SOURCE_time;
    if (sample->source == SOURCE_slow && options_is_on(writer->options->ring) &&
        writer->options->slow_file[0])
        ring_file_note_slow(&writer->saver, sample->time, sample->time + sample->span);
    bool must_flush =
        encoder->events.size + pools_pending(&encoder->pools) > writer->budget / PENDING_SHARE ||
        is_full(writer);
    if (!must_flush)
        return false;
    writer_flush(writer, false);
    /* The next flush can come within the same drain, and would find the readers' backlogs full. */
    readers_serve(&writer->outputs.readers);
    return true;
}

void writer_forget_thread(struct writer *writer, uint32_t thread) {
    source_set_forget_thread(&writer->sources, thread);
    encoder_forget_thread(&writer->encoder, thread);
}

void writer_note_change(struct writer *writer, const struct options *before) {
    writer_flush(writer, true);
    source_set_configure(&writer->sources, before);
}

/* A tool is its subscription's only output, and has not seen the flush that opened it. Its first
 * chunk must start when the subscription did, as waits that were under way then do. */
static void begin_again(struct writer *writer) {
    writer->flush.end_ticks = 0;
    begin_flush(writer);
    begin_chunk(writer);
}

bool writer_add_reader(struct writer *writer, enum reader_kind kind, int socket, int64_t last,
                       struct error *err) {
    if (kind == READER_CONSUMER)
        begin_again(writer);
    else if (kind == READER_DUMP || !outputs_can_go_live(&writer->outputs))
        writer_flush(writer, true);
    struct buffer greeting = {0};
    status_put_consumer(&greeting, &writer->status, writer->options);
    buffer_append(&greeting, "", 1);
    bool added = greeting.failed
                     ? error_set(err, "out of memory")
                     : readers_add(&writer->outputs.readers, kind, socket, &greeting, last, err);
    buffer_free(&greeting);
    source_set_repeat(&writer->sources);
    update_status(writer);
    return added;
}

bool writer_save(struct writer *writer, const char *path, struct error *err) {
    char name[PATH_MAX];
    writer_flush(writer, true);
    if (snprintf(name, sizeof name, "%s", path) >= PATH_MAX)
        return error_set(err, "%.200s...: is too long; use a shorter path", path);
    return ring_file_save(&writer->outputs.ring, name, true, 0, err);
}

int64_t writer_slow_due(const struct writer *writer) {
    const struct extent held = writer->status.ring;
    bool has_dropped = held.amount < writer->status.samples;
    return ring_file_slow_due(&writer->saver,
                              has_dropped ? held.nanos : writer->options->ring.nanos);
}

void writer_save_slow(struct writer *writer) {
    writer_flush(writer, true);
    ring_file_save_slow(&writer->saver, &writer->outputs.ring, writer->options->slow_file);
}

void writer_set_budget(struct writer *writer, size_t budget, bool is_primary) {
    writer->budget = outputs_take_budget(&writer->outputs, budget, !is_primary);
    writer->counts_symbols = is_primary;
}

static void release(struct writer *writer) {
    outputs_close(&writer->outputs);
    source_set_close(&writer->sources);
    encoder_close(&writer->encoder);
    buffer_free(&writer->checkpoint);
    buffer_free(&writer->opening);
    ring_file_free_saver(&writer->saver);
    writer->shared->memory -= writer->memory;
}

static bool write_first_chunk(struct writer *writer, struct error *err) {
    begin_flush(writer);
    begin_chunk(writer);
    bool may_go_on = deliver_flush(writer);
    *err = writer->outputs.failure;
    begin_flush(writer);
    if (!may_go_on)
        begin_chunk(writer);
    return !err->text[0];
}

bool writer_open(struct writer *writer, const struct options *options, struct writer_shared *shared,
                 size_t budget, struct error *err) {
    writer->options = options;
    writer->shared = shared;
    writer->flush.recording_id =
        hash_word((uint64_t)getpid(), (uint64_t)clocks_read(CLOCK_REALTIME));
    count_process_time(shared);
    for (int i = 0; i < HEALTH_FIELD_COUNT; i++)
        writer->reported[i] = health_get(i);
    bool is_open = (encoder_open(&writer->encoder, options, &shared->symbols) &&
                    source_set_open(&writer->sources, &writer->encoder, &shared->environment)) ||
                   error_set(err, "out of memory");
    if (is_open && (is_open = outputs_open(&writer->outputs, options, err))) {
        writer_set_budget(writer, budget, false);
        source_set_configure(&writer->sources, NULL);
        is_open = write_first_chunk(writer, err);
    }
    if (!is_open) {
        release(writer);
        return false;
    }
    writer->status.is_recording = true;
    writer->status.began = writer->encoder.origin;
    update_status(writer);
    if (writer->status.file[0])
        log_notice("recording to %s", writer->status.file);
    return true;
}

void writer_finish(struct writer *writer) {
    if (writer->saver.end)
        writer_save_slow(writer);
    writer->flush.is_last = true;
    writer_flush(writer, false);
    writer->status.is_recording = false;
    writer->status.ended = now();
}

static const char *cause_of_no_samples(const struct options *options) {
    if (!options->java && !options->native && !options->wait)
        return ", as every interval is off";
    return options->thread[0] ? "; check the thread option against the threads' names" : "";
}

void writer_close(struct writer *writer) {
    bool has_file = writer->outputs.rotation.file != NULL;
    int64_t samples = writer->outputs.rotation.samples;
    release(writer);
    if (has_file)
        log_notice("wrote %" PRId64 " samples to %s%s", samples, writer->status.file,
                   samples ? "" : cause_of_no_samples(writer->options));
}
