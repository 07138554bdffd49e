#include "cli/read/naming.h"

#include "cli/debug/debug.h"
#include "cli/read/stand_ins.h"
#include "cli/read/varints.h"
#include <stdlib.h>
#include <string.h>

static const uint32_t IS_RUN = 1U << 31;

/* What the profile's detail takes of a frame in a file. The rest is 0. */
struct site {
    uint64_t method, type;
    uint32_t line, address;
};

struct spelling {
    struct text holder, name, descriptor, library, build_id;
};

void naming_begin(struct namer *namer, struct profile *profile, struct pools *pools) {
    const struct type *frame_types = metadata_find(pools->metadata, "jdk.types.FrameType");
    *namer = (struct namer){.profile = profile, .pools = pools};
    namer->native_means_c = pools_contain(pools, frame_types, "C++");
}

void naming_end(struct namer *namer) {
    map_free(&namer->methods);
    map_free(&namer->types);
    keyed_free(&namer->sites);
    buffer_free(&namer->runs);
    free(namer->recent);
}

/* A type that is not known by name counts as compiled. */
static enum frame_type type_of(struct namer *namer, const struct record *frame) {
    static const char *const names[] = {FRAME_TYPES(SCHEMA_AS_NAME)};
    return (enum frame_type)pools_choose(namer->pools, frame, metadata_field(frame->type, "type"),
                                         &namer->types, names, FRAME_TYPE_COUNT, FRAME_COMPILED);
}

static struct symbol read_symbol(struct namer *namer, const struct record *frame,
                                 struct spelling *texts) {
    struct pools *pools = namer->pools;
    struct record method, holder;
    struct symbol symbol = {
        .kind = KIND_MARKER, .holder = MARKER_CLASS, .name = UNKNOWN_METHOD_MARKER};
    if (!pools_follow_named(pools, frame, "method", &method) ||
        !*pools_named_text(pools, &method, "name", &texts->name) ||
        strcmp(texts->name.bytes, UNKNOWN_METHOD_MARKER) == 0)
        return symbol;
    symbol.name = texts->name.bytes;
    symbol.holder = symbol.library = "";
    if (pools_follow_named(pools, &method, "type", &holder)) {
        symbol.holder = pools_named_text(pools, &holder, "name", &texts->holder);
        symbol.library = pools_named_text(pools, &holder, "libraryPath", &texts->library);
        symbol.build_id = pools_named_text(pools, &holder, "buildId", &texts->build_id);
    }
    if (strcmp(symbol.holder, MARKER_CLASS) == 0)
        return symbol;

    enum frame_type type = type_of(namer, frame);
    bool is_c = !*symbol.holder || *symbol.library || type == FRAME_CPP || type == FRAME_KERNEL ||
                (type == FRAME_NATIVE && namer->native_means_c);
    symbol.kind = is_c ? KIND_NATIVE : KIND_JAVA;
    if (!is_c && strcmp(pools_named_text(pools, &method, "descriptor", &texts->descriptor),
                        UNKNOWN_DESCRIPTOR) != 0)
        symbol.descriptor = texts->descriptor.bytes;
    return symbol;
}

static struct frame frame_of(struct profile *profile, const struct symbol *symbol) {
    struct frame frame = {.method = profile_add_method(profile, symbol)};
    frame.matches = profile_match_recorded(profile, symbol);
    return frame;
}

/* What a frame has from its method alone. */
static struct frame method_of(struct namer *namer, const struct record *record, uint64_t id) {
    uint64_t known = map_get(&namer->methods, id);
    if (!known) {
        struct spelling texts;
        struct symbol symbol = read_symbol(namer, record, &texts);
        struct frame frame = frame_of(namer->profile, &symbol);
        known = ((uint64_t)frame.matches << 32 | frame.method) + 1;
        namer->out_of_memory |= !map_put(&namer->methods, id, known);
    }
    return (struct frame){.method = (uint32_t)(known - 1),
                          .matches = (uint32_t)((known - 1) >> 32)};
}

static uint32_t name_site(struct namer *namer, const struct record *record, struct site site) {
    struct profile *profile = namer->profile;
    struct frame frame = method_of(namer, record, site.method);
    if (profile_failed(profile))
        return 0;
    enum frame_kind kind = profile_methods(profile, NULL)[frame.method].kind;
    frame.type = type_of(namer, record);
    frame.line = kind == KIND_JAVA && site.line <= INT32_MAX ? site.line : 0;
    uint32_t run[DEBUG_MOST_FRAMES + 1] = {0};
    if (kind == KIND_NATIVE && profile->debug) {
        struct spelling texts;
        struct symbol symbol = read_symbol(namer, record, &texts);
        run[0] = (uint32_t)debug_frames(profile, &symbol, frame.type, site.address, run + 1);
    }
    if (run[0] == 0)
        return profile_add_frame(profile, frame) + 1;
    uint32_t place = (uint32_t)(namer->runs.size / sizeof *run);
    buffer_append(&namer->runs, run, (run[0] + 1) * sizeof *run);
    return namer->runs.failed ? 0 : IS_RUN | place;
}

