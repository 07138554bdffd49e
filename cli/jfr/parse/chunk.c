#include "cli/jfr/parse/chunk.h"

#include "cli/base/saturating.h"
#include "common/hash.h"
#include "common/units.h"
#include <stdlib.h>
#include <string.h>

/* Random bytes sometimes parse as one event, but hardly ever as this many in a row. */
enum { EVENTS_TO_TRUST = 3 };

/* A chunk can look damaged because it is being written. It is scanned up to this many times, while
 * its header keeps changing. */
enum { LIVE_ATTEMPTS = 4 };

static const char CUT_SHORT[] = "the recording is cut short";
static const char UNFINISHED[] = "the chunk was never finished";

struct scan {
    struct chunk *chunk;
    struct input *in;
    uint8_t header[CHUNK_HEADER_SIZE];
    uint64_t declared_end;
    /* The offset of the last checkpoint but one, or 0. Real padding hides at most the newest flush,
     * so it never covers this offset. */
    uint64_t padding_floor;
    bool has_padding;       /* Padding events are allowed. Only the agent writes them. */
    struct map checkpoints; /* From the offset of each that was read whole, to its end. */
    bool out_of_memory;
};

struct event {
    uint64_t start, end, type;
    bool is_padding;
};

void damage_note(struct damage *damage, uint64_t offset, const char *cause) {
    if (!damage->places++ || offset < damage->offset) {
        damage->offset = offset;
        damage->cause = cause;
    }
}

/* The file offset that a header field points at; far past the file's end if it is absurd. */
static uint64_t header_offset(const struct scan *scan, size_t offset) {
    uint64_t number = jfr_header_number(scan->header, offset);
    return number < INT64_MAX ? scan->chunk->start + number : INT64_MAX;
}

static bool copy_at(struct input *in, uint64_t offset, void *out, size_t count) {
    input_seek(in, offset, UINT64_MAX);
    return input_copy(in, out, count);
}

/* Whether a chunk's header is at `offset`. Where the previous header says that its chunk ends, one
 * wrong byte is tolerated. */
static bool starts_chunk(struct scan *scan, uint64_t offset) {
    uint8_t bytes[HEADER_VERSION + 3];
    if (!copy_at(scan->in, offset, bytes, sizeof bytes))
        return false;
    const uint8_t *version = bytes + HEADER_VERSION;
    int flaws = version[0] || version[1] < 1 || version[1] > 2 || version[2];
    for (size_t i = 0; i < sizeof JFR_MAGIC; i++)
        flaws += bytes[i] != (uint8_t)JFR_MAGIC[i];
    return flaws <= (offset == scan->declared_end);
}

/* Reads an event's size and type. Leaves the cursor at its first field, and the limit at its end,
 * which may lie beyond the file's. */
static bool open_event(struct input *in, uint64_t offset, struct event *event) {
    input_seek(in, offset, UINT64_MAX);
    uint64_t size = input_varint(in);
    *event = (struct event){.start = offset, .type = input_varint(in)};
    event->end = size < INT64_MAX ? offset + size : INT64_MAX;
    if (in->fault)
        return false;
    if (event->end < input_tell(in))
        return input_fail(in, size ? "an event is too small" : "an event has size zero");
    input_seek(in, input_tell(in), event->end);
    return true;
}

static const char *load_metadata(struct scan *scan, uint64_t offset) {
    struct event event;
    if (!open_event(scan->in, offset, &event) || event.type != JFR_METADATA)
        return "the metadata is missing";
    uint64_t fields = input_tell(scan->in);
    if (metadata_read(&scan->chunk->metadata, scan->in)) {
        scan->chunk->has_metadata = true;
        scan->chunk->metadata_fields = (struct span){fields, input_tell(scan->in)};
    }
    return scan->in->fault && event.end > scan->in->size ? CUT_SHORT : scan->in->fault;
}

