#include "cli/read/reach.h"

#include <stdlib.h>
#include <string.h>

struct pending {
    const struct type *type;
    uint64_t id, offset;
};

static void refer(struct reach *reach, const struct type *type, uint64_t id) {
    struct pending entry = {type, id, type ? pools_offset(reach->pools, type, id) : 0};
    if (!entry.offset || map_get(&reach->seen, entry.offset))
        return;
    reach->failed |= !map_put(&reach->seen, entry.offset, 1);
    buffer_append(&reach->pending, &entry, sizeof entry);
}

/* The survey has checked these bytes, so their counts and nesting are within the limits. */
static void visit(struct reach *reach, const struct type *type, int depth) {
    struct input *in = reach->pools->in;
    if (type->encoding == ENCODING_STRING) {
        struct text text;
        uint64_t id;
        if (value_read_string(in, &text, &id))
            refer(reach, type, id);
    } else if (type->encoding != ENCODING_FIELDS) {
        value_skip(in, type);
    }
    for (size_t i = 0; type->encoding == ENCODING_FIELDS && i < type->field_count; i++) {
        const struct field *field = &type->fields[i];
        for (uint64_t left = field->is_array ? input_count(in) : 1; left && !in->fault; left--) {
            if (field->is_pooled)
                refer(reach, field->type, input_varint(in));
            else if (field->type && depth <= LIMIT_NESTING)
                visit(reach, field->type, depth + 1);
            else
                input_fail(in, "the file changed while it was read");
        }
    }
}

/* Readers tell who wrote a file by the frame types and states that it knows, used or not. */
static void refer_to_all(struct reach *reach, const char *name) {
    const struct type *type = metadata_find(reach->pools->metadata, name);
    const struct map *offsets = type ? pools_of(reach->pools, type) : NULL;
    for (size_t i = 0; offsets && i < offsets->capacity; i++)
        if (offsets->entries[i].value)
            refer(reach, type, offsets->entries[i].key);
}

bool reach_begin(struct reach *reach, struct pools *pools, bool is_wary) {
    *reach = (struct reach){.pools = pools, .is_wary = is_wary};
    reach->entries = calloc(pools->type_count + 1, sizeof *reach->entries);
    refer_to_all(reach, "jdk.types.FrameType");
    refer_to_all(reach, "jdk.types.ThreadState");
    return reach->entries != NULL;
}

void reach_from(struct reach *reach, const struct type *type) { visit(reach, type, 0); }

static bool is_named(struct pools *pools, const struct record *frame) {
    struct record method, holder;
    struct text text;
    return pools_follow_named(pools, frame, "method", &method) &&
           pools_follow_named(pools, &method, "type", &holder) &&
           pools_follow_named(pools, &holder, "name", &holder) &&
           *pools_named_text(pools, &method, "name", &text) &&
           *pools_named_text(pools, &method, "descriptor", &text);
}

static bool has_all_names(struct reach *reach, const struct pending *entry, struct map *named) {
    struct input *in = reach->pools->in;
    struct record trace, frame;
    int frames = metadata_field(entry->type, "frames");
    if (frames < 0 || strcmp(entry->type->name, "jdk.types.StackTrace") != 0)
        return true;
    const struct field *field = &entry->type->fields[frames];
    input_seek(in, entry->offset, UINT64_MAX);
    if (!field->is_array || field->encoding != ENCODING_FIELDS ||
        !value_read_record(in, entry->type, &trace))
        return false;
    input_seek(in, trace.values[frames], UINT64_MAX);
    for (uint64_t left = input_count(in); left > 0; left--) {
        if (!value_read_record(in, field->type, &frame))
            return false;
        uint64_t method = value_named(&frame, "method"), place = input_tell(in);
        if (map_get(named, method))
            continue;
        if (!is_named(reach->pools, &frame))
            return false;
        reach->failed |= !map_put(named, method, 1);
        input_seek(in, place, UINT64_MAX);
    }
    return true;
}

bool reach_finish(struct reach *reach) {
    struct input *in = reach->pools->in;
    struct map named = {0}; /* The methods that were found whole. */
    while (reach->pending.size && !reach->failed && !input_exhausted(in)) {
        struct pending entry;
        reach->pending.size -= sizeof entry;
        memcpy(&entry, reach->pending.data + reach->pending.size, sizeof entry);
        if (reach->is_wary && !has_all_names(reach, &entry, &named))
            continue;
        input_seek(in, entry.offset, UINT64_MAX);
        visit(reach, entry.type, 0);
        struct buffer *entries = &reach->entries[entry.type - reach->pools->metadata->types];
        if (!in->fault)
            buffer_append(entries, &(struct reached){entry.id, {entry.offset, input_tell(in)}},
                          sizeof(struct reached));
        reach->failed |= entries->failed;
    }
    map_free(&named);
    return !reach->failed && !reach->pending.failed;
}

void reach_free(struct reach *reach) {
    for (size_t i = 0; reach->entries && i < reach->pools->type_count; i++)
        buffer_free(&reach->entries[i]);
    free(reach->entries);
    map_free(&reach->seen);
    buffer_free(&reach->pending);
}
