#include "cli/jfr/frame_reader.h"

#include "cli/jfr/copy/placeholders.h"
#include "cli/jfr/parse/varints.h"
#include "cli/symbols/debug_info.h"
#include "cli/symbols/function_names.h"
#include <stdlib.h>
#include <string.h>

static const uint32_t IS_RUN = 1U << 31;

/* The fields of a frame in the file that the profile's detail needs. The others are 0. */
struct site {
    uint64_t method, type;
    uint32_t line, address;
};

struct symbol_texts {
    struct text holder, name, descriptor, library, build_id;
    char better_name[1024];
};

void frame_reader_begin(struct frame_reader *reader, struct profile *profile, struct pools *pools) {
    const struct type *frame_types = metadata_find(pools->metadata, "jdk.types.FrameType");
    *reader = (struct frame_reader){.profile = profile, .pools = pools};
    reader->native_means_c = pools_contain(pools, frame_types, "C++");
}

void frame_reader_end(struct frame_reader *reader) {
    map_free(&reader->methods);
    map_free(&reader->types);
    keyed_free(&reader->sites);
    buffer_free(&reader->runs);
    free(reader->cache);
}

/* A type that is not known by name counts as compiled. */
static enum frame_type type_of(struct frame_reader *reader, const struct record *frame) {
    static const char *const names[] = {FRAME_TYPES(SCHEMA_AS_NAME)};
    return (enum frame_type)pools_choose(reader->pools, frame, metadata_field(frame->type, "type"),
                                         &reader->types, names, FRAME_TYPE_COUNT, FRAME_COMPILED);
}

static struct symbol read_symbol(struct frame_reader *reader, const struct record *frame,
                                 struct symbol_texts *texts) {
    struct pools *pools = reader->pools;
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
    if (*symbol.library)
        symbol.holder = basename(symbol.library);

    enum frame_type type = type_of(reader, frame);
    bool is_c = !*symbol.holder || *symbol.library || type == FRAME_CPP || type == FRAME_KERNEL ||
                (type == FRAME_NATIVE && reader->native_means_c);
    symbol.kind = is_c ? KIND_NATIVE : KIND_JAVA;
    if (!is_c && strcmp(pools_named_text(pools, &method, "descriptor", &texts->descriptor),
                        UNKNOWN_DESCRIPTOR) != 0)
        symbol.descriptor = texts->descriptor.bytes;
    return symbol;
}

static struct symbol with_better_name(struct symbol symbol, struct symbol_texts *texts) {
    if (symbol.kind == KIND_NATIVE &&
        function_names_find(&symbol, texts->better_name, sizeof texts->better_name))
        symbol.name = texts->better_name;
    return symbol;
}

static struct frame frame_of(struct profile *profile, const struct symbol *symbol) {
    struct frame frame = {.method = profile_add_method(profile, symbol)};
    frame.matches = profile_match_recorded(profile, symbol);
    return frame;
}

/* Returns a frame with only the fields that depend on the method. */
static struct frame method_of(struct frame_reader *reader, const struct record *record,
                              uint64_t id) {
    uint64_t known = map_get(&reader->methods, id);
    if (!known) {
        struct symbol_texts texts;
        struct symbol symbol = with_better_name(read_symbol(reader, record, &texts), &texts);
        struct frame frame = frame_of(reader->profile, &symbol);
        known = ((uint64_t)frame.matches << 32 | frame.method) + 1;
        reader->out_of_memory |= !map_put(&reader->methods, id, known);
    }
    return (struct frame){.method = (uint32_t)(known - 1),
                          .matches = (uint32_t)((known - 1) >> 32)};
}

static uint32_t name_site(struct frame_reader *reader, const struct record *record,
                          struct site site) {
    struct profile *profile = reader->profile;
    struct frame frame = method_of(reader, record, site.method);
    if (profile_failed(profile))
        return 0;
    enum frame_kind kind = profile_methods(profile, NULL)[frame.method].kind;
    frame.type = type_of(reader, record);
    frame.line = kind == KIND_JAVA && site.line <= INT32_MAX ? site.line : 0;
    uint32_t run[DEBUG_MAX_FRAMES + 1] = {0};
    if (kind == KIND_NATIVE && profile->debug) {
        struct symbol_texts texts;
        struct symbol symbol = read_symbol(reader, record, &texts);
        run[0] = (uint32_t)debug_info_frames(profile, &symbol, frame.type, site.address, run + 1);
    }
    if (run[0] == 0)
        return profile_add_frame(profile, frame) + 1;
    uint32_t place = (uint32_t)(reader->runs.size / sizeof *run);
    buffer_append(&reader->runs, run, (run[0] + 1) * sizeof *run);
    return reader->runs.failed ? 0 : IS_RUN | place;
}