static void find_metadata(struct scan *scan) {
    struct input *in = scan->in;
    uint64_t declared = header_offset(scan, HEADER_METADATA);
    const char *fault = declared < in->size ? load_metadata(scan, declared) : CUT_SHORT;
    if (!fault)
        return;
    /* async-profiler fills in the header's offsets only when it finishes the chunk. */
    bool unfinished = declared == scan->chunk->start;
    if (!unfinished)
        damage_note(&scan->chunk->damage, declared < in->size ? declared : in->size, fault);
    /* Search for the metadata. The JDK writes it again whenever it grows, so the last readable copy
     * is the best. */
    struct event event = {.end = scan->chunk->start + CHUNK_HEADER_SIZE};
    while (!input_exhausted(in) && !starts_chunk(scan, event.end) &&
           open_event(in, event.end, &event))
        if (event.type == JFR_METADATA)
            load_metadata(scan, event.start);
    if (unfinished)
        damage_note(&scan->chunk->damage, event.start, UNFINISHED);
}

/* An event is intact if its fields fill its size exactly. Otherwise in->fault says why not. */
static bool check_event(struct scan *scan, uint64_t offset, struct event *event) {
    struct input *in = scan->in;
    if (!open_event(in, offset, event))
        return false;
    const struct type *type = metadata_type(&scan->chunk->metadata, event->type);
    event->is_padding = event->type == JFR_PADDING && scan->has_padding;
    if (event->is_padding)
        return offset > scan->padding_floor || event->end <= scan->padding_floor ||
               input_fail(in, "a padding event covers earlier flushes");
    if (event->end > in->size)
        return input_fail(in, "an event is larger than the rest of the file");
    if (event->type == JFR_METADATA) {
        /* Only the metadata event that the header names is parsed. Others get this cheaper
         * check. */
        if (scan->chunk->has_metadata && scan->chunk->metadata_fields.start == input_tell(in) &&
            scan->chunk->metadata_fields.end == event->end)
            return true;
        bool early = offset < header_offset(scan, HEADER_METADATA);
        input_varint(in);
        bool instant = input_varint(in) == 0 && !in->fault;
        return instant && !(early && event->end > header_offset(scan, HEADER_METADATA))
                   ? true
                   : input_fail(in, "a metadata event is malformed");
    }
    if (event->type == JFR_CHECKPOINT) {
        if (map_get(&scan->checkpoints, offset))
            return true;
        pools_parse(&scan->chunk->pools);
    } else if (type && type->is_event) {
        value_skip(in, type);
    } else {
        input_fail(in, "an event's type is not in the metadata");
    }
    return !in->fault &&
           (input_tell(in) == event->end || input_fail(in, "an event's size does not fit it"));
}

/* Keeps the entries of a checkpoint that check_event has just approved. */
static void keep_checkpoint(struct scan *scan, const struct event *event) {
    if (!map_get(&scan->checkpoints, event->start))
        scan->out_of_memory |= !pools_keep(&scan->chunk->pools, true) ||
                               !map_put(&scan->checkpoints, event->start, event->end);
}

/* If the damaged event is a checkpoint, keeps its readable entries. Its size is ignored, as that
 * may be the damage. Returns the offset where its pools end, or 0. */
static uint64_t salvage_checkpoint(struct scan *scan, uint64_t offset) {
    struct input *in = scan->in;
    input_seek(in, offset, UINT64_MAX);
    input_varint(in);
    if (input_varint(in) != JFR_CHECKPOINT)
        return 0;
    bool whole = pools_parse(&scan->chunk->pools);
    scan->out_of_memory |= !pools_keep(&scan->chunk->pools, false);
    return whole ? input_tell(in) : 0;
}

/* Returns the offset of the checkpoint before the one at `offset`, or 0. */
static uint64_t previous_checkpoint(struct input *in, uint64_t offset) {
    input_seek(in, offset, UINT64_MAX);
    input_varint(in); /* The size is not needed, and may be what is damaged. */
    if (input_varint(in) != JFR_CHECKPOINT)
        return 0;
    input_varint(in); /* Start time */
    input_varint(in); /* and duration. */
    uint64_t distance = -input_varint(in);
    return distance > 0 && distance < offset ? offset - distance : 0;
}

/* Follows the chain of checkpoints back from the header. That also reaches those that damage or
 * padding hid from the forward walk. */
