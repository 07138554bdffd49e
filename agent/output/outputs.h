/* The places that chunks go to: the file, the stream folder, the ring and readers. A failure of one
 * costs the others nothing. For one thread at a time. */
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
    struct image image; /* The open chunk, if anything needs it. */
    bool image_lacks_pools;
    int64_t live_nanos;   /* Where the last chunk for the folder and the readers ended. */
    int64_t unwritten;    /* Samples. */
    struct error failure; /* The last, until writing works again. */
};

/* `outputs` is all zeros. outputs_take_budget must follow on success, and outputs_close in either
 * case. */
bool outputs_open(struct outputs *outputs, const struct options *options, struct error *err);

/* Gives the ring and the readers their shares of `budget` bytes, and returns the rest. With
 * `favors_readers`, the readers get the ring's share if there is no ring. */
size_t outputs_take_budget(struct outputs *outputs, size_t budget, bool favors_readers);

/* The longest time between flushes. Whoever follows by socket gets one each second at least. */
int64_t outputs_flush_period(const struct outputs *outputs);

/* `opening` holds the events with which a chunk would begin here. Returns whether the next flush
 * may add to this chunk; if not, outputs_end_chunk comes first. */
bool outputs_append(struct outputs *outputs, const struct flush *flush,
                    const struct buffer *opening);
void outputs_end_chunk(struct outputs *outputs);

/* The memory that ending the chunk would free, and the rest. */
size_t outputs_chunk_memory(const struct outputs *outputs);
size_t outputs_other_memory(const struct outputs *outputs);

/* Whether a reader can join in the middle of this chunk. */
bool outputs_can_go_live(const struct outputs *outputs);

/* The file or FIFO, or "" with file=off. */
const char *outputs_path(const struct outputs *outputs);

void outputs_close(struct outputs *outputs);
