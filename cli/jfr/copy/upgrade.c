#include "cli/jfr/copy/upgrade.h"

#include "common/hash.h"
#include "common/jfr/class_names.h"
#include "common/jfr/encode.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { UPGRADED_VERSION = 2, CLASS_FIELDS = 6, MAX_ATTRIBUTES = 16 };

/* Added ids lie above the agent's, and below those of placeholders. Each is a hash of its entry, so
 * it means the same in every chunk, as the JDK's reader requires. */
static const uint64_t FIRST_ID = (uint64_t)1 << 54;

static bool equal(const char *a, const char *b) { return strcmp(a, b) == 0; }

static bool has_fields(const struct type *type, size_t count) {
    return type && type->field_count == count;
}

bool upgrade_begin(struct upgrade *upgrade, struct chunk *chunk) {
    const struct metadata *metadata = &chunk->metadata;
    *upgrade = (struct upgrade){.chunk = chunk,
                                .context = metadata_find(metadata, "sampler.types.Context"),
                                .series = metadata_find(metadata, "sampler.types.Series"),
                                .method = metadata_find(metadata, "jdk.types.Method"),
                                .added = {{metadata_find(metadata, "jdk.types.Symbol")},
                                          {metadata_find(metadata, "jdk.types.Package")},
                                          {metadata_find(metadata, "java.lang.Class")}}};
    const struct type *sample = metadata_find(metadata, "jdk.ExecutionSample");
    int context = metadata_field(sample, "context");
    return context >= 0 && sample->fields[context].is_pooled && upgrade->context &&
           has_fields(upgrade->added[UPGRADE_SYMBOLS].type, 1) &&
           has_fields(upgrade->added[UPGRADE_PACKAGES].type, 1) &&
           has_fields(upgrade->added[UPGRADE_CLASSES].type, CLASS_FIELDS);
}

bool upgrade_end(struct upgrade *upgrade) {
    for (int i = 0; i < UPGRADE_POOL_COUNT; i++) {
        map_free(&upgrade->added[i].ids);
        buffer_free(&upgrade->added[i].entries);
    }
    buffer_free(&upgrade->event);
    return !upgrade->failed;
}

bool upgrade_inlines(const struct upgrade *upgrade, const struct type *type) {
    return type && (type == upgrade->context || type == upgrade->series);
}

/* Sets *id. Returns the buffer that takes the entry's fields, or NULL if the pool has it already.
 */
static struct buffer *begin_entry(struct upgrade *upgrade, int which, const void *key, size_t size,
                                  uint64_t *id) {
    struct added_pool *pool = &upgrade->added[which];
    *id = FIRST_ID + hash_bytes(0, key, size) % FIRST_ID;
    if (map_get(&pool->ids, *id))
        return NULL;
    upgrade->failed |= !map_put(&pool->ids, *id, 1);
    jfr_put(&pool->entries, *id);
    return &pool->entries;
}

static uint64_t add_symbol(struct upgrade *upgrade, const char *text) {
    uint64_t id;
    struct buffer *out = begin_entry(upgrade, UPGRADE_SYMBOLS, text, strlen(text), &id);
    if (out)
        jfr_put_string(out, text);
    return id;
}

static uint64_t add_numbers(struct upgrade *upgrade, int which, const uint64_t *fields,
                            size_t count) {
    uint64_t id;
    struct buffer *out = begin_entry(upgrade, which, fields, count * sizeof *fields, &id);
    for (size_t i = 0; out && i < count; i++)
        jfr_put(out, fields[i]);
    return id;
}

/* A symbol with the text of a field, or 0 if it has none. */
static uint64_t add_text_of(struct upgrade *upgrade, const struct record *record, int field) {
    struct text text;
    pools_text(&upgrade->chunk->pools, record, field, &text);
    return text.size ? add_symbol(upgrade, text.bytes) : 0;
}

static uint64_t add_package(struct upgrade *upgrade, const char *class_name) {
    char package[LIMIT_NAME_BYTES];
    jfr_package_of(class_name, package, sizeof package);
    return add_numbers(upgrade, UPGRADE_PACKAGES, &(uint64_t){add_symbol(upgrade, package)}, 1);
}

