/* OpenTelemetry's ProfilesData, which is also the body of an export request: a resource with one
 * profile for each JVM. */
#include "cli/base/progress.h"
#include "cli/formats/export/catalog.h"
#include "cli/formats/export/protobuf.h"
#include <otlp.pb-c.h>
#include <stdlib.h>

struct entry {
    Otlp__Sample sample;
    uint32_t jvm, attributes[MAX_LABELS];
    uint64_t value;
};

struct writer {
    FILE *out;
    struct catalog catalog;
    /* Each holds encoded messages. */
    struct intern attributes, stacks, locations, functions, links;
    struct buffer scratch;
    bool failed;
};

static uint32_t add_message(struct writer *writer, struct intern *table,
                            const ProtobufCMessage *message) {
    if (table->count == 0)
        intern_add(table, "", 0);
    writer->scratch.size = 0;
    protobuf_append(&writer->scratch, message);
    uint32_t number = intern_add(table, writer->scratch.data, writer->scratch.size);
    writer->failed |= table->failed || writer->scratch.failed;
    return number;
}

static Otlp__Value value_of(struct label label) {
    Otlp__Value value = OTLP__VALUE__INIT;
    value.kind_case = label.text ? OTLP__VALUE__KIND_TEXT : OTLP__VALUE__KIND_NUMBER;
    if (label.text)
        value.text = (char *)label.text;
    else
        value.number = label.number;
    return value;
}

static uint32_t add_attribute(struct writer *writer, struct label label) {
    Otlp__Value value = value_of(label);
    Otlp__Attribute attribute = OTLP__ATTRIBUTE__INIT;
    attribute.key = catalog_string(&writer->catalog, label.key);
    attribute.value = &value;
    return add_message(writer, &writer->attributes, &attribute.base);
}

static ProtobufCBinaryData from_hex(const char *digits, uint8_t *room, size_t size) {
    for (size_t i = 0; i < size; i++)
        room[i] = (uint8_t)strtoul((char[]){digits[2 * i], digits[2 * i + 1], '\0'}, NULL, 16);
    return (ProtobufCBinaryData){size, room};
}

static uint32_t add_link(struct writer *writer, const struct folded_line *line) {
    struct span_ids ids = {0};
    uint8_t trace[sizeof ids.trace / 2], span[sizeof ids.span / 2];
    if (!catalog_ids(&writer->catalog, line, &ids))
        return 0;
    Otlp__Link link = OTLP__LINK__INIT;
    link.trace = from_hex(ids.trace, trace, sizeof trace);
    link.span = from_hex(ids.span, span, sizeof span);
    return add_message(writer, &writer->links, &link.base);
}

static void fill_entry(struct writer *writer, struct entry *entry, const struct folded_line *line) {
    const struct profile *profile = writer->catalog.lines->profile;
    Otlp__Stack stack = OTLP__STACK__INIT;
    stack.locations = (uint32_t *)catalog_stack(&writer->catalog, line, &stack.n_locations);
    struct label labels[MAX_LABELS];
    Otlp__Sample *sample = &entry->sample;
    otlp__sample__init(sample);
    sample->stack = add_message(writer, &writer->stacks, &stack.base);
    sample->n_attributes = catalog_labels(&writer->catalog, line, labels);
    for (size_t i = 0; i < sample->n_attributes; i++)
        entry->attributes[i] = add_attribute(writer, labels[i]);
    sample->link = add_link(writer, line);
    sample->attributes = entry->attributes;
    sample->values = &entry->value;
    sample->n_values = 1;
    entry->jvm =
        profile_threads(profile, NULL)[profile_rows(profile, NULL)[line->row].key.thread].jvm;
}

static void write_message(struct writer *writer, const Otlp__Data *data) {
    writer->scratch.size = 0;
    protobuf_append(&writer->scratch, &data->base);
    writer->failed |= writer->scratch.failed;
    if (!writer->failed)
        fwrite(writer->scratch.data, 1, writer->scratch.size, writer->out);
}

static Otlp__ValueType value_type(struct catalog *catalog, enum unit unit) {
    struct value_type names = catalog_value_type(catalog->lines->profile->selection.view, unit);
    Otlp__ValueType type = OTLP__VALUE_TYPE__INIT;
    type.type = catalog_string(catalog, names.type);
    type.unit = catalog_string(catalog, names.unit);
    return type;
}

static void write_origin(struct writer *writer, const struct jvm *jvm, Otlp__Profile *profile) {
    const struct profile *model = writer->catalog.lines->profile;
    const struct label labels[] = {
        {"service.name", .text = profile_name(model, jvm->name)},
        {"process.runtime.version", .text = profile_name(model, jvm->version)},
        {"process.pid", .number = jvm->pid}};
    enum { COUNT = sizeof labels / sizeof *labels };
    Otlp__Value values[COUNT];
    Otlp__Pair pairs[COUNT], *pointers[COUNT];
    Otlp__Resource resource = OTLP__RESOURCE__INIT;
    for (size_t i = 0; i < COUNT; i++) {
        values[i] = value_of(labels[i]);
        otlp__pair__init(&pairs[i]);
        pairs[i].key = (char *)labels[i].key;
        pairs[i].value = &values[i];
        if (labels[i].text ? *labels[i].text != '\0' : labels[i].number != 0)
            pointers[resource.n_attributes++] = &pairs[i];
    }
    resource.attributes = pointers;
    Otlp__Scope scope = OTLP__SCOPE__INIT;
    scope.name = "sampler";
    scope.version = SAMPLER_VERSION;
    Otlp__Scoped scoped = OTLP__SCOPED__INIT;
    scoped.scope = &scope;
    scoped.profiles = &profile;
    scoped.n_profiles = 1;
    Otlp__Origin origin = OTLP__ORIGIN__INIT;
    origin.resource = &resource;
    origin.scopes = &(Otlp__Scoped *){&scoped};
    origin.n_scopes = 1;
    Otlp__Data data = OTLP__DATA__INIT;
    data.origins = &(Otlp__Origin *){&origin};
    data.n_origins = 1;
    write_message(writer, &data);
}

