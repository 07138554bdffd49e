#include "agent/record/counter_events.h"

#include "agent/counters/counters.h"
#include "common/hash.h"
#include "common/jfr/encode.h"

struct job {
    struct counter_events *changes;
    struct pools *pools;
    struct buffer *events;
    int64_t ticks;
};

static uint64_t series_id(struct pools *pools, uint64_t key, const struct perf_entry *entry) {
    uint64_t id = map_get(&pools->known, key);
    if (id)
        return id;
    uint64_t unit = pools_symbol(pools, perf_unit_names[entry->unit]),
             kind = pools_symbol(pools, perf_kind_names[entry->kind]);
    struct buffer *out = pools_add(pools, POOL_SERIES, &id);
    jfr_put_string(out, entry->name);
    jfr_put(out, unit);
    jfr_put(out, kind);
    return pools_remember(pools, key, id);
}

static void put_if_changed(void *context, const struct perf_entry *entry) {
    const struct job *job = context;
    if (entry->text && perfdata_is_jvms(entry->name))
        return;
    uint64_t key = hash_bytes(POOL_SERIES, entry->name, strlen(entry->name));
    uint64_t value = 1 | (entry->text ? hash_bytes(0, entry->text, strlen(entry->text))
                                      : hash_word(0, (uint64_t)entry->value));
    if (map_get(&job->changes->written, key) == value)
        return;
    map_put(&job->changes->written, key, value); /* Without memory, it is written again. */
    size_t start = jfr_begin_event(job->events, JFR_COUNTER);
    jfr_put(job->events, (uint64_t)job->ticks);
    jfr_put(job->events, series_id(job->pools, key, entry));
    jfr_put(job->events, (uint64_t)entry->value);
    jfr_put_string(job->events, entry->text);
    jfr_end_event(job->events, start);
}

void counter_events_put(struct counter_events *changes, struct pools *pools, struct buffer *events,
                        int64_t ticks) {
    counters_list(put_if_changed, &(struct job){changes, pools, events, ticks});
}

void counter_events_forget(struct counter_events *changes) { map_free(&changes->written); }
