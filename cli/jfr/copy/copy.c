#include "cli/jfr/copy/copy.h"

#include "cli/base/saturating.h"
#include "cli/jfr/copy/reachable.h"
#include "common/jfr/encode.h"
#include "common/units.h"
#include <string.h>

static void copy_span(struct input *in, struct span span, FILE *out) {
    input_seek(in, span.start, span.end);
    while (input_tell(in) < span.end && (in->at < in->end || input_refill(in))) {
        fwrite(in->at, 1, (size_t)(in->end - in->at), out);
        in->at = in->end;
    }
}

static void append_span(struct input *in, struct span span, struct buffer *out) {
    uint8_t *to = buffer_reserve(out, span.end - span.start);
    input_seek(in, span.start, span.end);
    if (to && input_copy(in, to, span.end - span.start))
        out->size += span.end - span.start;
}

/* Returns the size that the chunk's events in `span` have in the new format, and writes them unless
 * `out` is NULL. */
static uint64_t upgrade_span(struct upgrade *upgrade, struct span span, FILE *out) {
    uint64_t size = 0;
    while (span.start < span.end) {
        const struct buffer *event = upgrade_event(upgrade, &span.start);
        if (out && event->size)
            fwrite(event->data, 1, event->size, out);
        size += event->size;
    }
    return size;
}

/* Lists the events to keep, marks what they refer to, and returns their size. */
static uint64_t choose_events(struct chunk *chunk, const struct chunk_selection *selected,
                              struct reachable *reachable, struct buffer *spans) {
    const uint64_t *dropped = (const uint64_t *)selected->dropped.data;
    size_t passed = 0;
    uint64_t size = 0;
    struct chunk_cursor cursor = {0};
    for (const struct type *type; (type = chunk_next_event(chunk, &cursor));) {
        if (passed < selected->dropped.size / sizeof *dropped && dropped[passed] == cursor.event) {
            passed++;
            continue;
        }
        reachable_add_event(reachable, type);
        struct span span = {cursor.event, cursor.next};
        spans_add(spans, span);
        size += reachable->upgrade ? upgrade_span(reachable->upgrade, span, NULL)
                                   : span.end - span.start;
    }
    return size;
}

static void put_metadata(struct buffer *out, struct chunk *chunk, struct upgrade *upgrade) {
    size_t start = jfr_begin_event(out, JFR_METADATA);
    if (upgrade)
        upgrade_put_metadata(upgrade, out);
    else
        append_span(chunk->in, chunk->metadata_fields, out);
    jfr_end_event(out, start);
}

static void put_entry(struct buffer *out, struct chunk *chunk, const struct reachable *reachable,
                      const struct reachable_entry *entry) {
    struct span rest = entry->value;
    jfr_put(out, entry->id);
    for (size_t i = 0; i < entry->patch_count; i++) {
        const struct patch *patch =
            (const struct patch *)reachable->patches.data + entry->first_patch + i;
        append_span(chunk->in, (struct span){rest.start, patch->reference.start}, out);
        jfr_put(out, patch->id);
        rest.start = patch->reference.end;
    }
    append_span(chunk->in, rest, out);
}

static size_t count_entries(const struct chunk *chunk, const struct reachable *reachable,
                            size_t type) {
    const struct type *declared = &chunk->metadata.types[type];
    if (reachable->upgrade && upgrade_inlines(reachable->upgrade, declared))
        return 0;
    return reachable->entries[type].size / sizeof(struct reachable_entry) +
           placeholders_count(&reachable->placeholders, declared) +
           (reachable->upgrade ? upgrade_count(reachable->upgrade, declared) : 0);
}

static void put_checkpoint(struct buffer *out, struct chunk *chunk,
                           const struct reachable *reachable) {
    size_t pools = 0;
    for (size_t i = 0; i < chunk->metadata.type_count; i++)
        pools += count_entries(chunk, reachable, i) > 0;
    size_t start = jfr_begin_checkpoint(out, chunk->start_ticks, 0, pools);
    for (size_t i = 0; i < chunk->metadata.type_count; i++) {
        const struct reachable_entry *entries =
            (const struct reachable_entry *)reachable->entries[i].data;
        size_t count = reachable->entries[i].size / sizeof *entries;
        const struct type *type = &chunk->metadata.types[i];
        if (!count_entries(chunk, reachable, i))
            continue;
        jfr_put(out, type->id);
        jfr_put(out, count_entries(chunk, reachable, i));
        for (size_t entry = 0; entry < count; entry++)
            put_entry(out, chunk, reachable, &entries[entry]);
        placeholders_put(&reachable->placeholders, type, out);
        if (reachable->upgrade)
            upgrade_put_entries(reachable->upgrade, type, out);
    }
    jfr_end_event(out, start);
}