static void follow_chain(struct scan *scan) {
    uint64_t first = scan->chunk->start + CHUNK_HEADER_SIZE;
    for (uint64_t offset = header_offset(scan, HEADER_LAST_CHECKPOINT);
         offset >= first && offset < scan->chunk->next && !input_exhausted(scan->in);
         offset = previous_checkpoint(scan->in, offset)) {
        struct event event;
        if (check_event(scan, offset, &event) && event.type == JFR_CHECKPOINT)
            keep_checkpoint(scan, &event);
        else
            salvage_checkpoint(scan, offset);
    }
}

static bool events_resume_at(struct scan *scan, uint64_t offset) {
    for (int intact = 0; intact < EVENTS_TO_TRUST;) {
        struct event event;
        if (intact && (offset == scan->declared_end || starts_chunk(scan, offset)))
            return true;
        if (!check_event(scan, offset, &event) || input_exhausted(scan->in))
            return false;
        /* Almost any bytes parse as padding or metadata, so those events are no evidence. */
        bool proves = !event.is_padding && event.type != JFR_METADATA;
        if (!proves && !intact)
            return false;
        intact += proves;
        offset = event.end;
    }
    return true;
}

/* Returns where intact events or a chunk start again after a damaged event, or the file's size. */
static uint64_t recover(struct scan *scan, const struct event *damaged) {
    if (damaged->type == JFR_CHECKPOINT) {
        uint64_t ends[] = {salvage_checkpoint(scan, damaged->start), damaged->end};
        for (size_t i = 0; i < sizeof ends / sizeof *ends; i++)
            if (ends[i] > damaged->start && events_resume_at(scan, ends[i]))
                return ends[i];
    }
    bool has_types = !metadata_is_blank(&scan->chunk->metadata);
    for (uint64_t offset = damaged->start + 1; offset < scan->in->size; offset++) {
        if (input_exhausted(scan->in))
            break;
        if (starts_chunk(scan, offset) || (has_types && events_resume_at(scan, offset)))
            return offset;
    }
    return scan->in->size;
}

static uint64_t skip_zeros(struct input *in, uint64_t offset) {
    input_seek(in, offset, UINT64_MAX);
    while (input_byte(in) == 0 && !in->fault)
        offset++;
    return offset;
}

void spans_add(struct buffer *spans, struct span span) {
    struct span *last = spans->size ? (struct span *)(spans->data + spans->size) - 1 : NULL;
    if (last && last->end == span.start)
        last->end = span.end;
    else
        buffer_append(spans, &span, sizeof span);
}

static void keep_event(struct chunk *chunk, const struct event *event) {
    const struct type *type = metadata_type(&chunk->metadata, event->type);
    spans_add(&chunk->spans, (struct span){event->start, event->end});
    if (type && event->type > JFR_CHECKPOINT) {
        struct span *all = &chunk->by_type[type - chunk->metadata.types];
        *all = (struct span){all->end ? all->start : event->start, event->end};
    }
}

/* Returns the offset after a padding event. In a file that is being written, padding may extend
 * past its chunk, over the space where the next flush is being prepared. */
static uint64_t pass_padding(struct scan *scan, const struct event *padding) {
    bool overshoots = padding->start < scan->declared_end && padding->end > scan->declared_end;
    if (overshoots && starts_chunk(scan, scan->declared_end))
        return scan->declared_end;
    return padding->end < scan->in->size ? padding->end : scan->in->size;
}

/* Walks the chunk's events. Continues past the declared end, since a writer that died may not have
 * updated the header. */
