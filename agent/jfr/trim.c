#include "agent/jfr/trim.h"

#include "agent/jfr/event.h"
#include "agent/jfr/flush.h"
#include "agent/jfr/scan.h"
#include "agent/jfr/wait_event.h"

/* Sums over the flush that is being trimmed, which ends with its Health event. */
struct totals {
    int64_t all_cpu, kept_cpu, kept_blocked;
    bool has_kept, has_cut;
};

static void trim_sample(struct trim *trim, struct scanned_event scanned, struct totals *totals,
                        struct buffer *out) {
    struct sample_event event = event_read_sample(scanned.fields);
    bool is_running = event.state == STATE_RUNNING;
    int64_t early = trim->from - event.ticks;
    totals->all_cpu += is_running ? event.weight : 0;
    totals->has_cut |= trim->excess > 0 || early > 0;
    if (trim->excess > 0 && event.ticks > trim->last_excess)
        trim->last_excess = event.ticks;
    if (trim->excess-- > 0 || (early > 0 && early >= event.span))
        return;
    if (early > 0) {
        event.weight -= (int64_t)((double)event.weight * (double)early / (double)event.span);
        event.waits -= event.waits * early / event.span;
        event.ticks += early;
        event.span -= early;
    }
    totals->has_kept = true;
    *(is_running ? &totals->kept_cpu : &totals->kept_blocked) += event.weight;
    event_put_sample(out, &event);
}

static void trim_health(const struct trim *trim, const uint8_t *at, const struct totals *totals,
                        struct buffer *out) {
    int64_t ticks = (int64_t)scan_number(&at), health[HEALTH_FIELD_COUNT];
    double share = totals->all_cpu ? (double)totals->kept_cpu / (double)totals->all_cpu : 1;
    for (int i = 0; i < HEALTH_FIELD_COUNT; i++)
        health[i] = (int64_t)((double)scan_number(&at) * (i == HEALTH_memory ? 1 : share));
    health[HEALTH_sampledTime] = totals->kept_cpu;
    health[HEALTH_blockedTime] = totals->kept_blocked;
    if (totals->has_kept || (!totals->has_cut && trim->excess <= 0 && ticks >= trim->from))
        flush_put_health(out, ticks, health);
}

static bool ends_after(struct scanned_event event, int64_t ticks) {
    uint64_t start = scan_number(&event.fields);
    return (int64_t)(start + (event_validity(event.type) == VALID_DURATION
                                  ? scan_number(&event.fields)
                                  : 0)) >= ticks;
}

int64_t trim_events(struct trim *trim, const struct buffer *events, struct buffer *out) {
    struct totals totals = {0};
    for (size_t at = 0; at < events->size;) {
        struct scanned_event event = scan_event(events->data + at);
        size_t end = (size_t)(event.end - events->data);
        if (event_is_sample(event.type)) {
            trim_sample(trim, event, &totals, out);
        } else if (wait_event_is(event.type)) {
            struct wait_event wait = wait_event_read(event.type, event.fields);
            if (wait_event_cut(&wait, trim->from))
                wait_event_put(out, &wait);
        } else if (event.type == JFR_HEALTH) {
            trim_health(trim, event.fields, &totals, out);
            totals = (struct totals){0};
        } else if (event_validity(event.type) == VALID_UNTIL_REPEATED ||
                   ends_after(event, trim->from)) {
            buffer_append(out, events->data + at, end - at);
        }
        at = end;
    }
    return trim->from > trim->last_excess ? trim->from : trim->last_excess;
}
