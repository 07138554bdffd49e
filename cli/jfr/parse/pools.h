/* A chunk's constant pools. Only the entries' offsets are kept; they are decoded when asked for.
 * Every function here moves the input's cursor. */
#pragma once
#include "cli/jfr/parse/value.h"

struct pools {
    struct input *in;
    const struct metadata *metadata;
    struct map *offsets; /* For each of the metadata's types, from id to offset. */
    size_t type_count, entry_count;
    struct buffer pending; /* The entries from the last pools_parse, until pools_keep. */
};

/* Empties the pools for a new chunk. *pools must be all zeros, or have been used before. Returns
 * false when out of memory. */
bool pools_reset(struct pools *pools, struct input *in, const struct metadata *metadata);
void pools_free(struct pools *pools);

/* Reads a checkpoint, with the cursor just after its type. The entries up to the first fault are
 * held for pools_keep. */
bool pools_parse(struct pools *pools);

/* Adds the entries from the last pools_parse. Unless `trusted`, they never replace existing ones,
 * because a damaged checkpoint can yield wrong ids. Returns false when out of memory. */
bool pools_keep(struct pools *pools, bool trusted);

/* The map from id to offset for a type; and the offset of one entry, or 0. */
const struct map *pools_of(const struct pools *pools, const struct type *type);
uint64_t pools_offset(const struct pools *pools, const struct type *type, uint64_t id);

/* Decodes the entry that a field refers to, or the record that it holds inline. Returns false if
 * the field is -1 or the entry is null or missing. `out` may be `from`. */
bool pools_follow(struct pools *pools, const struct record *from, int field, struct record *out);

/* The text of a string field, or of a field that leads to a symbol or an enum value.
 * It is empty if there is none. */
void pools_text(struct pools *pools, const struct record *from, int field, struct text *out);

/* As pools_follow and pools_text, by the field's name. pools_named_text returns out->bytes. */
bool pools_follow_named(struct pools *pools, const struct record *from, const char *field,
                        struct record *out);
char *pools_named_text(struct pools *pools, const struct record *from, const char *field,
                       struct text *out);

/* The index of the field's text in `names`, or `otherwise`. `known` caches the result by pool
 * id. */
unsigned pools_choose(struct pools *pools, const struct record *from, int field, struct map *known,
                      const char *const *names, unsigned count, unsigned otherwise);

/* Whether any entry in the pool of that type has this text. */
bool pools_contain(struct pools *pools, const struct type *type, const char *text);
