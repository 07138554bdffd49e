/* Empties the sample queue into chunks, and hands those to the outputs. For one thread at a time,
 * which has the private descriptor table. */
#pragma once
#include "agent/capture/capture.h"
#include "agent/output/outputs.h"
#include "agent/sampling/sampling.h"

struct writer;

/* Once the timers are chosen. Opens the outputs and writes the first chunk. The
 * writer keeps its tables and buffers within `budget` bytes. Returns NULL on failure. */
struct writer *writer_open(const struct options *options, struct capture *capture,
                           const struct sampling *sampling, size_t budget, struct error *err);

/* Encodes the queued samples, and releases the entries of threads that have ended. */
void writer_drain(struct writer *writer);

/* The longest time between flushes, as of now. */
int64_t writer_flush_period(const struct writer *writer);

/* Writes what has been encoded. A failure is counted, and said once. */
void writer_flush(struct writer *writer);

/* After the options have changed. Ends the chunk, so that each has one set of settings. */
void writer_note_change(struct writer *writer);

/* The socket gets the status, and then chunks. See readers_add. */
bool writer_add_reader(struct writer *writer, enum reader_kind kind, int socket, int64_t last,
                       struct error *err);

/* Adds the counters whose values, as last read, have changed. */
void writer_note_counters(struct writer *writer);

/* Adds the methods that have become hot, and a census of the live objects as last swept. */
void writer_note_hot(struct writer *writer);
void writer_note_live(struct writer *writer);

/* Writes the ring to a file. */
bool writer_save(struct writer *writer, const char *path, struct error *err);

/* When writer_save_slow should write the samples around slow scopes; INT64_MAX if there are none.
 */
int64_t writer_slow_due(const struct writer *writer);
void writer_save_slow(struct writer *writer);

/* Returns whether a reader is about to take more. */
bool writer_serve_readers(struct writer *writer);

/* Whether the recording's owner has hung up. */
bool writer_is_abandoned(struct writer *writer);

/* Makes the last flush, and frees everything. */
void writer_close(struct writer *writer);
