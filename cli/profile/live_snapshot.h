/* The agent lists all its live objects again and again. Only each JVM's latest list counts. */
#pragma once
#include "cli/profile/sample.h"

/* Notes an event of the census taken at that time. Returns false if a later one is known. */
bool live_snapshot_note(struct profile *profile, uint32_t jvm, uint64_t time);

/* Holds a sample of the latest census back until live_snapshot_finish adds it. */
void live_snapshot_hold(struct profile *profile, const struct sample *sample);
void live_snapshot_finish(struct profile *profile);

/* The range that an age lies in, as in "1s to 10s". */
const char *live_snapshot_age_bucket(uint64_t nanos);
