#include "agent/jfr/flush.h"

#include "common/jfr/encode.h"

void flush_put_health(struct buffer *events, int64_t ticks,
                      const int64_t health[HEALTH_FIELD_COUNT]) {
    size_t start = jfr_begin_event(events, JFR_HEALTH);
    jfr_put(events, (uint64_t)ticks);
    for (int i = 0; i < HEALTH_FIELD_COUNT; i++)
        jfr_put(events, (uint64_t)health[i]);
    jfr_end_event(events, start);
}

void flush_count_missed(struct missed *missed, const struct flush *flush,
                        enum health_field reason) {
    missed->any = true;
    for (int i = 0; i < HEALTH_FIELD_COUNT; i++)
        missed->health[i] += flush->health[i];
    missed->health[reason] += flush->samples + flush->health[HEALTH_events];
    missed->health[HEALTH_sampledTime] = missed->health[HEALTH_blockedTime] = 0;
    missed->health[HEALTH_memory] = flush->health[HEALTH_memory];
}

struct flush_mark flush_add_missed(const struct flush *flush, const struct missed *missed) {
    struct flush_mark mark = {flush->events->size, flush->events->failed};
    if (missed->any)
        flush_put_health(flush->events, flush->start_ticks, missed->health);
    return mark;
}

void flush_rewind(const struct flush *flush, struct flush_mark mark) {
    flush->events->size = mark.size;
    flush->events->failed = mark.failed;
}
