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

/* Takes in the reference at the cursor. */
static void follow(struct reach *reach, const struct type *type, size_t field) {
    struct input *in = reach->pools->in;
    struct patch patch = {.reference.start = input_tell(in)};
    uint64_t id = input_varint(in);
    patch.reference.end = input_tell(in);
    if (reach->mends && !in->fault) {
        patch.id = stand_ins_replace(&reach->stand_ins, reach->pools, type, field, id);
        input_seek(in, patch.reference.end, UINT64_MAX);
    }
    if (patch.id)
        buffer_append(&reach->patches, &patch, sizeof patch);
    else
        refer(reach, type->fields[field].type, id);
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
                follow(reach, type, i);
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

bool reach_begin(struct reach *reach, struct pools *pools) {
    *reach = (struct reach){.pools = pools};
    reach->entries = calloc(pools->type_count + 1, sizeof *reach->entries);
    refer_to_all(reach, "jdk.types.FrameType");
    refer_to_all(reach, "jdk.types.ThreadState");
    return reach->entries != NULL;
}

void reach_from(struct reach *reach, const struct type *type) { visit(reach, type, 0); }

bool reach_finish(struct reach *reach, bool is_damaged) {
    struct input *in = reach->pools->in;
    reach->mends = is_damaged;
    while (reach->pending.size && !reach->failed && !input_exhausted(in)) {
        struct pending entry;
        reach->pending.size -= sizeof entry;
        memcpy(&entry, reach->pending.data + reach->pending.size, sizeof entry);
        size_t first_patch = reach->patches.size / sizeof(struct patch);
        input_seek(in, entry.offset, UINT64_MAX);
        visit(reach, entry.type, 0);
        struct reached reached = {entry.id,
                                  {entry.offset, input_tell(in)},
                                  first_patch,
                                  reach->patches.size / sizeof(struct patch) - first_patch};
        struct buffer *entries = &reach->entries[entry.type - reach->pools->metadata->types];
        if (!in->fault)
            buffer_append(entries, &reached, sizeof reached);
        reach->failed |= entries->failed;
    }
    return !reach->failed && !reach->pending.failed && !reach->patches.failed;
}

void reach_free(struct reach *reach) {
    for (size_t i = 0; reach->entries && i < reach->pools->type_count; i++)
        buffer_free(&reach->entries[i]);
    free(reach->entries);
    map_free(&reach->seen);
    buffer_free(&reach->pending);
    buffer_free(&reach->patches);
    stand_ins_free(&reach->stand_ins);
}
