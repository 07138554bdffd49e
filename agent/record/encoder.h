/* Turns samples into the JFR events and constant pools of one consumer. The writer thread only.
 * The functions that return an id add the entry to the pools if this chunk does not have it yet. */
#pragma once
#include "agent/jfr/event.h"
#include "agent/model/thread_ref.h"
#include "agent/record/frame_names.h"
#include "common/options.h"

struct encoder {
    const struct options *options; /* The consumer's. */
    struct pools pools;
    struct buffer events;  /* The events of the next flush. */
    int64_t origin;        /* The time of tick 0, on CLOCK_MONOTONIC. */
    unsigned chunk, flush; /* Sequence numbers of the open chunk and the next flush; never 0. */

    /* Since when the agent has sampled with the consumer's settings: `origin`, or for a follower
     * the `history_start` of the consumer whose settings it took. */
    int64_t history_start;

    /* What the next flush holds: its samples of time, and the Health fields that describe them. */
    int64_t samples, health[HEALTH_FIELD_COUNT];

    struct symbol_cache *symbols;
    struct encoded_thread *threads; /* By the index in the thread table. */
    uint8_t *tids_used;
    struct buffer scratch;
};

/* While the thread table exists. `encoder` is all zeros. Returns false when out of memory;
 * encoder_close must follow in either case. */
bool encoder_open(struct encoder *encoder, const struct options *options,
                  struct symbol_cache *symbols);
void encoder_close(struct encoder *encoder);

/* Right after a flush. Forgets the pools and frees their memory. */
void encoder_begin_chunk(struct encoder *encoder);

/* The bytes that encoder_begin_chunk would free. */
size_t encoder_chunk_memory(const struct encoder *encoder);

/* The bytes that an encoder takes for each entry of the thread table. */
size_t encoder_bytes_per_thread(void);

/* A time on CLOCK_MONOTONIC in the recording's ticks; 0 for one before its start. */
int64_t encoder_ticks(const struct encoder *encoder, int64_t time);

/* Whether this flush has yet to read the name of the thread with that index. */
bool encoder_needs_name(const struct encoder *encoder, uint32_t thread);

/* Whether the consumer's `thread` option selects the thread with that index. */
bool encoder_selects(struct encoder *encoder, uint32_t thread);

/* The same for a sample's thread. A virtual thread without a carrier goes by its own name. */
bool encoder_selects_sample(struct encoder *encoder, const struct sample *sample);

/* Returns the thread's pool id. On entry, *vm_tag is the tag of the sample's stack, or VM_TAG_COUNT
 * if it has none; in that case it is set to the tag that the thread's name implies, if any. */
uint64_t encoder_thread(struct encoder *encoder, uint32_t thread, enum vm_tag *vm_tag);

/* As encoder_selects and encoder_thread. The second returns 0 for no thread. */
bool encoder_selects_ref(struct encoder *encoder, const struct thread_ref *ref);
uint64_t encoder_thread_ref(struct encoder *encoder, const struct thread_ref *ref);

/* Before the entry in the thread table is used for another thread. */
void encoder_forget_thread(struct encoder *encoder, uint32_t thread);

struct encoded_stack {
    uint64_t id;
    enum vm_tag vm_tag; /* The part of the JVM that its leaf frames belong to, or VM_TAG_COUNT. */
    /* The encoder cut the stack, which was deeper than this consumer's `depth`. */
    bool is_truncated;
};

struct encoded_stack encoder_stack(struct encoder *encoder, const struct sample *sample);

struct event_context encoder_context(struct encoder *encoder, const struct context *context);

/* Leaves the target out unless this consumer has the option `targets`. */
struct event_io encoder_io(struct encoder *encoder, struct io_wait io);

/* Returns a pool id, or 0 if there is no virtual thread. */
uint64_t encoder_virtual_thread(struct encoder *encoder, const struct sample *sample);

/* Returns the fields that most events have, except the thread. The part of a sample's span that
 * lies before the consumer's start is cut off, and its weight is reduced to match. */
struct sample_event encoder_describe(struct encoder *encoder, const struct sample *sample);

/* As encoder_describe, with the thread. Returns false if the consumer has not selected the
 * thread. */
bool encoder_describe_with_thread(struct encoder *encoder, const struct sample *sample,
                                  struct sample_event *event);
