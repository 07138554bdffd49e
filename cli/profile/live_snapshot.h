/* The agent periodically writes a snapshot of all sampled objects that are still live. Only each
 * JVM's latest snapshot counts. */
#pragma once
#include "cli/profile/sample.h"

/* Notes an event of the snapshot taken at `time`, and discards the held samples of older ones.
 * Returns false if a later snapshot is known. */
bool live_snapshot_note(struct profile *profile, uint32_t jvm, uint64_t time);

/* Holds back a sample of the latest snapshot, until live_snapshot_finish adds it to the profile. */
void live_snapshot_hold(struct profile *profile, const struct sample *sample);
void live_snapshot_finish(struct profile *profile);

/* The range that an age lies in, as in "1s to 10s". */
const char *live_snapshot_age_bucket(uint64_t nanos);