static void write_jvms(struct writer *writer, struct entry *entries, size_t count,
                       Otlp__Sample **pointers) {
    const struct folded_lines *lines = writer->catalog.lines;
    size_t jvm_count;
    const struct jvm *jvms = profile_jvms(lines->profile, &jvm_count);
    for (size_t jvm = 0; jvm < jvm_count; jvm++) {
        Otlp__ValueType sample_type = value_type(&writer->catalog, lines->unit), period_type;
        Otlp__Profile profile = OTLP__PROFILE__INIT;
        profile.sample_type = &sample_type;
        profile.samples = pointers;
        for (size_t i = 0; i < count; i++)
            if (entries[i].jvm == jvm)
                pointers[profile.n_samples++] = &entries[i].sample;
        profile.start_nanos = jvms[jvm].extent.from;
        profile.duration_nanos = jvms[jvm].extent.to - jvms[jvm].extent.from;
        if (lines->profile->own_events) {
            period_type = value_type(&writer->catalog, UNIT_NS);
            profile.period_type = &period_type;
            profile.period = lines->per_sample;
        }
        if (profile.n_samples)
            write_origin(writer, &jvms[jvm], &profile);
    }
}

/* Adds the catalog's functions and locations. They are distinct in the fields that are written, so
 * interning keeps their numbers. */
static void add_places(struct writer *writer) {
    size_t count;
    const struct function *functions = keyed_rows(&writer->catalog.functions, &count);
    for (size_t i = 0; i < count; i++) {
        Otlp__Function function = OTLP__FUNCTION__INIT;
        function.name = functions[i].name;
        function.file = functions[i].file;
        add_message(writer, &writer->functions, &function.base);
    }
    const struct location *locations = keyed_rows(&writer->catalog.locations, &count);
    for (size_t i = 0; i < count; i++) {
        Otlp__Line line = OTLP__LINE__INIT;
        line.function = locations[i].function;
        line.number = locations[i].line;
        Otlp__Location location = OTLP__LOCATION__INIT;
        location.lines = &(Otlp__Line *){&line};
        location.n_lines = 1;
        enum frame_kind kind = locations[i].kind;
        struct label type = {"profile.frame.type", .text = kind == KIND_JAVA ? "jvm" : "native"};
        location.n_attributes = kind == KIND_JAVA || kind == KIND_NATIVE;
        location.attributes = &(uint32_t){location.n_attributes ? add_attribute(writer, type) : 0};
        add_message(writer, &writer->locations, &location.base);
    }
}

static size_t list(struct writer *writer, const struct intern *table, ProtobufCBinaryData **out) {
    size_t count = table->count ? table->count : 1;
    *out = calloc(count, sizeof **out);
    writer->failed |= !*out;
    for (uint32_t i = 0; *out && i < count; i++)
        (*out)[i].data = (uint8_t *)intern_get(table, i, &(*out)[i].len);
    return *out ? count : 0;
}

static void write_tables(struct writer *writer) {
    ProtobufCBinaryData nothing = {0, (uint8_t *)""};
    Otlp__Tables tables = OTLP__TABLES__INIT;
    tables.mappings = &nothing;
    tables.n_mappings = 1;
    tables.n_links = list(writer, &writer->links, &tables.links);
    tables.n_locations = list(writer, &writer->locations, &tables.locations);
    tables.n_functions = list(writer, &writer->functions, &tables.functions);
    tables.n_strings = list(writer, &writer->catalog.strings, &tables.strings);
    tables.n_attributes = list(writer, &writer->attributes, &tables.attributes);
    tables.n_stacks = list(writer, &writer->stacks, &tables.stacks);
    Otlp__Data data = OTLP__DATA__INIT;
    data.tables = &tables;
    write_message(writer, &data);
    free(tables.locations);
    free(tables.functions);
    free(tables.strings);
    free(tables.attributes);
    free(tables.stacks);
    free(tables.links);
}

bool otlp_write(FILE *out, const struct report *report, struct error *err) {
    const struct folded_lines *lines = report->lines;
    struct entry *entries = calloc(lines->count + 1, sizeof *entries);
    Otlp__Sample **pointers = calloc(lines->count + 1, sizeof(Otlp__Sample *));
    struct writer writer = {.out = out};
    catalog_begin(&writer.catalog, lines);
    struct rounding rounding = {0};
    size_t count = 0;
    for (size_t i = 0; entries && i < lines->count; i++) {
        progress_step(i, lines->count);
        entries[count].value = folded_round(lines, &rounding, lines->all[i].weight);
        if (entries[count].value)
            fill_entry(&writer, &entries[count++], &lines->all[i]);
    }
    bool fits = entries && pointers && !catalog_failed(&writer.catalog);
    if (fits) {
        write_jvms(&writer, entries, count, pointers);
        add_places(&writer);
        write_tables(&writer);
    }
    fits &= !writer.failed && !catalog_failed(&writer.catalog);
    free(entries);
    free(pointers);
    catalog_free(&writer.catalog);
    intern_free(&writer.attributes);
    intern_free(&writer.stacks);
    intern_free(&writer.links);
    intern_free(&writer.locations);
    intern_free(&writer.functions);
    buffer_free(&writer.scratch);
    return fits || error_out_of_memory(err);
}
