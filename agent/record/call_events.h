/* Encodes the counts of `calls` as JFR events. The writer only. */
#pragma once
#include "agent/jfr/event.h"
#include "agent/jfr/pools.h"

/* What each method has counted since the last call. */
void call_events_put_growth(struct pools *pools, struct buffer *events, int64_t ticks);

/* The methods that have become hot and have no event yet. */
void call_events_put_hot(struct pools *pools, struct buffer *events, int64_t ticks);

/* One that a thread has reported. */
void call_events_put_crossed(struct pools *pools, struct buffer *events,
                             const struct sample_event *event, uint32_t number);
