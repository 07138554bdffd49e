/* Divides the `memory` option among a recording's tables, and allocates them. Signal handlers use
 * these tables, so only one set can exist at a time. The writer thread only. */
#pragma once
#include "agent/sampling/sampling.h"

/* All zeros means that nothing is allocated. */
struct tables {
    struct capture capture;
    struct sampling *sampling;
    uint8_t *walker_memory;
    size_t walker_bytes;
    int64_t depth; /* The depth that the walkers have space for. */
};

/* Returns the bytes that are left of `memory` for a writer, or 0 if `depth` does not fit. */
size_t tables_writer_budget(const struct options *options, struct error *err);

/* `writer_bytes` is what a writer keeps for each thread. */
uint32_t tables_thread_capacity(const struct options *options, size_t writer_bytes);

/* tables_free must follow in either case. */
bool tables_allocate(struct tables *tables, const struct options *options, size_t writer_bytes,
                     struct error *err);

/* While sampling runs: replaces the walkers if options->depth differs from theirs. */
bool tables_set_depth(struct tables *tables, const struct options *options, struct error *err);

/* Once no signal handler can use them. */
void tables_free(struct tables *tables);
