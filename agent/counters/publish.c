#include "agent/counters/publish.h"

#include "agent/arch/safe_fetch.h"
#include "agent/base/clock.h"
#include "agent/base/fault_guard.h"
#include "agent/base/health.h"
#include "agent/base/log.h"
#include "agent/counters/grace_period.h"
#include "agent/counters/metrics.h"
#include "agent/counters/perf_memory.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/perf_counters.h"
#include <string.h>

/* How long one call keeps trying to add entries while the application is adding its own. */
#define TIMEOUT (20 * MILLISECOND)

/* The agent's health fields, followed by the application's metrics. */
static struct counter {
    uint32_t offset;       /* Of its value in PerfData, or 0 if it has no entry. */
    uint32_t batch_offset; /* Of its value in the batch being added, or 0 if not there. */
    bool is_text;
    bool is_name_taken; /* The application has an entry of that name, which ours would hide. */
} counters[HEALTH_FIELD_COUNT + METRIC_LIMIT];

static size_t own_size; /* Of all our entries. */
static bool is_full;

/* Entries that are added together. */
struct batch {
    struct buffer entries;
    uint32_t count;
    const char *first_left_out;
    size_t size_left_out;
};

void publish_copy(struct buffer *copy) {
    uintptr_t start = perf_counters_start();
    size_t size = start ? safe_fetch(vm.perf_end) - start : 0;
    buffer_clear(copy);
    if (size && buffer_reserve(copy, size) && safe_fetch_bytes(copy->data, start, size))
        copy->size = size;
}

static const char *name_of(unsigned index) {
    return index < HEALTH_FIELD_COUNT ? health_entry((enum health_field)index).name
                                      : metrics_at(index - HEALTH_FIELD_COUNT)->spec.name;
}

/* Returns false if the counter has no value yet. */
static bool read_counter(unsigned index, struct perf_entry *entry, char text[METRIC_TEXT_SIZE]) {
    if (index >= HEALTH_FIELD_COUNT)
        return metrics_get(metrics_at(index - HEALTH_FIELD_COUNT), entry, text);
    *entry = health_entry((enum health_field)index);
    return true;
}

static bool lacks_entry(unsigned index) {
    return !counters[index].offset && !counters[index].is_name_taken;
}

/* Updates the entries that exist. Returns whether some counter has a value but no entry. */
static bool write_values(uint8_t *start, unsigned total) {
    bool needs_entries = false;
    for (unsigned i = 0; i < total; i++) {
        struct perf_entry entry;
        char text[METRIC_TEXT_SIZE];
        if (!read_counter(i, &entry, text))
            continue;
        needs_entries |= lacks_entry(i);
        if (!counters[i].offset || counters[i].is_text != (entry.text != NULL))
            continue;
        void *place = start + counters[i].offset;
        if (!entry.text)
            atomic_store_explicit((_Atomic int64_t *)place, entry.value, memory_order_relaxed);
        else if (strncmp(place, entry.text, METRIC_TEXT_SIZE) != 0)
            strncpy(place, entry.text, METRIC_TEXT_SIZE - 1);
    }
    return needs_entries;
}

static void mark_taken_names(const uint8_t *start, size_t size, unsigned total) {
    struct perf_entry entry;
    for (struct perfdata data = perfdata_open(start, size); perfdata_next(&data, &entry);)
        for (unsigned i = 0; i < total; i++)
            if (lacks_entry(i) && strcmp(name_of(i), entry.name) == 0)
                counters[i].is_name_taken = true;
}

/* Encodes the missing entries, as far as they fit in `allowance` bytes. Even a constant gets room
 * for the longest text, since a redeployed application can give it another. */
static void plan_batch(struct batch *batch, size_t allowance, unsigned total) {
    for (unsigned i = 0; i < total; i++) {
        struct perf_entry entry;
        char text[METRIC_TEXT_SIZE];
        counters[i].batch_offset = 0;
        if (batch->first_left_out || !lacks_entry(i) || !read_counter(i, &entry, text))
            continue;
        size_t before = batch->entries.size;
        size_t value = perfdata_encode(&batch->entries, &entry, METRIC_TEXT_SIZE);
        if (batch->entries.size > allowance) {
            batch->first_left_out = name_of(i);
            batch->size_left_out = batch->entries.size - before;
            batch->entries.size = before;
        } else if (value) {
            counters[i].batch_offset = (uint32_t)value;
            counters[i].is_text = entry.text != NULL;
            batch->count++;
        }
    }
}

/* Our entries get at most half of what would be free without them. The rest is for those that the
 * JDK and the application have yet to add. */
static size_t allowance_of(size_t free_size) {
    return free_size > own_size ? (free_size - own_size) / 2 : 0;
}

static void report_full(const struct perf_memory *memory, const struct batch *batch) {
    is_full = true;
    perf_memory_note_overflow(memory, batch->size_left_out);
    log_warning("the agent's share of PerfData is full, so jstat will not see %s or later "
                "counters; they are still recorded. Raise -XX:PerfDataMemorySize",
                batch->first_left_out);
}

/* Returns false if the JVM has meanwhile put an entry of its own at `offset`. */
static bool add_entries_at(const struct perf_memory *memory, size_t offset, unsigned total) {
    struct batch batch = {0};
    mark_taken_names(memory->start, offset, total);
    plan_batch(&batch, allowance_of(memory->size - offset), total);
    bool is_added = !batch.count || perf_memory_append(memory, offset, &batch.entries, batch.count);
    if (is_added) {
        own_size += batch.entries.size;
        for (unsigned i = 0; i < total; i++)
            if (counters[i].batch_offset)
                counters[i].offset = (uint32_t)offset + counters[i].batch_offset;
        if (batch.first_left_out)
            report_full(memory, &batch);
    }
    buffer_free(&batch.entries);
    return is_added;
}

static void add_entries(uintptr_t start, unsigned total) {
    struct buffer scratch = {0};
    const struct perf_memory memory = {.start = (uint8_t *)start,
                                       .size = safe_fetch(vm.perf_end) - start,
                                       .top = (_Atomic uintptr_t *)vm.perf_top,
                                       .await_grace = grace_period_await,
                                       .context = &scratch};
    int64_t deadline = now() + TIMEOUT;
    size_t offset;
    do
        offset = perf_memory_find_end(&memory, deadline);
    while (offset && !add_entries_at(&memory, offset, total) && now() < deadline);
    buffer_free(&scratch);
}

void publish_all(void) {
    static bool has_notified;
    fault_guard_install();
    uintptr_t start = perf_counters_start();
    if (!start || !layout_has(vm.perf_top) || !grace_period_is_available()) {
        if (metrics_total() && !has_notified)
            log_notice("the JVM has no PerfData %s, so jstat will not see the counters; they are "
                       "still recorded",
                       start ? "that the agent can add to" : "(-XX:-UsePerfData)");
        has_notified |= metrics_total() > 0;
        return;
    }
    unsigned total = HEALTH_FIELD_COUNT + metrics_total();
    if (write_values((uint8_t *)start, total) && !is_full)
        add_entries(start, total);
}
