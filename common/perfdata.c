#include "common/perfdata.h"

#include <string.h>

const char *const perf_kind_names[PERF_KIND_END] = {"", "constant", "counter", "variable"};
const char *const perf_unit_names[PERF_UNIT_END] = {"",       "none",   "bytes", "ticks",
                                                    "events", "string", "hertz"};

/* HotSpot's PerfDataEntry. The name and the value follow it. */
struct entry {
    uint32_t size, name, vector_length;
    uint8_t type, flags, units, variability;
    uint32_t value;
};

struct perfdata perfdata_open(const void *bytes, size_t size) {
    struct perfdata data = {.bytes = bytes, .size = size};
    struct perf_prologue prologue = {0};
    if (size >= sizeof prologue)
        memcpy(&prologue, bytes, sizeof prologue);
    if (size < sizeof prologue || (memcmp(prologue.magic, "\0\0\0", 4) == 0))
        data.fault = "has no header yet";
    else if (memcmp(prologue.magic, "\xca\xfe\xc0\xc0", 4) != 0 || prologue.major_version != 2)
        data.fault = "is not PerfData of version 2";
    else if (!prologue.accessible)
        data.fault = "is still being written, as the JVM is starting";
    data.at = prologue.first_entry;
    data.left = prologue.entry_count;
    data.has_overflowed = prologue.overflow != 0;
    return data;
}

static const char *text_at(const uint8_t *entry, uint32_t size, uint32_t offset) {
    return offset < size && memchr(entry + offset, 0, size - offset) ? (const char *)entry + offset
                                                                     : NULL;
}

static bool read_entry(struct perfdata *data, struct perf_entry *out) {
    struct entry entry;
    if (data->at > data->size || data->size - data->at < sizeof entry)
        return false;
    const uint8_t *bytes = data->bytes + data->at;
    memcpy(&entry, bytes, sizeof entry);
    if (entry.size < sizeof entry || entry.size > data->size - data->at || !entry.units ||
        entry.units >= PERF_UNIT_END || !entry.variability || entry.variability >= PERF_KIND_END)
        return false;
    data->at += entry.size;
    *out = (struct perf_entry){.name = text_at(bytes, entry.size, entry.name),
                               .text = entry.type == 'B' ? text_at(bytes, entry.size, entry.value)
                                                         : NULL,
                               .kind = entry.variability,
                               .unit = entry.units};
    bool is_number = entry.type == 'J' && entry.value <= entry.size - sizeof out->value;
    if (is_number)
        memcpy(&out->value, bytes + entry.value, sizeof out->value);
    else if (entry.type == 'B' && !out->text && entry.value < entry.size)
        out->text = ""; /* A byte array that is not a string. */
    data->value = entry.value < entry.size ? bytes + entry.value : NULL;
    return out->name && (is_number || out->text);
}

bool perfdata_next(struct perfdata *data, struct perf_entry *entry) {
    if (data->fault || data->left == 0)
        return false;
    data->left--;
    if (!read_entry(data, entry))
        data->fault = "has an entry that is damaged, cut short or half written";
    return !data->fault;
}

static size_t align_entry(size_t size) { return (size + 7) & ~(size_t)7; }

size_t perfdata_encode(struct buffer *out, const struct perf_entry *entry, size_t text_size) {
    size_t name_size = strlen(entry->name) + 1,
           value = align_entry(sizeof(struct entry) + name_size),
           size = value + (entry->text ? align_entry(text_size) : sizeof entry->value);
    uint8_t *bytes = buffer_reserve(out, size);
    if (!bytes)
        return 0;
    struct entry header = {.size = (uint32_t)size,
                           .name = sizeof header,
                           .vector_length = entry->text ? (uint32_t)text_size : 0,
                           .type = entry->text ? 'B' : 'J',
                           .units = entry->text ? PERF_STRING : (uint8_t)entry->unit,
                           .variability = (uint8_t)entry->kind,
                           .value = (uint32_t)value};
    memset(bytes, 0, size);
    memcpy(bytes, &header, sizeof header);
    memcpy(bytes + header.name, entry->name, name_size);
    if (entry->text)
        memcpy(bytes + value, entry->text, strnlen(entry->text, text_size - 1));
    else
        memcpy(bytes + value, &entry->value, sizeof entry->value);
    out->size += size;
    return out->size - size + value;
}

bool perfdata_is_jvms(const char *name) {
    return strncmp(name, "java.", 5) == 0 || strncmp(name, "sun.", 4) == 0 ||
           strncmp(name, "com.sun.", 8) == 0;
}