/* Returns 0 if the method has a name of its own. */
static uint64_t add_stripped_class(struct upgrade *upgrade, const struct record *method) {
    struct pools *pools = &upgrade->chunk->pools;
    struct record holder;
    struct text library, name;
    if (!pools_follow_named(pools, method, "type", &holder) ||
        !jfr_is_stripped(pools_named_text(pools, &holder, "name", &library),
                         pools_named_text(pools, method, "name", &name)))
        return 0;
    uint64_t fields[CLASS_FIELDS] = {0};
    fields[1] = add_symbol(upgrade, STRIPPED_CLASS);
    fields[2] = add_package(upgrade, STRIPPED_CLASS);
    fields[4] = add_text_of(upgrade, &holder, metadata_field(holder.type, "libraryPath"));
    fields[5] = add_text_of(upgrade, &holder, metadata_field(holder.type, "buildId"));
    return add_numbers(upgrade, UPGRADE_CLASSES, fields, CLASS_FIELDS);
}

uint64_t upgrade_reference(struct upgrade *upgrade, const struct type *type, uint64_t offset,
                           size_t field) {
    const char *name = type->fields[field].name;
    bool is_package = type == upgrade->added[UPGRADE_CLASSES].type && equal(name, "package");
    if (!is_package && !(type == upgrade->method && equal(name, "type")))
        return 0;
    struct record entry;
    struct text text;
    input_seek(upgrade->chunk->in, offset, UINT64_MAX);
    if (!value_read_record(upgrade->chunk->in, type, &entry))
        return 0;
    return is_package ? add_package(upgrade,
                                    pools_named_text(&upgrade->chunk->pools, &entry, "name", &text))
                      : add_stripped_class(upgrade, &entry);
}

size_t upgrade_count(const struct upgrade *upgrade, const struct type *type) {
    for (int i = 0; i < UPGRADE_POOL_COUNT; i++)
        if (upgrade->added[i].type == type)
            return upgrade->added[i].ids.count;
    return 0;
}

void upgrade_put_entries(const struct upgrade *upgrade, const struct type *type,
                         struct buffer *out) {
    for (const struct added_pool *pool = upgrade->added; pool < upgrade->added + UPGRADE_POOL_COUNT;
         pool++) {
        if (pool->type == type) {
            buffer_append(out, pool->entries.data, pool->entries.size);
            out->failed |= pool->entries.failed;
        }
    }
}

/* Appends the struct that a field refers to. Its strings become symbols. */
static void put_inline(struct upgrade *upgrade, const struct record *event, int field) {
    const struct type *type = event->type->fields[field].type;
    struct record entry;
    bool exists = pools_follow(&upgrade->chunk->pools, event, field, &entry);
    for (int i = 0; i < (int)type->field_count; i++)
        jfr_put(&upgrade->event, !exists                     ? 0
                                 : type->fields[i].is_pooled ? entry.values[i]
                                                             : add_text_of(upgrade, &entry, i));
}

static void put_string(struct upgrade *upgrade, uint64_t offset) {
    struct input *in = upgrade->chunk->in;
    struct text text;
    input_seek(in, offset, UINT64_MAX);
    bool is_null = input_byte(in) == STRING_NULL;
    input_seek(in, offset, UINT64_MAX);
    value_read_string(in, &text, &(uint64_t){0});
    jfr_put_string(&upgrade->event, is_null ? NULL : text.bytes);
}

/* The events of format 1 have only numbers, pool ids and strings. */
const struct buffer *upgrade_event(struct upgrade *upgrade, uint64_t *offset) {
    struct input *in = upgrade->chunk->in;
    struct buffer *out = &upgrade->event;
    struct record event;
    buffer_clear(out);
    input_seek(in, *offset, UINT64_MAX);
    input_varint(in); /* The size. */
    const struct type *type = metadata_type(&upgrade->chunk->metadata, input_varint(in));
    bool is_read = type && value_read_record(in, type, &event);
    *offset = is_read ? input_tell(in) : UINT64_MAX;
    if (!is_read)
        return out;
    size_t start = jfr_begin_event(out, (enum jfr_type)type->id), extension = 0;
    for (int i = 0; i < (int)type->field_count; i++) {
        const struct field *field = &type->fields[i];
        extension = equal(field->name, "extensionSize") ? out->size : extension;
        if (field->is_pooled && upgrade_inlines(upgrade, field->type))
            put_inline(upgrade, &event, i);
        else if (field->encoding == ENCODING_STRING)
            put_string(upgrade, event.values[i]);
        else
            jfr_put(out, equal(field->name, "formatVersion") ? UPGRADED_VERSION
                                                             : value_number(&event, i));
    }
    if (extension && !out->failed)
        out->data[extension] = (uint8_t)(out->size - extension);
    jfr_end_event(out, start);
    upgrade->failed |= out->failed;
    return out;
}

