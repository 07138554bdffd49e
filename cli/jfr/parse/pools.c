#include "cli/jfr/parse/pools.h"

#include <stdlib.h>
#include <string.h>

struct entry {
    size_t type;
    uint64_t id, offset;
};

bool pools_reset(struct pools *pools, struct input *in, const struct metadata *metadata) {
    pools_free(pools);
    *pools = (struct pools){.in = in, .metadata = metadata};
    pools->offsets = calloc(metadata->type_count + 1, sizeof *pools->offsets);
    pools->type_count = pools->offsets ? metadata->type_count : 0;
    return pools->offsets != NULL;
}

void pools_free(struct pools *pools) {
    for (size_t i = 0; i < pools->type_count; i++)
        map_free(&pools->offsets[i]);
    free(pools->offsets);
    buffer_free(&pools->pending);
    *pools = (struct pools){0};
}

static size_t index_of(const struct pools *pools, const struct type *type) {
    return (size_t)(type - pools->metadata->types);
}

static void parse_pool(struct pools *pools) {
    struct input *in = pools->in;
    const struct type *type = metadata_type(pools->metadata, input_varint(in));
    if (!type) {
        input_fail(in, "a constant pool's type is not in the metadata");
        return;
    }
    /* The count is not checked against the size, so that a pool cut short gives what it has. */
    for (uint64_t left = input_varint(in); left > 0; left--) {
        struct entry entry = {.type = index_of(pools, type), .id = input_varint(in)};
        entry.offset = input_tell(in);
        if (pools->entry_count + pools->pending.size / sizeof entry >= LIMIT_POOL_ENTRIES)
            input_fail(
                in, "a chunk exceeds the limit of " LIMIT_TEXT(LIMIT_POOL_ENTRIES) " pool entries");
        if (!value_skip(in, type))
            return;
        buffer_append(&pools->pending, &entry, sizeof entry);
    }
}

bool pools_parse(struct pools *pools) {
    struct input *in = pools->in;
    buffer_clear(&pools->pending);
    input_varint(in); /* Start time, */
    input_varint(in); /* duration, */
    input_varint(in); /* distance to the previous checkpoint, */
    input_byte(in);   /* and flags. */
    for (uint64_t left = input_count(in); left > 0 && !in->fault; left--)
        parse_pool(pools);
    return !in->fault;
}

bool pools_keep(struct pools *pools, bool trusted) {
    const struct entry *entries = (const struct entry *)pools->pending.data;
    for (size_t i = 0; i < pools->pending.size / sizeof *entries; i++) {
        struct map *offsets = &pools->offsets[entries[i].type];
        if (!trusted && map_get(offsets, entries[i].id))
            continue;
        size_t before = offsets->count;
        if (!map_put(offsets, entries[i].id, entries[i].offset))
            return false;
        pools->entry_count += offsets->count - before;
    }
    return !pools->pending.failed;
}

const struct map *pools_of(const struct pools *pools, const struct type *type) {
    return &pools->offsets[index_of(pools, type)];
}

uint64_t pools_offset(const struct pools *pools, const struct type *type, uint64_t id) {
    return map_get(pools_of(pools, type), id);
}

/* Returns 0 if the field leads nowhere. */
static uint64_t offset_of(const struct pools *pools, const struct record *from, int index) {
    const struct field *field = index < 0 ? NULL : &from->type->fields[index];
    if (!field || !field->type || field->is_array)
        return 0;
    if (field->is_pooled)
        return pools_offset(pools, field->type, from->values[index]);
    return field->encoding > ENCODING_BYTE ? from->values[index] : 0;
}

static bool read_at(struct pools *pools, const struct type *type, uint64_t offset,
                    struct record *out) {
    input_seek(pools->in, offset, UINT64_MAX);
    return type->encoding == ENCODING_FIELDS && value_peek_record(pools->in, type, out);
}

bool pools_follow(struct pools *pools, const struct record *from, int field, struct record *out) {
    uint64_t offset = offset_of(pools, from, field);
    return offset && read_at(pools, from->type->fields[field].type, offset, out);
}

static void text_at(struct pools *pools, const struct type *type, uint64_t offset,
                    struct text *out) {
    out->size = 0;
    out->bytes[0] = '\0';
    /* References can form a loop. */
    for (int step = 0; offset && step < LIMIT_NESTING; step++) {
        struct record wrapper;
        uint64_t id;
        if (type->encoding == ENCODING_STRING) {
            input_seek(pools->in, offset, UINT64_MAX);
            if (!value_read_string(pools->in, out, &id))
                return;
            offset = pools_offset(pools, type, id);
        } else if (type->field_count > 0 && read_at(pools, type, offset, &wrapper)) {
            offset = offset_of(pools, &wrapper, 0);
            type = type->fields[0].type;
        } else {
            return;
        }
    }
}

void pools_text(struct pools *pools, const struct record *from, int field, struct text *out) {
    uint64_t offset = offset_of(pools, from, field);
    text_at(pools, offset ? from->type->fields[field].type : NULL, offset, out);
}

bool pools_follow_named(struct pools *pools, const struct record *from, const char *field,
                        struct record *out) {
    return pools_follow(pools, from, metadata_field(from->type, field), out);
}

char *pools_named_text(struct pools *pools, const struct record *from, const char *field,
                       struct text *out) {
    pools_text(pools, from, metadata_field(from->type, field), out);
    return out->bytes;
}

unsigned pools_choose(struct pools *pools, const struct record *from, int field, struct map *known,
                      const char *const *names, unsigned count, unsigned otherwise) {
    if (field < 0)
        return otherwise;
    uint64_t id = from->values[field], remembered = map_get(known, id);
    if (remembered)
        return (unsigned)remembered - 1;
    struct text text;
    pools_text(pools, from, field, &text);
    unsigned index = otherwise;
    for (unsigned i = 0; i < count; i++)
        if (strcmp(text.bytes, names[i]) == 0)
            index = i;
    map_put(known, id, index + 1); /* If this fails, the id is only looked up again. */
    return index;
}

bool pools_contain(struct pools *pools, const struct type *type, const char *text) {
    const struct map *offsets = type ? pools_of(pools, type) : NULL;
    for (size_t i = 0; offsets && i < offsets->capacity; i++) {
        struct text found;
        text_at(pools, type, offsets->entries[i].value, &found);
        if (strcmp(found.bytes, text) == 0)
            return true;
    }
    return false;
}
