/* Writes a profile's threads and stacks as the constant pools of one chunk, for --portable. It uses
 * the agent's types, but only the frame types that the JDK has. */
#pragma once
#include "cli/profile/profile.h"
#include "common/jfr/encode.h"
#include "common/map.h"

enum {
    POOL_SYMBOLS,
    POOL_PACKAGES,
    POOL_CLASSES,
    POOL_METHODS,
    POOL_STACKS,
    POOL_THREADS,
    POOL_COUNT
};

/* Starts as all zeros but for the profile. */
struct pool_writer {
    const struct profile *profile;
    struct pool {
        struct buffer entries;
        struct map has;
    } pools[POOL_COUNT];
    struct map io_stacks; /* The ids of stacks that end in a system call. */
};

/* Each returns the pool id, and adds the entry if it is new. Viewers group by nothing but frames,
 * so a row's `io` becomes the stack's leaf, as in [poll socket 10.0.0.5:5432]. */
uint64_t pool_thread(struct pool_writer *writer, uint32_t thread);
uint64_t pool_stack(struct pool_writer *writer, uint32_t stack, uint32_t io);

/* If memory runs out, now or in an earlier call, sets out->failed. */
void pool_put_checkpoint(const struct pool_writer *writer, struct buffer *out);
void pool_free(struct pool_writer *writer);