static uint64_t field_value(const struct record *record, int field) {
    return field < 0 ? 0 : record->values[field];
}

/* Reads the frame at the cursor. Returns 0 if it cannot, or past the limit on work or memory. */
static uint32_t read_frame(struct frame_reader *reader, const struct type *type,
                           struct frame_fields fields) {
    struct input *in = reader->pools->in;
    struct record record;
    if (!value_read_record(in, type, &record))
        return 0;
    struct site site = {field_value(&record, fields.method), field_value(&record, fields.type),
                        (uint32_t)field_value(&record, fields.line),
                        (uint32_t)field_value(&record, fields.address)};
    uint32_t number = keyed_add(&reader->sites, &site, sizeof site, &(uint32_t){0}, sizeof number);
    reader->out_of_memory |= keyed_failed(&reader->sites) || reader->runs.failed;
    if (reader->out_of_memory)
        return 0;
    uint32_t *known = (uint32_t *)reader->sites.rows.data + number;
    if (!*known && !input_exhausted(in)) {
        uint64_t place = input_tell(in);
        *known = name_site(reader, &record, site);
        input_seek(in, place, UINT64_MAX);
    }
    return *known;
}

/* The fast path. Most frames are four short varints, and have been seen recently. Makes the cache
 * key from the raw bytes of the method's id or, unless `is_method_enough`, of all four fields.
 * Returns the frame's size in bytes, or 0 if it does not suit the cache. */
static inline unsigned cache_key(const uint8_t *at, const uint8_t *end, bool is_method_enough,
                                 struct cached_frame *key) {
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
    *key = (struct cached_frame){(uint64_t)bytes, (uint32_t)(bytes >> 64), 0};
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

size_t frame_reader_read(struct frame_reader *reader, const struct type *type, size_t *count,
                         struct buffer *frames) {
    struct input *in = reader->pools->in;
    size_t most = *count * (reader->profile->debug ? DEBUG_MAX_FRAMES : 1) + 1, depth = 0, done = 0;
    uint32_t *to = (uint32_t *)buffer_reserve(frames, most * sizeof *to);
    if (reader->frame_type != type) {
        free(reader->cache);
        reader->cache = calloc(FRAME_CACHE_SLOTS, sizeof *reader->cache);
        reader->frame_type = type;
        reader->fields = wanted_fields(reader->profile, type);
        in->spent += FRAME_CACHE_SLOTS; /* Count this as work, or many tiny chunks would be slow. */
    }
    reader->out_of_memory |= !to || !reader->cache;
    const struct frame_fields fields = reader->fields;
    const bool is_usual = type->only_varints && type->field_count == 4;
    const bool is_method_enough =
        fields.method == 0 && (fields.line & fields.address & fields.type) < 0;
    for (size_t wanted = reader->out_of_memory ? 0 : *count; done < wanted; done++) {
        struct cached_frame key = {0};
        unsigned size = is_usual ? cache_key(in->at, in->end, is_method_enough, &key) : 0;
        struct cached_frame *cache =
            &reader->cache[((key.head + key.tail) * 0x9e3779b97f4a7c15U >> 48) % FRAME_CACHE_SLOTS];
        if (size && cache->frame && cache->head == key.head && cache->tail == key.tail) {
            key.frame = cache->frame;
            in->at += size;
        } else if (!(key.frame = read_frame(reader, type, fields))) {
            break;
        } else if (size) {
            *cache = key;
        }
        if (key.frame & IS_RUN) {
            const uint32_t *run = (const uint32_t *)reader->runs.data + (key.frame & ~IS_RUN);
            memcpy(to + depth, run + 1, *run * sizeof *run);
            depth += *run;
        } else {
            to[depth++] = key.frame - 1;
        }
    }
    profile_mark_agent_thread(reader->profile, to, depth);
    *count = done;
    return depth;
}

uint32_t frame_reader_class(struct frame_reader *reader, const struct record *event, int field) {
    struct record holder;
    struct text name;
    if (!pools_follow(reader->pools, event, field, &holder) ||
        !*pools_named_text(reader->pools, &holder, "name", &name))
        return 0;
    struct symbol symbol = {.kind = KIND_CLASS, .holder = name.bytes};
    return profile_add_frame(reader->profile, frame_of(reader->profile, &symbol)) + 1;
}
