#include "agent/jfr/chunk_image.h"

#include "agent/jfr/pools.h"
#include "agent/jfr/scan.h"

bool chunk_image_add(struct chunk_image *image, const struct flush *flush, bool with_events) {
    if (!buffer_reserve(&image->pools, flush->pools->size) ||
        (with_events && !buffer_reserve(&image->events, flush->events->size))) {
        image->pools.failed = image->events.failed = false;
        return false;
    }
    if (flush->new_chunk) {
        image->start_ticks = flush->start_ticks;
        image->start_nanos = flush->start_nanos;
    }
    image->recording_id = flush->recording_id;
    image->end_ticks = flush->end_ticks;
    image->samples += flush->samples;
    image->pool_count += flush->pool_count;
    buffer_append(&image->pools, flush->pools->data, flush->pools->size);
    if (with_events)
        buffer_append(&image->events, flush->events->data, flush->events->size);
    return true;
}

static uint64_t key_of(enum jfr_type type, uint64_t id) { return id << 8 | type; }

static bool extend_index(struct chunk_image *image) {
    while (image->indexed < image->pools.size) {
        const uint8_t *at = image->pools.data + image->indexed;
        enum jfr_type type = (enum jfr_type)scan_number(&at);
        for (uint64_t count = scan_number(&at); count > 0; count--) {
            uint64_t id = scan_number(&at);
            if (!map_put(&image->offsets, key_of(type, id), (uint64_t)(at - image->pools.data)))
                return false;
            at = scan_value(type, at, NULL, NULL);
        }
        image->indexed = (size_t)(at - image->pools.data);
    }
    return true;
}

struct selection {
    const struct chunk_image *image;
    struct pools selected;
};

static void select_entry(void *context, enum jfr_type type, uint64_t id) {
    struct selection *selection = context;
    enum pool pool = pools_of_type(type);
    uint64_t key = key_of(type, id);
    if (pool == POOL_COUNT || map_get(&selection->selected.known, key))
        return;
    uint64_t offset =
        pools_remember(&selection->selected, key, map_get(&selection->image->offsets, key));
    const uint8_t *start = selection->image->pools.data + offset;
    const uint8_t *end = scan_value(type, start, select_entry, selection);
    buffer_append(pools_add_as(&selection->selected, pool, id), start, (size_t)(end - start));
}

unsigned chunk_image_select(struct chunk_image *image, const struct buffer *events,
                            struct buffer *pools) {
    struct selection selection = {.image = image, .selected.failed = !extend_index(image)};
    for (size_t at = 0; at < events->size && !selection.selected.failed;) {
        struct scanned_event event = scan_event(events->data + at);
        scan_value(event.type, event.fields, select_entry, &selection);
        at = (size_t)(event.end - events->data);
    }
    unsigned count = pools_take(&selection.selected, pools);
    pools->failed |= selection.selected.failed;
    pools_end_chunk(&selection.selected);
    return count;
}

void chunk_image_seal(struct chunk_image *image) {
    map_free(&image->offsets);
    buffer_shrink(&image->events);
    buffer_shrink(&image->pools);
}

size_t chunk_image_memory(const struct chunk_image *image) {
    return image->events.capacity + image->pools.capacity +
           image->offsets.capacity * sizeof *image->offsets.entries;
}

void chunk_image_free(struct chunk_image *image) {
    map_free(&image->offsets);
    buffer_free(&image->events);
    buffer_free(&image->pools);
    *image = (struct chunk_image){0};
}
