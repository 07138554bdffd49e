#include "agent/lifecycle/tables.h"

#include "agent/base/clock.h"
#include "agent/base/pages.h"
#include "agent/hotspot/alias.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/stubs.h"
#include "agent/symbols/modules.h"
#include "agent/unwind/unwind_rule.h"
#include <inttypes.h>
#include <unistd.h>

/* How `memory` is divided: each gets one part in so many, and the writer what is left. */
enum {
    QUEUE_SHARE = 16,
    THREADS_SHARE = 5,
    BLOCKED_SHARE = 16,
    WALKERS_SHARE = 4,
    ALIASES_SHARE = 32,
    MIN_WALKERS = 3,
    MIN_QUEUED = 8
};
enum {
    MAX_QUEUE = 256 << 20,
    MAX_THREAD_TABLE = 256 << 20,
    MAX_ALIASES = 16 << 20,
    FIXED_TABLES = 2 << 20
};

static uint8_t *walker_memory;
static size_t walker_bytes;

bool tables_allocate(const struct options *options, struct capture *capture,
                     struct sampling **sampling, size_t *rest, struct error *err) {
    int64_t memory = options->memory;
    int64_t each =
        (int64_t)(walker_size((unsigned)options->depth) + 63) / 64 * 64 + CAPTURE_STACK_SIZE;
    /* A thread can lose its processor in the middle of a walk, so there are some to spare. */
    int64_t walkers = min_i64(min_i64(2 * sysconf(_SC_NPROCESSORS_ONLN) + 12, MAX_WALKERS),
                              memory / WALKERS_SHARE / each);
    int64_t queue = MAX_QUEUE, threads = min_i64(memory / THREADS_SHARE, MAX_THREAD_TABLE);
    while (queue > memory / QUEUE_SHARE)
        queue /= 2;
    if (walkers < MIN_WALKERS || queue < MIN_QUEUED * options->depth * (int64_t)sizeof(uint64_t)) {
        error_set(err,
                  "depth=%" PRId64 ": too deep for memory=%" PRId64 "mb; lower depth "
                  "or raise memory",
                  options->depth, memory >> 20);
        return error_blame(err, options_has(options, "depth") ? "depth" : "memory");
    }

    walker_bytes = (size_t)(walkers * each);
    int64_t aliases = min_i64(memory / ALIASES_SHARE, MAX_ALIASES);
    *rest = (size_t)(memory - queue - threads - memory / BLOCKED_SHARE - walkers * each - aliases -
                     FIXED_TABLES);
    size_t thread_size = sizeof(struct thread) + sampling_bytes_per_thread();
    walker_memory = pages_map(walker_bytes);
    queue_init(&capture->queue, pages_map((size_t)queue), (size_t)queue);
    if (!walker_memory || !capture->queue.bytes || !alias_start((size_t)aliases) ||
        !threads_start((uint32_t)((size_t)threads / thread_size)) || !modules_start(jvm_address()))
        return error_set(err, "memory=%" PRId64 "mb: the system will not give that much; lower it",
                         memory >> 20);
    capture->walker_count = (unsigned)walkers - 1;
    for (int64_t i = 1; i < walkers; i++) {
        capture->walkers[i - 1].walker =
            walker_init(walker_memory + i * each, (unsigned)options->depth);
        capture->walkers[i - 1].stack_top = walker_memory + (i + 1) * each;
    }
    *sampling =
        sampling_create(options, capture, walker_init(walker_memory, (unsigned)options->depth),
                        (size_t)(memory / BLOCKED_SHARE), err);
    return *sampling != NULL;
}

void tables_free(struct capture *capture) {
    modules_stop();
    threads_stop();
    alias_stop();
    stubs_forget_all();
    unwind_rule_forget_all();
    pages_unmap(capture->queue.bytes, capture->queue.capacity);
    pages_unmap(walker_memory, walker_bytes);
    *capture = (struct capture){0};
    walker_memory = NULL;
}
