#include "cli/attach/perfdata.h"

#include "cli/attach/inside.h"
#include <string.h>

/* HotSpot's PerfDataPrologue and PerfDataEntry, in the machine's byte order. */
struct prologue {
    uint8_t magic[4], byte_order, major_version, minor_version, accessible;
    int32_t used, overflow;
    int64_t modified;
    uint32_t first_entry, entry_count;
};

struct entry {
    uint32_t size, name, vector_length;
    uint8_t type, flags, units, variability;
    uint32_t value;
};

bool perfdata_read(const struct process *process, const struct mapped *mapped,
                   struct buffer *perfdata) {
    return *mapped->perfdata && process_slurp(inside_open(process, mapped->perfdata), perfdata);
}

static const char *text_at(const uint8_t *entry, uint32_t size, uint32_t offset) {
    return offset < size && memchr(entry + offset, 0, size - offset) ? (const char *)entry + offset
                                                                     : NULL;
}

const char *perfdata_text(const struct buffer *perfdata, const char *name) {
    struct prologue prologue;
    struct entry entry;
    if (perfdata->size < sizeof prologue)
        return NULL;
    memcpy(&prologue, perfdata->data, sizeof prologue);
    if (memcmp(prologue.magic, "\xca\xfe\xc0\xc0", 4) != 0 || prologue.major_version != 2)
        return NULL;
    for (size_t at = prologue.first_entry;
         prologue.entry_count-- > 0 && at + sizeof entry <= perfdata->size; at += entry.size) {
        const uint8_t *bytes = perfdata->data + at;
        memcpy(&entry, bytes, sizeof entry);
        if (entry.size < sizeof entry || entry.size > perfdata->size - at)
            break;
        const char *its_name = text_at(bytes, entry.size, entry.name);
        if (its_name && entry.type == 'B' && strcmp(its_name, name) == 0)
            return text_at(bytes, entry.size, entry.value);
    }
    return NULL;
}
