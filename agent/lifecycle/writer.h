/* Gathers one consumer's events into flushes and chunks, and hands those to its outputs. The writer
 * thread only. */
#pragma once
#include "agent/lifecycle/status.h"
#include "agent/output/outputs.h"
#include "agent/output/ring_file.h"
#include "agent/record/jvm_info.h"
#include "agent/sampling/sampling.h"
#include "agent/sources/source_set.h"

/* What the writers of one recording have in common. */
struct writer_shared {
    struct source_environment environment;
    const struct sampling *sampling;
    struct jvm_info jvm;
    struct symbol_cache symbols;
    int64_t process_cpu; /* The process's CPU time that has been added to Health. */
    size_t memory;       /* The bytes that all writers hold, each as of its last flush. */
    bool has_flushed;    /* Whether any writer has flushed since the status was last published. */
};

struct writer {
    const struct options *options;
    struct writer_shared *shared;
    struct encoder encoder;
    struct source_set sources;
    struct outputs outputs;
    struct slow_saver saver;

    size_t budget;       /* For the encoder's tables and buffers. */
    bool counts_symbols; /* The shared symbols come out of this budget. */
    /* What this consumer's sources hold in the JVM, also out of this budget. */
    size_t sources_memory;
    size_t memory; /* This writer's part of shared->memory. */

    struct flush flush;
    struct buffer checkpoint;
    struct buffer opening; /* The events with which a chunk would begin at this flush. */
    int64_t reported[HEALTH_FIELD_COUNT]; /* The agent's counters at the last flush. */
    int64_t offered, accepted; /* Samples given to writer_add since then, and those that it kept. */
    bool is_failing;
    struct status status;
};

/* The bytes that a writer takes for each entry of the thread table. */
size_t writer_bytes_per_thread(void);

/* `writer` is all zeros. Opens the outputs and writes the first chunk; the memory for those is at
 * most `budget` bytes. On failure, nothing is left to free. */
bool writer_open(struct writer *writer, const struct options *options, struct writer_shared *shared,
                 size_t budget, struct error *err);

/* Changes the budget, which includes the ring and the readers' backlogs. The primary consumer's
 * also includes the shared symbols. Any other has a small one, so its readers get more of it. */
void writer_set_budget(struct writer *writer, size_t budget, bool is_primary);

/* Encodes a sample. Returns whether that filled the buffers, and so caused a flush. */
bool writer_add(struct writer *writer, const struct sample *sample);

/* Before the entry in the thread table is used for another thread. */
void writer_forget_thread(struct writer *writer, uint32_t thread);

/* Writes what has been encoded. A failure is counted, and reported once. */
void writer_flush(struct writer *writer, bool ends_chunk);

/* After the options have changed. Ends the chunk, so that each chunk has one set of settings. */
void writer_note_change(struct writer *writer, const struct options *before);

/* The socket gets the status, and then chunks. See readers_add. */
bool writer_add_reader(struct writer *writer, enum reader_kind kind, int socket, int64_t last,
                       struct error *err);

/* Writes the ring to a file. */
bool writer_save(struct writer *writer, const char *path, struct error *err);

/* When writer_save_slow should save the samples around slow scopes; INT64_MAX if never. */
int64_t writer_slow_due(const struct writer *writer);
void writer_save_slow(struct writer *writer);

/* Makes the last flush. The readers may then still be served. */
void writer_finish(struct writer *writer);

/* Closes the outputs and frees everything. */
void writer_close(struct writer *writer);
