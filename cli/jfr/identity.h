/* Finds out which JVM a chunk is of. Not every chunk says so itself, and one file can hold the
 * chunks of several JVMs, or those of two recorders in one JVM. */
#pragma once
#include "cli/jfr/parse/chunk.h"
#include "cli/profile/profile.h"

/* Carried from chunk to chunk. Starts as all zeros. */
struct identity {
    struct jvm jvm; /* Its extent is the latest chunk's. */
    bool is_known;
    enum recorder recorder;             /* Of the latest chunk. */
    struct range spans[RECORDER_COUNT]; /* The time that each recorder's chunks of this JVM span. */
    uint64_t searched; /* No chunk before this offset names the JVM of the unnamed ones. */
};

enum recorder identity_recorder(struct chunk *chunk);

/* Reads what the chunk itself says. Returns false if it names no JVM. */
bool identity_read(struct jvm *jvm, struct chunk *chunk, struct profile *profile);

/* Moves on to the next chunk. Returns whether that is of another JVM than the one before. */
bool identity_advance(struct identity *identity, struct chunk *chunk, struct profile *profile);

/* async-profiler's option jfrsync, and Datadog, put their own chunks and the JDK's in one file, and
 * both cover the same time. Returns the time that the other of the two has covered so far, if the
 * latest chunk overlaps it; otherwise all zeros. */
struct range identity_shared_time(const struct identity *identity);
