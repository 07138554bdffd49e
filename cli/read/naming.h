/* Turns the frames of a chunk's stacks into a profile's. Each is named once a chunk. */
#pragma once
#include "cli/profile/profile.h"
#include "cli/read/pools.h"

enum { RECENT_FRAMES = 1 << 15 };

/* Where a frame's type has each, or -1. */
struct frame_fields {
    int method, line, address, type;
};

struct namer {
    struct profile *profile;
    struct pools *pools;
    bool native_means_c; /* For the JDK, the frame type "Native" is a Java native method. */
    struct map methods;  /* From a pool id to a number plus one, under what it matches. */
    struct map types;
    const struct type *frame_type; /* The one that `fields` and `recent` are for. */
    struct frame_fields fields;
    /* What a frame became is a number plus one, or a place in `runs`. */
    struct keyed sites; /* That, by what the profile's detail takes of the frame. */
    struct recent {
        uint64_t head; /* That, by the bytes which hold those details. */
        uint32_t tail, frame;
    } * recent;
    struct buffer runs; /* Frames that debug files made of one: a count, then those. */
    bool out_of_memory;
};

void naming_begin(struct namer *namer, struct profile *profile, struct pools *pools);
void naming_end(struct namer *namer);

/* Reads up to *count frames of that type at the cursor, leaf first, into `frames`, which gets
 * room for one more. Sets *count to how many were read, and returns how many they became. */
size_t naming_read(struct namer *namer, const struct type *type, size_t *count,
                   struct buffer *frames);

/* The leaf that names the class in an event's field, plus one; or 0 if there is none. */
uint32_t naming_class(struct namer *namer, const struct record *event, int field);
