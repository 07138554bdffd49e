/* The events of Datadog's profiler. Its files have the JDK's chunks, and then its own for the same
 * time. Where both recorders sampled one thing, Datadog's samples are used. */
#pragma once
#include "cli/jfr/event_kinds.h"

/* What Datadog's chunks in one recording sampled, and when. Starts as all zeros. */
struct datadog_survey {
    bool is_done;
    uint64_t start;       /* The offset of the recording's first chunk. */
    struct buffer chunks; /* The caller frees it. */
};

enum datadog_kind { DATADOG_CPU, DATADOG_WALL, DATADOG_ALLOC, DATADOG_KIND_COUNT };

/* What the samples of one chunk need, be it Datadog's or the JDK's. */
struct datadog {
    struct chunk *chunk;
    struct map states, modes;
    struct buffer epochs;
    struct range sampled[DATADOG_KIND_COUNT]; /* For the JDK's chunk: when Datadog sampled too. */
};

/* Always call datadog_end, which returns false if memory ran out. */
void datadog_begin(struct datadog *datadog, struct chunk *chunk, const struct identity *identity,
                   struct datadog_survey *survey, struct profile *profile);
bool datadog_end(struct datadog *datadog);

event_weigher datadog_weigh_cpu;
event_weigher datadog_weigh_wall;
event_weigher datadog_weigh_object;

/* Takes a sample of the JDK out of the views in which Datadog has samples of the same time. Returns
 * false if that leaves it in none. */
bool datadog_exclude(const struct datadog *datadog, struct sample *sample);