static void write_head(struct copy *copy, struct chunk *chunk, struct range extent,
                       const struct buffer *head, size_t checkpoint, uint64_t events_size) {
    uint64_t later =
        saturating_scale(extent.from - chunk->extent.from, chunk->ticks_per_second, SECOND);
    struct jfr_header header = {.size = head->size + events_size,
                                .checkpoint = checkpoint,
                                .metadata = CHUNK_HEADER_SIZE,
                                .start_nanos = copy->last_start,
                                .duration_nanos = extent.to - extent.from,
                                .start_ticks = chunk->start_ticks + later,
                                .ticks_per_second = chunk->ticks_per_second};
    jfr_set_header(head->data, &header);
    fwrite(head->data, 1, head->size, copy->out);
}

static void write_events(FILE *out, struct chunk *chunk, struct upgrade *upgrade,
                         const struct buffer *spans) {
    for (size_t i = 0; i < spans->size / sizeof(struct span); i++) {
        struct span span = ((const struct span *)spans->data)[i];
        if (upgrade)
            upgrade_span(upgrade, span, out);
        else
            copy_span(chunk->in, span, out);
    }
}

static bool rewrite(struct copy *copy, struct chunk *chunk, const struct chunk_selection *selected,
                    struct upgrade *upgrade) {
    struct reachable reachable;
    struct buffer spans = {0}, head = {0};
    bool fits = reachable_begin(&reachable, &chunk->pools, upgrade);
    if (fits) {
        uint64_t events_size = choose_events(chunk, selected, &reachable, &spans);
        fits = reachable_finish(&reachable, chunk->damage.places > 0);
        buffer_append(&head, (uint8_t[CHUNK_HEADER_SIZE]){0}, CHUNK_HEADER_SIZE);
        put_metadata(&head, chunk, upgrade);
        size_t checkpoint = head.size;
        put_checkpoint(&head, chunk, &reachable);
        fits &= !spans.failed && !head.failed;
        if (fits) {
            write_head(copy, chunk, selected->extent, &head, checkpoint, events_size);
            write_events(copy->out, chunk, upgrade, &spans);
        }
    }
    reachable_free(&reachable);
    buffer_free(&spans);
    buffer_free(&head);
    return fits;
}

static uint64_t metadata_id(const struct chunk *chunk) {
    input_seek(chunk->in, chunk->metadata_fields.start, chunk->metadata_fields.end);
    input_varint(chunk->in); /* Start time */
    input_varint(chunk->in); /* and duration. */
    return input_varint(chunk->in);
}

/* Separates two recordings. If a pool id occurs in two consecutive chunks, the JDK's reader assumes
 * that it means the same in both. It starts when the chunk before it does, so it takes no start
 * time from a later one. */
static bool write_blank_chunk(const struct copy *copy, const struct chunk *next) {
    struct buffer bytes = {0};
    buffer_append(&bytes, (uint8_t[CHUNK_HEADER_SIZE]){0}, CHUNK_HEADER_SIZE);
    jfr_put_blank_metadata(&bytes);
    struct jfr_header header = {.metadata = CHUNK_HEADER_SIZE,
                                .checkpoint = bytes.size,
                                .start_nanos = copy->last_start,
                                .start_ticks = next->start_ticks,
                                .ticks_per_second = next->ticks_per_second};
    jfr_end_event(&bytes, jfr_begin_checkpoint(&bytes, next->start_ticks, 0, 0));
    header.size = bytes.size;
    bool fits = !bytes.failed;
    if (fits) {
        jfr_set_header(bytes.data, &header);
        fwrite(bytes.data, 1, bytes.size, copy->out);
    }
    buffer_free(&bytes);
    return fits;
}

bool copy_chunk(struct copy *copy, struct chunk *chunk, const struct chunk_selection *selected) {
    if (!selected->is_wanted)
        return true;
    /* The agent gives each recording a metadata id of its own. */
    uint64_t id = metadata_id(chunk);
    bool is_own = metadata_find(&chunk->metadata, "sampler.Settings") != NULL;
    bool is_another = is_own ? id != copy->metadata_id : copy->is_new_recording;
    if (copy->has_chunks && is_another && !write_blank_chunk(copy, chunk))
        return false;
    copy->has_chunks = true;
    copy->is_new_recording = false;
    copy->metadata_id = id;
    copy->last_start = chunk_starts_take(&copy->starts, selected->extent.from);
    if (copy->starts.failed)
        return false;
    struct upgrade upgrade;
    if (upgrade_begin(&upgrade, chunk)) {
        bool fits = rewrite(copy, chunk, selected, &upgrade);
        return upgrade_end(&upgrade) && fits;
    }
    if (!chunk->is_plain || chunk->damage.places || selected->dropped.size ||
        copy->last_start != chunk->extent.from ||
        memcmp(&selected->extent, &chunk->extent, sizeof chunk->extent) != 0)
        return rewrite(copy, chunk, selected, NULL);
    copy_span(chunk->in, (struct span){chunk->start, chunk->next}, copy->out);
    return true;
}
