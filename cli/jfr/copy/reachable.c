#include "cli/jfr/copy/reachable.h"

#include <stdlib.h>
#include <string.h>

struct pending {
    const struct type *type;
    uint64_t id, offset;
};

static void refer(struct reachable *reachable, const struct type *type, uint64_t id) {
    struct pending entry = {type, id, type ? pools_offset(reachable->pools, type, id) : 0};
    if (!entry.offset || map_get(&reachable->seen, entry.offset))
        return;
    reachable->failed |= !map_put(&reachable->seen, entry.offset, 1);
    buffer_append(&reachable->pending, &entry, sizeof entry);
}

/* Marks the entry that the reference at the cursor leads to, or patches the reference if that entry
 * is lost. */
static void follow(struct reachable *reachable, const struct type *type, size_t field) {
    struct input *in = reachable->pools->in;
    struct patch patch = {.reference.start = input_tell(in)};
    uint64_t id = input_varint(in);
    patch.reference.end = input_tell(in);
    if (reachable->repairs && !in->fault) {
        patch.id =
            placeholders_replace(&reachable->placeholders, reachable->pools, type, field, id);
        input_seek(in, patch.reference.end, UINT64_MAX);
    }
    if (reachable->upgrade && reachable->entry && !patch.id && !in->fault) {
        patch.id = upgrade_reference(reachable->upgrade, type, reachable->entry, field);
        input_seek(in, patch.reference.end, UINT64_MAX);
    }
    if (patch.id)
        buffer_append(&reachable->patches, &patch, sizeof patch);
    else
        refer(reachable, type->fields[field].type, id);
}

/* chunk_scan has checked these bytes, so their counts and nesting are within the limits. */
static void visit(struct reachable *reachable, const struct type *type, int depth) {
    struct input *in = reachable->pools->in;
    if (type->encoding == ENCODING_STRING) {
        struct text text;
        uint64_t id;
        if (value_read_string(in, &text, &id))
            refer(reachable, type, id);
    } else if (type->encoding != ENCODING_FIELDS) {
        value_skip(in, type);
    }
    for (size_t i = 0; type->encoding == ENCODING_FIELDS && i < type->field_count; i++) {
        const struct field *field = &type->fields[i];
        for (uint64_t left = field->is_array ? input_count(in) : 1; left && !in->fault; left--) {
            if (field->is_pooled)
                follow(reachable, type, i);
            else if (field->type && depth <= LIMIT_NESTING)
                visit(reachable, field->type, depth + 1);
            else
                input_fail(in, "the file changed while it was read");
        }
    }
}

/* Keeps a whole pool. Readers identify a file's writer by its frame types and thread states, even
 * the unused ones. */
static void refer_to_all(struct reachable *reachable, const char *name) {
    const struct type *type = metadata_find(reachable->pools->metadata, name);
    const struct map *offsets = type ? pools_of(reachable->pools, type) : NULL;
    for (size_t i = 0; offsets && i < offsets->capacity; i++)
        if (offsets->entries[i].value)
            refer(reachable, type, offsets->entries[i].key);
}

bool reachable_begin(struct reachable *reachable, struct pools *pools, struct upgrade *upgrade) {
    *reachable = (struct reachable){.pools = pools, .upgrade = upgrade};
    reachable->entries = calloc(pools->type_count + 1, sizeof *reachable->entries);
    refer_to_all(reachable, "jdk.types.FrameType");
    refer_to_all(reachable, "jdk.types.ThreadState");
    return reachable->entries != NULL;
}

void reachable_add_event(struct reachable *reachable, const struct type *type) {
    visit(reachable, type, 0);
}

bool reachable_finish(struct reachable *reachable, bool is_damaged) {
    struct input *in = reachable->pools->in;
    reachable->repairs = is_damaged;
    while (reachable->pending.size && !reachable->failed && !input_exhausted(in)) {
        struct pending entry;
        reachable->pending.size -= sizeof entry;
        memcpy(&entry, reachable->pending.data + reachable->pending.size, sizeof entry);
        size_t first_patch = reachable->patches.size / sizeof(struct patch);
        input_seek(in, entry.offset, UINT64_MAX);
        reachable->entry = entry.offset;
        visit(reachable, entry.type, 0);
        struct reachable_entry reached = {entry.id,
                                          {entry.offset, input_tell(in)},
                                          first_patch,
                                          reachable->patches.size / sizeof(struct patch) -
                                              first_patch};
        struct buffer *entries =
            &reachable->entries[entry.type - reachable->pools->metadata->types];
        if (!in->fault)
            buffer_append(entries, &reached, sizeof reached);
        reachable->failed |= entries->failed;
    }
    return !reachable->failed && !reachable->pending.failed && !reachable->patches.failed;
}

void reachable_free(struct reachable *reachable) {
    for (size_t i = 0; reachable->entries && i < reachable->pools->type_count; i++)
        buffer_free(&reachable->entries[i]);
    free(reachable->entries);
    map_free(&reachable->seen);
    buffer_free(&reachable->pending);
    buffer_free(&reachable->patches);
    placeholders_free(&reachable->placeholders);
}
