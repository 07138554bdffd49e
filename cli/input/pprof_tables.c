#include "cli/input/pprof_tables.h"

#include "cli/base/progress.h"
#include "cli/jfr/parse/limits.h"
#include <errno.h>
#include <inttypes.h>
#include <string.h>

/* The fields of Profile. */
enum {
    SAMPLE_TYPE = 1,
    SAMPLE,
    MAPPING,
    LOCATION,
    FUNCTION,
    STRING,
    START_NANOS = 9,
    DURATION_NANOS,
    PERIOD_TYPE,
    PERIOD,
    COMMENT,
    LAST_FIELD = 15,
};

struct field {
    uint64_t number, value; /* With `has_bytes`, the value is their count, and they come next. */
    bool has_bytes;
};

static bool read_varint(FILE *file, uint64_t *value) {
    *value = 0;
    for (int shift = 0, byte; shift < 64 && (byte = getc_unlocked(file)) != EOF; shift += 7) {
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

/* Fails if the field does not have the wire type that its number calls for. */
static bool read_field(FILE *file, struct field *field) {
    uint64_t tag;
    if (!read_varint(file, &tag))
        return false;
    uint64_t number = field->number = tag >> 3, wire = tag & 7;
    field->has_bytes = wire == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
    bool is_either = number == COMMENT || number > LAST_FIELD;
    return number && (field->has_bytes || wire == PROTOBUF_C_WIRE_TYPE_VARINT) &&
           (is_either || field->has_bytes == (number <= STRING || number == PERIOD_TYPE)) &&
           read_varint(file, &field->value);
}

bool pprof_tables_accept(const uint8_t *start, size_t count) {
    /* Text that starts with a line break parses too. But it has no byte 8, which is the tag of the
     * first field of nearly every message. */
    FILE *file = memchr(start, 8, count) ? fmemopen((void *)start, count, "r") : NULL;
    if (!file)
        return false;
    size_t fields = 0;
    bool is_valid = true;
    for (struct field field; is_valid && (size_t)ftell(file) < count; fields++) {
        if (!read_field(file, &field)) {
            is_valid = feof(file);
            break;
        }
        is_valid = fields > 1 || field.number <= LAST_FIELD;
        if (field.has_bytes &&
            (field.value > count || fseek(file, (long)field.value, SEEK_CUR) != 0))
            break;
    }
    fclose(file);
    return is_valid && fields > 0;
}

/* Iterates over the Profile's fields. */
struct parser {
    const struct import *import;
    uint64_t offset; /* Of the current field. */
    struct field field;
    struct buffer bytes;
    bool failed; /* The import's error says why. */
};

static bool fail(struct parser *parser, const char *cause) {
    parser->failed = true;
    if (ferror(parser->import->file))
        return error_set(parser->import->err, "%s; check the disk that holds it", strerror(errno));
    return error_set(parser->import->err, "pprof at byte %" PRIu64 ": %s", parser->offset, cause);
}

#define DAMAGED "a field is malformed; if the file is pprof at all, copy or write it again"
#define CUT_SHORT "the file is cut short, and names come last; copy or write it again"

static bool next_field(struct parser *parser) {
    const struct import *import = parser->import;
    parser->offset = (uint64_t)ftello(import->file);
    progress_step(parser->offset, import->size);
    if (parser->failed || parser->offset >= import->size)
        return false;
    if (!read_field(import->file, &parser->field))
        return fail(parser, feof(import->file) ? CUT_SHORT : DAMAGED);
    size_t size = parser->bytes.size = 0;
    if (parser->field.has_bytes && (size = parser->field.value) > (size_t)LIMIT_MESSAGE_MB << 20)
        return fail(parser, "a field is over the limit of " LIMIT_TEXT(LIMIT_MESSAGE_MB) " MB");
    uint8_t *room = buffer_reserve(&parser->bytes, size + 1);
    if (!room)
        return fail(parser, "out of memory");
    parser->bytes.size = size;
    return fread(room, 1, size, import->file) == size || fail(parser, CUT_SHORT);
}

/* The caller frees the message. */
static void *unpack(struct parser *parser, const ProtobufCMessageDescriptor *type) {
    void *message = protobuf_c_message_unpack(type, NULL, parser->bytes.size, parser->bytes.data);
    if (!message)
        fail(parser, DAMAGED);
    return message;
}

static void add_row(struct pprof_table *table, uint64_t id, const void *row, size_t size) {
    buffer_append(&table->rows, row, size);
    table->rows.failed |= !map_put(&table->indexes, id, table->rows.size / size);
}

const void *pprof_row(const struct pprof_table *table, uint64_t id, size_t row_size) {
    uint64_t index = map_get(&table->indexes, id);
    return index ? table->rows.data + (index - 1) * row_size : NULL;
}

static uint64_t note_string(struct pprof_tables *tables, int64_t index) {
    if ((uint64_t)index > tables->last_string)
        tables->last_string = (uint64_t)index;
    return (uint64_t)index;
}

static void add_type(struct pprof_tables *tables, struct parser *parser,
                     const Pprof__ValueType *message) {
    struct pprof_type type = {note_string(tables, message->type),
                              note_string(tables, message->unit)};
    if (parser->field.number == PERIOD_TYPE)
        tables->period_type = type;
    else if (tables->column_count < PPROF_MAX_COLUMNS)
        tables->columns[tables->column_count++] = type;
    else
        fail(parser, "it is over the limit of 64 sample types; a file that joins several profiles "
                     "must be merged with pprof -proto");
}

static void check_sample(struct pprof_tables *tables, struct parser *parser,
                         const Pprof__InputSample *sample) {
    for (size_t i = 0; i < sample->n_labels; i++)
        note_string(tables, sample->labels[i]->text);
    for (size_t i = 0; i < sample->n_values && i < PPROF_MAX_COLUMNS; i++) {
        if (sample->values[i] < 0)
            fail(parser, "a value is negative, as in a comparison; give sampler diff the two "
                         "profiles that it was made from");
        tables->smallest[i] = min_nonzero(tables->smallest[i], (uint64_t)sample->values[i]);
    }
}

static void add_location(struct pprof_tables *tables, const Pprof__Location *message) {
    struct pprof_location location = {message->mapping, message->address,
                                      tables->lines.size / sizeof(struct pprof_line),
                                      message->n_lines};
    for (size_t i = 0; i < message->n_lines; i++) {
        struct pprof_line line = {message->lines[i]->function, (uint64_t)message->lines[i]->number};
        buffer_append(&tables->lines, &line, sizeof line);
    }
    add_row(&tables->locations, message->id, &location, sizeof location);
}

static void add_function(struct pprof_tables *tables, const Pprof__Function *message) {
    struct pprof_function function = {
        note_string(tables, message->name ? message->name : message->system_name),
        note_string(tables, message->file)};
    add_row(&tables->functions, message->id, &function, sizeof function);
}

static void add_mapping(struct pprof_tables *tables, const Pprof__Mapping *message) {
    struct pprof_mapping mapping = {message->start, message->offset, (uint64_t)message->file};
    add_row(&tables->mappings, message->id, &mapping, sizeof mapping);
}

static void add_message(struct pprof_tables *tables, struct parser *parser) {
    static const ProtobufCMessageDescriptor *const types[LAST_FIELD + 1] = {
        [SAMPLE_TYPE] = &pprof__value_type__descriptor,
        [PERIOD_TYPE] = &pprof__value_type__descriptor,
        [SAMPLE] = &pprof__input_sample__descriptor,
        [MAPPING] = &pprof__mapping__descriptor,
        [LOCATION] = &pprof__location__descriptor,
        [FUNCTION] = &pprof__function__descriptor};
    uint64_t number = parser->field.number;
    void *message = number <= LAST_FIELD && types[number] ? unpack(parser, types[number]) : NULL;
    if (!message)
        return;
    if (number == SAMPLE)
        check_sample(tables, parser, message);
    else if (number == MAPPING)
        add_mapping(tables, message);
    else if (number == LOCATION)
        add_location(tables, message);
    else if (number == FUNCTION)
        add_function(tables, message);
    else
        add_type(tables, parser, message);
    protobuf_c_message_free_unpacked(message, NULL);
}

static void add_string(struct pprof_tables *tables, const struct buffer *bytes) {
    uint32_t start = (uint32_t)tables->strings.size;
    buffer_append(&tables->string_starts, &start, sizeof start);
    buffer_append(&tables->strings, bytes->data,
                  bytes->size < LIMIT_NAME_BYTES ? bytes->size : LIMIT_NAME_BYTES);
    buffer_append(&tables->strings, "", 1);
}

static void check_memory(const struct pprof_tables *tables, struct parser *parser) {
    const struct buffer *all[] = {&tables->mappings.rows,  &tables->functions.rows,
                                  &tables->locations.rows, &tables->lines,
                                  &tables->strings,        &tables->string_starts};
    size_t size = 0;
    for (size_t i = 0; i < sizeof all / sizeof(const struct buffer *); i++) {
        size += all[i]->size;
        if (all[i]->failed)
            fail(parser, "out of memory");
    }
    if (pprof_string_count(tables) > LIMIT_PPROF_ENTRIES ||
        tables->mappings.indexes.count > LIMIT_PPROF_ENTRIES ||
        tables->functions.indexes.count > LIMIT_PPROF_ENTRIES ||
        tables->locations.indexes.count > LIMIT_PPROF_ENTRIES)
        fail(parser, "its names or locations are over the limit of " LIMIT_TEXT(
                         LIMIT_PPROF_ENTRIES) "; make it smaller with pprof -proto -focus");
    if (size > (size_t)LIMIT_PPROF_TABLES_MB << 20)
        fail(parser, "its names and locations are over the limit of " LIMIT_TEXT(
                         LIMIT_PPROF_TABLES_MB) " MB; make it smaller with pprof -proto -focus");
}

bool pprof_tables_read(struct pprof_tables *tables, const struct import *import) {
    struct parser parser = {.import = import};
    for (rewind(import->file); next_field(&parser); check_memory(tables, &parser)) {
        if (parser.field.number == STRING)
            add_string(tables, &parser.bytes);
        else if (parser.field.number == START_NANOS)
            tables->start_nanos = (int64_t)parser.field.value;
        else if (parser.field.number == DURATION_NANOS)
            tables->duration_nanos = (int64_t)parser.field.value;
        else if (parser.field.number == PERIOD)
            tables->period = (int64_t)parser.field.value;
        else
            add_message(tables, &parser);
    }
    buffer_free(&parser.bytes);
    return !parser.failed;
}

bool pprof_tables_visit(const struct import *import,
                        bool (*visit)(void *context, const Pprof__InputSample *sample),
                        void *context) {
    struct parser parser = {.import = import};
    for (rewind(import->file); next_field(&parser);) {
        Pprof__InputSample *sample = parser.field.number == SAMPLE
                                         ? unpack(&parser, &pprof__input_sample__descriptor)
                                         : NULL;
        if (sample) {
            parser.failed = !visit(context, sample);
            pprof__input_sample__free_unpacked(sample, NULL);
        }
    }
    buffer_free(&parser.bytes);
    return !parser.failed;
}

const char *pprof_string(const struct pprof_tables *tables, uint64_t index) {
    const uint32_t *starts = (const uint32_t *)tables->string_starts.data;
    return index < pprof_string_count(tables) ? (const char *)tables->strings.data + starts[index]
                                              : "";
}

void pprof_tables_free(struct pprof_tables *tables) {
    struct pprof_table *all[] = {&tables->mappings, &tables->functions, &tables->locations};
    for (size_t i = 0; i < sizeof all / sizeof(struct pprof_table *); i++) {
        map_free(&all[i]->indexes);
        buffer_free(&all[i]->rows);
    }
    buffer_free(&tables->lines);
    buffer_free(&tables->strings);
    buffer_free(&tables->string_starts);
}
