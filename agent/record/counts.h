/* Encodes the counts of `calls` as JFR events. The writer only. */
#pragma once
#include "agent/record/event.h"
#include "agent/record/pools.h"

/* What each method has counted since the last call. */
void counts_put_growth(struct pools *pools, struct buffer *events, int64_t ticks);

/* The methods that have become hot and have no event yet. */
void counts_put_hot(struct pools *pools, struct buffer *events, int64_t ticks);

/* One that a thread has reported. */
void counts_put_crossed(struct pools *pools, struct buffer *events,
                        const struct sample_event *event, uint32_t number);
