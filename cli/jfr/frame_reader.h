/* Converts the frames of a chunk's stacks to the profile's frames. Each distinct frame is resolved
 * once for each chunk. */
#pragma once
#include "cli/jfr/parse/pools.h"
#include "cli/profile/profile.h"

enum { FRAME_CACHE_SLOTS = 1 << 15 };

/* The indexes of a frame's fields; -1 for one that is missing or not needed. */
struct frame_fields {
    int method, line, address, type;
};

struct frame_reader {
    struct profile *profile;
    struct pools *pools;
    /* True for async-profiler. In the JDK's files, the frame type "Native" is a Java native
     * method. */
    bool native_means_c;
    struct map methods; /* From a pool id to (MATCHES_ bits << 32 | method number) + 1. */
    struct map types;
    const struct type *frame_type; /* The type that `fields` and `cache` were set up for. */
    struct frame_fields fields;
    /* `sites` and `cache` both map a frame in the file to its result: a frame number plus one, or
     * an index into `runs` with the bit IS_RUN. */
    struct keyed_table sites; /* Keyed by the decoded fields that the profile's detail needs. */
    struct cached_frame {
        uint64_t head; /* With `tail`, the key: the raw bytes of those fields. */
        uint32_t tail, frame;
    } * cache;
    struct buffer runs; /* Lists of inlined frames from debug files: a count, then the frames. */
    bool out_of_memory;
};

void frame_reader_begin(struct frame_reader *reader, struct profile *profile, struct pools *pools);
void frame_reader_end(struct frame_reader *reader);

/* Reads up to *count frames of that type at the cursor into `frames`, leaf first, and reserves room
 * for one more. Sets *count to the number read. Returns the number stored, which is larger if debug
 * files add inlined frames. */
size_t frame_reader_read(struct frame_reader *reader, const struct type *type, size_t *count,
                         struct buffer *frames);

/* Returns a frame for the class in an event's field, plus one; or 0 if there is none. */
uint32_t frame_reader_class(struct frame_reader *reader, const struct record *event, int field);
