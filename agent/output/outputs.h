/* The destinations of one consumer's chunks: the file, the stream folder, the ring and the readers.
 * A failure of one does not affect the others. For one thread at a time. */
#pragma once
#include "agent/output/readers.h"
#include "agent/output/rotation.h"
#include "agent/output/stream_folder.h"

struct outputs {
    const struct options *options;
    struct rotation rotation;
    struct folder folder;
    struct ring ring;
    struct missed missed_by_ring;
    struct readers readers;
    struct chunk_image
        image; /* The open chunk, if the ring, the stream folder or a reader needs it. */
    bool image_lacks_pools;
    int64_t live_nanos;   /* The end time of the last chunk for the folder and the readers. */
    int64_t unwritten;    /* The samples that the file or the stream folder did not get. */
    struct error failure; /* The latest write error; empty once writing works again. */
};

/* `outputs` is all zeros. outputs_take_budget must follow on success, and outputs_close in either
 * case. */
bool outputs_open(struct outputs *outputs, const struct options *options, struct error *err);

/* Gives the ring and the readers their shares of `budget` bytes, and returns the rest. With
 * `favors_readers`, the readers get the ring's share if there is no ring. */
size_t outputs_take_budget(struct outputs *outputs, size_t budget, bool favors_readers);

/* The longest time between flushes. It is at most a second while a socket gets the flushes. */
int64_t outputs_flush_period(const struct outputs *outputs);

/* Gives the flush to every output. `opening` holds the events with which a chunk would begin at
 * this flush. Returns whether the next flush may add to the same chunk; if not, the caller must
 * call outputs_end_chunk first. */
bool outputs_append(struct outputs *outputs, const struct flush *flush,
                    const struct buffer *opening);
void outputs_end_chunk(struct outputs *outputs);

/* The bytes that ending the chunk would free, and all other bytes that the outputs hold. */
size_t outputs_chunk_memory(const struct outputs *outputs);
size_t outputs_other_memory(const struct outputs *outputs);

/* Whether a reader can join in the middle of this chunk. */
bool outputs_can_go_live(const struct outputs *outputs);

/* The file or FIFO, or "" with file=off. */
const char *outputs_path(const struct outputs *outputs);

void outputs_close(struct outputs *outputs);
