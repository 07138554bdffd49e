/* All the sources as one consumer has them. Each function calls the source.h function of its name
 * for every source. The writer thread only. */
#pragma once
#include "agent/sources/source.h"

struct source_set {
    struct source_context of[SOURCE_COUNT];
    bool is_on[SOURCE_COUNT];
};

/* While the thread table exists. `set` is all zeros. Returns false when out of memory;
 * source_set_close must follow in either case, and source_set_configure on success. */
bool source_set_open(struct source_set *set, struct encoder *encoder,
                     const struct source_environment *environment);
void source_set_close(struct source_set *set);

void source_set_configure(struct source_set *set, const struct options *before);

/* Calls only the sample's own source. */
bool source_set_encode(struct source_set *set, const struct sample *sample);

int64_t source_set_poll(struct source_set *set, int64_t time);
void source_set_snapshot(struct source_set *set);
void source_set_flush(struct source_set *set, bool is_last);
void source_set_repeat(struct source_set *set);
void source_set_forget_thread(struct source_set *set, uint32_t thread);

/* The bytes held in the JVM by the sources that this consumer has on or, with NULL, by all. */
size_t source_set_memory(const struct source_set *set);

/* The bytes that a set takes for each entry of the thread table. */
size_t source_set_bytes_per_thread(void);