static void walk(struct scan *scan) {
    struct chunk *chunk = scan->chunk;
    struct input *in = scan->in;
    uint64_t offset = chunk->start + CHUNK_HEADER_SIZE, end = scan->declared_end;
    bool overran = false, is_padded = false;
    while (!input_exhausted(in)) {
        if (offset >= end)
            offset = offset == end && starts_chunk(scan, end) ? end : skip_zeros(in, offset);
        if (offset >= in->size || starts_chunk(scan, offset))
            break;
        struct event event;
        if (!check_event(scan, offset, &event)) {
            const char *cause = in->fault;
            if (offset >= end)
                cause = "stray bytes follow a chunk";
            else if (end > in->size && (event.end > in->size || input_tell(in) == in->size))
                cause = CUT_SHORT;
            if (chunk->has_metadata) /* Without metadata, intact events fail too. */
                damage_note(&chunk->damage, offset, cause);
            offset = recover(scan, &event);
        } else if (event.is_padding) {
            is_padded = true;
            offset = pass_padding(scan, &event);
        } else {
            if (event.end > end && !overran)
                damage_note(&chunk->damage, offset, UNFINISHED);
            overran |= event.end > end;
            if (event.type == JFR_CHECKPOINT)
                keep_checkpoint(scan, &event);
            keep_event(chunk, &event);
            offset = event.end;
        }
    }
    chunk->next = offset;
    chunk->is_plain = offset == end && !is_padded;
    /* The agent starts a new chunk inside the previous one, and shortens the previous one only
     * afterwards. */
    bool nested = offset < in->size && (end == in->size || starts_chunk(scan, end));
    if (offset < end && !nested && !chunk->damage.places)
        damage_note(&chunk->damage, offset, CUT_SHORT);
    if (scan->header[HEADER_STATE] && !chunk->damage.places)
        damage_note(&chunk->damage, offset, UNFINISHED);
}

/* The header is read before the size is measured, as a writer grows the file first. */
static bool read_header(struct input *in, uint64_t start, uint8_t *header) {
    input_refresh(in);
    bool whole = copy_at(in, start, header, CHUNK_HEADER_SIZE);
    input_refresh(in);
    return whole;
}

static void scan_once(struct scan *scan) {
    struct chunk *chunk = scan->chunk;
    chunk->extent.from = jfr_header_number(scan->header, HEADER_START_NANOS);
    chunk->extent.to =
        saturating_add(chunk->extent.from, jfr_header_number(scan->header, HEADER_DURATION));
    chunk->start_ticks = jfr_header_number(scan->header, HEADER_START_TICKS);
    chunk->ticks_per_second = jfr_header_number(scan->header, HEADER_TICKS_PER_SECOND);
    if (!chunk->ticks_per_second)
        chunk->ticks_per_second = SECOND;
    scan->declared_end = header_offset(scan, HEADER_CHUNK_SIZE);
    if (!jfr_has_magic(scan->header, sizeof scan->header))
        damage_note(&chunk->damage, chunk->start, "a chunk's header is malformed");
    find_metadata(scan);
    scan->has_padding =
        metadata_is_blank(&chunk->metadata) || metadata_find(&chunk->metadata, "sampler.Settings");
    scan->padding_floor =
        previous_checkpoint(scan->in, header_offset(scan, HEADER_LAST_CHECKPOINT));
    /* Count this set-up against the limit on work: many tiny chunks could each reuse large
     * metadata. */
    scan->in->spent += chunk->metadata.type_count;
    free(chunk->by_type);
    chunk->by_type = calloc(chunk->metadata.type_count + 1, sizeof *chunk->by_type);
    scan->out_of_memory =
        !pools_reset(&chunk->pools, scan->in, &chunk->metadata) || !chunk->by_type;
    if (scan->out_of_memory)
        return;
    walk(scan);
    follow_chain(scan);
    map_free(&scan->checkpoints);
}

bool chunk_scan(struct chunk *chunk, struct input *in, uint64_t start) {
    struct scan scan = {.chunk = chunk, .in = in};
    chunk->in = in;
    chunk->start = start;
    for (int attempt = 0; attempt < LIVE_ATTEMPTS; attempt++) {
        uint8_t header[CHUNK_HEADER_SIZE];
        bool whole = read_header(in, start, header);
        if (attempt > 0 && (!whole || memcmp(header, scan.header, sizeof header) == 0))
            break;
        chunk->damage = (struct damage){0};
        buffer_clear(&chunk->spans);
        if (!whole) {
            damage_note(&chunk->damage, start, CUT_SHORT);
            chunk->next = in->size;
            break;
        }
        memcpy(scan.header, header, sizeof header);
        scan_once(&scan);
        if (scan.out_of_memory || !chunk->damage.places)
            break;
    }
    return !scan.out_of_memory && !chunk->spans.failed;
}

