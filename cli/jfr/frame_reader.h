/* Turns the frames of a chunk's stacks into a profile's. Each is named once a chunk. */
#pragma once
#include "cli/jfr/parse/pools.h"
#include "cli/profile/profile.h"

enum { FRAME_CACHE_SLOTS = 1 << 15 };

/* Where a frame's type has each, or -1. */
struct frame_fields {
    int method, line, address, type;
};

struct frame_reader {
    struct profile *profile;
    struct pools *pools;
    bool native_means_c; /* For the JDK, the frame type "Native" is a Java native method. */
    struct map methods;  /* From a pool id to a number plus one, under what it matches. */
    struct map types;
    const struct type *frame_type; /* The one that `fields` and `recent` are for. */
    struct frame_fields fields;
    /* What a frame became is a number plus one, or a place in `runs`. */
    struct keyed_table sites; /* That, by what the profile's detail takes of the frame. */
    struct cached_frame {
        uint64_t head; /* That, by the bytes which hold those details. */
        uint32_t tail, frame;
    } * cache;
    struct buffer runs; /* Frames that debug files made of one: a count, then those. */
    bool out_of_memory;
};

void frame_reader_begin(struct frame_reader *reader, struct profile *profile, struct pools *pools);
void frame_reader_end(struct frame_reader *reader);

/* Reads up to *count frames of that type at the cursor, leaf first, into `frames`, which gets
 * room for one more. Sets *count to how many were read, and returns how many they became. */
size_t frame_reader_read(struct frame_reader *reader, const struct type *type, size_t *count,
                         struct buffer *frames);

/* The leaf that names the class in an event's field, plus one; or 0 if there is none. */
uint32_t frame_reader_class(struct frame_reader *reader, const struct record *event, int field);
