#include "agent/output/outputs.h"

#include "agent/base/clock.h"
#include "agent/base/log.h"
#include "agent/output/file_claim.h"

enum {
    RING_SHARE = 2,
    READERS_SHARE = 8,
    /* Readers hold a chunk's pools in memory, so a chunk ends at this size even if the agent's
     * pools still fit their budget. */
    MAX_CHUNK_BYTES = 16 * 1024 * 1024
};

static bool has_ring(const struct outputs *outputs) { return outputs->ring.budget > 0; }

static bool open_file(struct outputs *outputs, struct error *err) {
    const struct options *options = outputs->options;
    char path[PATH_MAX];
    if (!file_claim_expand("file", options->file, 0, path, err))
        return false;
    if (!file_claim_is_fifo(path))
        return rotation_open(&outputs->rotation, options, err);
    if (options_is_on(options->rotate)) {
        error_set(err, "file=%.500s: a FIFO cannot be rotated; leave rotate out", path);
        return error_name_option(err, "rotate");
    }
    return readers_add_fifo(&outputs->readers, path, err);
}

bool outputs_open(struct outputs *outputs, const struct options *options, struct error *err) {
    outputs->options = options;
    outputs->ring.limit = options->ring;
    outputs->readers.ring = &outputs->ring;
    return (!options->stream[0] || stream_folder_open(&outputs->folder, options->stream,
                                                      outputs_flush_period(outputs), err)) &&
           (!options->file[0] || open_file(outputs, err));
}

size_t outputs_take_budget(struct outputs *outputs, size_t budget, bool favors_readers) {
    outputs->ring.budget = options_is_on(outputs->ring.limit) ? budget / RING_SHARE : 0;
    outputs->readers.budget =
        budget / (favors_readers && !has_ring(outputs) ? RING_SHARE : READERS_SHARE);
    return budget - outputs->ring.budget - outputs->readers.budget;
}

/* The JDK looks into a stream folder once a second, which adds to the delay. */
int64_t outputs_flush_period(const struct outputs *outputs) {
    const struct options *options = outputs->options;
    int64_t period = shorter_interval(options->stream[0] ? options->flush / 2 : options->flush,
                                      options->rotate.nanos);
    unsigned sockets = readers_count(&outputs->readers) - (outputs->readers.fifo[0] != '\0');
    return sockets ? min_i64(period, SECOND) : period;
}

/* Whether any output needs each flush as a self-contained chunk. */
static bool is_live(const struct outputs *outputs) {
    return outputs->folder.path[0] || readers_count(&outputs->readers);
}

/* Makes a self-contained chunk of the flush, and gives it to the readers and the stream folder. */
static bool append_live(struct outputs *outputs, const struct flush *flush,
                        const struct buffer *opening, struct error *err) {
    struct buffer events = {0}, pools = {0};
    struct flush alone = *flush;
    if (!flush->new_chunk)
        buffer_append(&events, opening->data, opening->size);
    buffer_append(&events, flush->events->data, flush->events->size);
    events.failed |= outputs->image_lacks_pools;
    alone.events = &events;
    alone.pools = &pools;
    alone.pool_count = events.failed ? 0 : chunk_image_select(&outputs->image, &events, &pools);
    events.failed |= pools.failed;
    /* The JDK skips a chunk that begins before the previous one ends, and can skip one that begins
     * even a nanosecond after. So each chunk begins exactly where the previous one ended, unless
     * the wall clock has jumped ahead. */
    if (flush->start_nanos - outputs->live_nanos < 10 * MILLISECOND)
        alone.start_nanos = outputs->live_nanos;
    outputs->live_nanos = alone.start_nanos + flush->end_ticks - flush->start_ticks;
    readers_append(&outputs->readers, &alone);
    bool written = !outputs->folder.path[0] || stream_folder_append(&outputs->folder, &alone, err);
    buffer_free(&events);
    buffer_free(&pools);
    return written;
}

static bool append_to_ring(struct outputs *outputs, const struct flush *flush) {
    struct flush_mark mark = flush_add_missed(flush, &outputs->missed_by_ring);
    bool is_added = !flush->events->failed && chunk_image_add(&outputs->image, flush, true);
    flush_rewind(flush, mark);
    if (is_added)
        outputs->missed_by_ring = (struct missed){0};
    else
        flush_count_missed(&outputs->missed_by_ring, flush, HEALTH_droppedMemory);
    ring_evict(&outputs->ring, &outputs->image);
    return is_added;
}

bool outputs_append(struct outputs *outputs, const struct flush *flush,
                    const struct buffer *opening) {
    bool is_needed = has_ring(outputs) || is_live(outputs);
    if (has_ring(outputs)) {
        outputs->image_lacks_pools |= !append_to_ring(outputs, flush);
    } else if (is_needed ? !chunk_image_add(&outputs->image, flush, false)
                         : flush->pool_count > 0) {
        chunk_image_free(&outputs->image);
        outputs->image_lacks_pools = true;
    }

    struct error *err = &outputs->failure;
    struct rotation *rotation = &outputs->rotation;
    bool in_folder = !is_live(outputs) || append_live(outputs, flush, opening, err);
    bool in_file = !rotation->file || rotation_append(rotation, flush, err);
    if (in_folder && in_file)
        err->text[0] = '\0';
    else
        outputs->unwritten += flush->samples;

    if (rotation->file && (rotation_rotate(rotation, flush) || !in_file ||
                           file_chunk_size(rotation->file) > MAX_CHUNK_BYTES))
        return false;
    return !(is_needed && outputs->image_lacks_pools) &&
           !(has_ring(outputs) && ring_wants_chunk(&outputs->ring, &outputs->image));
}

void outputs_end_chunk(struct outputs *outputs) {
    int64_t lost = ring_add(&outputs->ring, &outputs->image);
    outputs->missed_by_ring.any |= lost > 0;
    outputs->missed_by_ring.health[HEALTH_droppedMemory] += lost;
    outputs->image_lacks_pools = false;
}

size_t outputs_chunk_memory(const struct outputs *outputs) {
    return has_ring(outputs) ? 0 : chunk_image_memory(&outputs->image);
}

size_t outputs_other_memory(const struct outputs *outputs) {
    return outputs->ring.bytes + (has_ring(outputs) ? chunk_image_memory(&outputs->image) : 0) +
           readers_memory(&outputs->readers);
}

bool outputs_can_go_live(const struct outputs *outputs) { return !outputs->image_lacks_pools; }

const char *outputs_path(const struct outputs *outputs) {
    if (outputs->rotation.file)
        return file_path(outputs->rotation.file);
    return outputs->readers.fifo;
}

void outputs_close(struct outputs *outputs) {
    rotation_close(&outputs->rotation);
    stream_folder_close(&outputs->folder);
    readers_close(&outputs->readers);
    ring_free(&outputs->ring);
    chunk_image_free(&outputs->image);
}