/* The metadata's strings, which its elements refer to by index. Three are added at the end. */
enum { ADDED_CONSTANT_POOL, ADDED_TRUE, ADDED_SYMBOL_ID, ADDED_STRINGS };

struct strings {
    const char **all;
    uint64_t count; /* Without the added ones. */
};

static const char *string_at(const struct strings *strings, uint64_t index) {
    return index < strings->count ? strings->all[index] : "";
}

struct element {
    uint64_t name;
    size_t count;
    struct attribute {
        uint64_t key, value;
    } attributes[MAX_ATTRIBUTES + 1];
};

static struct attribute *find_attribute(struct element *element, const struct strings *strings,
                                        const char *key) {
    for (size_t i = 0; i < element->count; i++)
        if (equal(string_at(strings, element->attributes[i].key), key))
            return &element->attributes[i];
    return NULL;
}

static const struct type *type_named_by(const struct upgrade *upgrade,
                                        const struct strings *strings, const struct attribute *id) {
    return id ? metadata_type(&upgrade->chunk->metadata,
                              strtoull(string_at(strings, id->value), NULL, 10))
              : NULL;
}

static void upgrade_field(const struct upgrade *upgrade, const struct strings *strings,
                          const struct type *owner, struct element *field) {
    struct attribute *id = find_attribute(field, strings, "class");
    struct attribute *pooled = find_attribute(field, strings, "constantPool");
    if (pooled && upgrade_inlines(upgrade, type_named_by(upgrade, strings, id))) {
        *pooled = field->attributes[--field->count];
    } else if (id && !pooled && upgrade_inlines(upgrade, owner)) {
        id->value = strings->count + ADDED_SYMBOL_ID;
        field->attributes[field->count++] =
            (struct attribute){strings->count + ADDED_CONSTANT_POOL, strings->count + ADDED_TRUE};
    }
}

static void put_element(struct upgrade *upgrade, const struct strings *strings,
                        const struct type *owner, int depth, struct buffer *out) {
    struct input *in = upgrade->chunk->in;
    struct element element = {.name = input_varint(in)};
    for (uint64_t left = input_count(in); left > 0 && !in->fault; left--) {
        struct attribute attribute = {.key = input_varint(in)};
        attribute.value = input_varint(in);
        if (element.count < MAX_ATTRIBUTES)
            element.attributes[element.count++] = attribute;
    }
    if (equal(string_at(strings, element.name), "class"))
        owner = type_named_by(upgrade, strings, find_attribute(&element, strings, "id"));
    else if (equal(string_at(strings, element.name), "field"))
        upgrade_field(upgrade, strings, owner, &element);
    jfr_put(out, element.name);
    jfr_put(out, element.count);
    for (size_t i = 0; i < element.count; i++) {
        jfr_put(out, element.attributes[i].key);
        jfr_put(out, element.attributes[i].value);
    }
    uint64_t children = input_count(in);
    jfr_put(out, children);
    for (; children > 0 && !in->fault && depth <= LIMIT_NESTING; children--)
        put_element(upgrade, strings, owner, depth + 1, out);
}

void upgrade_put_metadata(struct upgrade *upgrade, struct buffer *out) {
    struct chunk *chunk = upgrade->chunk;
    struct input *in = chunk->in;
    input_seek(in, chunk->metadata_fields.start, chunk->metadata_fields.end);
    jfr_put(out, input_varint(in));     /* Start time */
    jfr_put(out, input_varint(in));     /* and duration. */
    jfr_put(out, input_varint(in) ^ 1); /* Other types need another id. */
    uint64_t count = input_count(in);
    struct strings strings = {.all = calloc(count + 1, sizeof *strings.all)};
    out->failed |= !strings.all;
    jfr_put(out, count + ADDED_STRINGS);
    /* The parsed metadata has the same strings, one after the other. */
    const struct buffer *parsed = &chunk->metadata.strings;
    for (size_t at = 0; strings.all && strings.count < count && at < parsed->size;) {
        struct text skipped;
        value_read_string(in, &skipped, &(uint64_t){0});
        const char *text = strings.all[strings.count++] = (const char *)parsed->data + at;
        jfr_put_string(out, text);
        at += strlen(text) + 1;
    }
    char symbol_id[24];
    snprintf(symbol_id, sizeof symbol_id, "%" PRIu64, upgrade->added[UPGRADE_SYMBOLS].type->id);
    jfr_put_string(out, "constantPool");
    jfr_put_string(out, "true");
    jfr_put_string(out, symbol_id);
    put_element(upgrade, &strings, NULL, 0, out);
    free((void *)strings.all);
}