static uint64_t field_value(const struct record *record, int field) {
    return field < 0 ? 0 : record->values[field];
}

/* Reads the frame at the cursor. Returns 0 if it cannot, or past the limit on work or memory. */
static uint32_t read_frame(struct namer *namer, const struct type *type,
                           struct frame_fields fields) {
    struct input *in = namer->pools->in;
    struct record record;
    if (!value_read_record(in, type, &record))
        return 0;
    struct site site = {field_value(&record, fields.method), field_value(&record, fields.type),
                        (uint32_t)field_value(&record, fields.line),
                        (uint32_t)field_value(&record, fields.address)};
    uint32_t number = keyed_add(&namer->sites, &site, sizeof site, &(uint32_t){0}, sizeof number);
    namer->out_of_memory |= keyed_failed(&namer->sites) || namer->runs.failed;
    if (namer->out_of_memory)
        return 0;
    uint32_t *known = (uint32_t *)namer->sites.rows.data + number;
    if (!*known && !input_exhausted(in)) {
        uint64_t place = input_tell(in);
        *known = name_site(namer, &record, site);
        input_seek(in, place, UINT64_MAX);
    }
    return *known;
}

/* Most frames are four varints in a few bytes, and were met a moment ago. This tells one by the
 * bytes of its method, or else of all its fields, and returns its size; or 0 for any other frame.
 */
static inline unsigned glance(const uint8_t *at, const uint8_t *end, bool is_method_enough,
                              struct recent *key) {
    const unsigned most = sizeof key->head + sizeof key->tail;
    unsigned ends = varint_ends(at, end), last = ends & (ends - 1);
    last &= last - 1;
    last &= last - 1;
    if (!last)
        return 0;
    unsigned size = (unsigned)__builtin_ctz(last) + 1;
    unsigned kept = is_method_enough ? (unsigned)__builtin_ctz(ends) + 1 : size;
    __extension__ unsigned __int128 bytes = varint_word(at + 8);
    bytes = (bytes << 64 | varint_word(at)) << (128 - 8 * kept) >> (128 - 8 * kept);
    *key = (struct recent){(uint64_t)bytes, (uint32_t)(bytes >> 64), 0};
    return kept <= most ? size : 0;
}

static struct frame_fields wanted_fields(const struct profile *profile, const struct type *type) {
    const struct detail *detail = &profile->detail;
    return (struct frame_fields){
        .method = metadata_field(type, "method"),
        .line = detail->lines || detail->java_lines ? metadata_field(type, "lineNumber") : -1,
        .address = profile->debug ? metadata_field(type, "bytecodeIndex") : -1,
        .type = detail->types ? metadata_field(type, "type") : -1,
    };
}

size_t naming_read(struct namer *namer, const struct type *type, size_t *count,
                   struct buffer *frames) {
    struct input *in = namer->pools->in;
    size_t most = *count * (namer->profile->debug ? DEBUG_MOST_FRAMES : 1) + 1, depth = 0, done = 0;
    uint32_t *to = (uint32_t *)buffer_reserve(frames, most * sizeof *to);
    if (namer->frame_type != type) {
        free(namer->recent);
        namer->recent = calloc(RECENT_FRAMES, sizeof *namer->recent);
        namer->frame_type = type;
        namer->fields = wanted_fields(namer->profile, type);
        in->spent += RECENT_FRAMES; /* A tiny chunk must not come free. */
    }
    namer->out_of_memory |= !to || !namer->recent;
    const struct frame_fields fields = namer->fields;
    const bool is_usual = type->only_varints && type->field_count == 4;
    const bool is_method_enough =
        fields.method == 0 && (fields.line & fields.address & fields.type) < 0;
    for (size_t wanted = namer->out_of_memory ? 0 : *count; done < wanted; done++) {
        struct recent key = {0};
        unsigned size = is_usual ? glance(in->at, in->end, is_method_enough, &key) : 0;
        struct recent *recent =
            &namer->recent[((key.head + key.tail) * 0x9e3779b97f4a7c15U >> 48) % RECENT_FRAMES];
        if (size && recent->frame && recent->head == key.head && recent->tail == key.tail) {
            key.frame = recent->frame;
            in->at += size;
        } else if (!(key.frame = read_frame(namer, type, fields))) {
            break;
        } else if (size) {
            *recent = key;
        }
        if (key.frame & IS_RUN) {
            const uint32_t *run = (const uint32_t *)namer->runs.data + (key.frame & ~IS_RUN);
            memcpy(to + depth, run + 1, *run * sizeof *run);
            depth += *run;
        } else {
            to[depth++] = key.frame - 1;
        }
    }
    *count = done;
    return depth;
}

uint32_t naming_class(struct namer *namer, const struct record *event, int field) {
    struct record holder;
    struct text name;
    if (!pools_follow(namer->pools, event, field, &holder) ||
        !*pools_named_text(namer->pools, &holder, "name", &name))
        return 0;
    struct symbol symbol = {.kind = KIND_CLASS, .holder = name.bytes};
    return profile_add_frame(namer->profile, frame_of(namer->profile, &symbol)) + 1;
}
