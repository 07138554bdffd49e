/* A chunk's metadata, which declares its types. The reader assumes no other layout. */
#pragma once
#include "cli/jfr/parse/input.h"
#include "common/buffer.h"
#include "common/map.h"

/* How one value is stored. A reference to a pool is a varint. */
enum encoding {
    ENCODING_VARINT,
    ENCODING_BYTE,
    ENCODING_FLOAT,
    ENCODING_DOUBLE,
    ENCODING_STRING,
    ENCODING_FIELDS,
    ENCODING_UNKNOWN,
};

struct field {
    const char *name, *description; /* Never NULL. */
    const struct type *type;        /* NULL if the metadata lacks it. */
    uint64_t type_id;
    enum encoding encoding;
    bool is_array, is_pooled, is_timespan, is_ticks, is_data_amount;
};

struct type {
    const char *name;
    uint64_t id;
    enum encoding encoding;
    bool is_event;
    bool only_varints; /* It has fields, and each is a single varint. */
    struct field *fields;
    size_t field_count;
};

/* All zeros is metadata with no types. */
struct metadata {
    struct type *types;
    size_t type_count;
    struct field *fields;
    struct buffer strings;
    struct map by_id;
};

/* Reads a metadata event, with the cursor just after its type and the limit at its end.
 * Replaces *metadata on success; otherwise leaves it alone, with the cause in in->fault. */
bool metadata_read(struct metadata *metadata, struct input *in);
void metadata_free(struct metadata *metadata);

/* Whether it is that of a chunk that only fills or separates: no type, or one that is no event. */
static inline bool metadata_is_blank(const struct metadata *metadata) {
    return !metadata->type_count || (metadata->type_count == 1 && !metadata->types[0].is_event);
}

/* These return NULL, or -1, for what the metadata does not declare. */
const struct type *metadata_type(const struct metadata *metadata, uint64_t id);
const struct type *metadata_find(const struct metadata *metadata, const char *name);
int metadata_field(const struct type *type, const char *name);