bool chunk_peek(struct chunk *chunk, struct input *in, uint64_t start) {
    struct scan scan = {.chunk = chunk, .in = in};
    chunk->in = in;
    chunk->start = start;
    if (!copy_at(in, start, scan.header, sizeof scan.header) ||
        !jfr_has_magic(scan.header, sizeof scan.header))
        return false;
    uint64_t metadata = header_offset(&scan, HEADER_METADATA);
    chunk->next = header_offset(&scan, HEADER_CHUNK_SIZE);
    return metadata > start && metadata < chunk->next && chunk->next <= in->size &&
           !load_metadata(&scan, metadata);
}

void chunk_free(struct chunk *chunk) {
    pools_free(&chunk->pools);
    metadata_free(&chunk->metadata);
    buffer_free(&chunk->spans);
    free(chunk->by_type);
}

const struct type *chunk_next_event(struct chunk *chunk, struct chunk_cursor *cursor) {
    const struct span *spans = (const struct span *)chunk->spans.data;
    while (cursor->span < chunk->spans.size / sizeof *spans) {
        const struct span *span = &spans[cursor->span];
        struct event event;
        cursor->event = cursor->next > span->start ? cursor->next : span->start;
        if (cursor->event >= span->end || !open_event(chunk->in, cursor->event, &event)) {
            cursor->span++;
            continue;
        }
        cursor->next = event.end;
        const struct type *type = metadata_type(&chunk->metadata, event.type);
        if (event.type > JFR_CHECKPOINT && type)
            return type;
    }
    return NULL;
}

bool chunk_next_named(struct chunk *chunk, const char *name, struct chunk_cursor *cursor,
                      struct record *event) {
    const struct type *wanted = metadata_find(&chunk->metadata, name), *type = NULL;
    struct span all = wanted ? chunk->by_type[wanted - chunk->metadata.types] : (struct span){0};
    if (cursor->next < all.start)
        cursor->next = all.start;
    while (cursor->next < all.end && !input_exhausted(chunk->in) &&
           (type = chunk_next_event(chunk, cursor)))
        if (type == wanted && value_read_record(chunk->in, type, event))
            return true;
    return false;
}

bool chunk_has(const struct chunk *chunk, const char *name) {
    const struct type *type = metadata_find(&chunk->metadata, name);
    return type && chunk->by_type[type - chunk->metadata.types].end;
}

uint64_t chunk_nanos(const struct chunk *chunk, uint64_t ticks) {
    return saturating_scale(ticks, SECOND, chunk->ticks_per_second);
}

uint64_t chunk_field_nanos(const struct chunk *chunk, const struct record *event, int field) {
    uint64_t number = value_number(event, field);
    return field >= 0 && event->type->fields[field].is_ticks ? chunk_nanos(chunk, number) : number;
}

/* Filtered copies and dumps can have the same times, so the hash also covers the events' sizes and
 * their last bytes. */
uint64_t chunk_fingerprint(struct chunk *chunk) {
    enum { BLOCK_BYTES = 4096, MAX_BLOCKS = 16 };
    const struct span *spans = (const struct span *)chunk->spans.data;
    uint64_t hash = hash_word(hash_word(0, chunk->extent.from), chunk->extent.to);
    unsigned blocks = 0;
    for (size_t i = chunk->spans.size / sizeof *spans; i-- > 0;) {
        hash = hash_word(hash, spans[i].end - spans[i].start);
        for (uint64_t end = spans[i].end; end > spans[i].start && blocks < MAX_BLOCKS; blocks++) {
            uint8_t block[BLOCK_BYTES];
            size_t size = end - spans[i].start < sizeof block ? end - spans[i].start : sizeof block;
            end -= size;
            if (copy_at(chunk->in, end, block, size))
                hash = hash_bytes(hash, block, size);
        }
    }
    return hash;
}

uint64_t chunk_time(const struct chunk *chunk, uint64_t ticks) {
    uint64_t later = ticks - chunk->start_ticks;
    return later <= INT64_MAX ? chunk->extent.from + chunk_nanos(chunk, later)
                              : chunk->extent.from - chunk_nanos(chunk, -later);
}
