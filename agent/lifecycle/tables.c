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

/* Each table gets 1/SHARE of `memory`, and the primary writer gets what is left. */
enum {
    QUEUE_SHARE = 16,
    THREADS_SHARE = 5,
    BLOCKED_SHARE = 16,
    WALKERS_SHARE = 4,
    ALIASES_SHARE = 32,
};
enum { MIN_WALKERS = 3, MIN_QUEUED_STACKS = 8 };
enum {
    MAX_QUEUE = 256 << 20,
    MAX_THREAD_TABLE = 256 << 20,
    MAX_ALIASES = 16 << 20,
    FIXED_TABLES = 2 << 20
};

/* In bytes, but for `walkers`. */
struct sizes {
    int64_t queue, threads, blocked, aliases, walkers, each_walker;
};

/* The default `memory` is to hold 20,000 threads, but a small one cannot spare so large a share. */
static int64_t thread_table_size(int64_t memory) {
    int64_t doubled = min_i64(max_i64(memory - (32 << 20), 0), 32 << 20);
    return min_i64((memory + doubled) / THREADS_SHARE, MAX_THREAD_TABLE);
}

static struct sizes divide(const struct options *options) {
    int64_t memory = options->memory;
    struct sizes sizes = {.queue = MAX_QUEUE,
                          .threads = thread_table_size(memory),
                          .blocked = memory / BLOCKED_SHARE,
                          .aliases = min_i64(memory / ALIASES_SHARE, MAX_ALIASES),
                          .each_walker =
                              (int64_t)(walker_size((unsigned)options->depth) + 63) / 64 * 64 +
                              CAPTURE_STACK_SIZE};
    while (sizes.queue > memory / QUEUE_SHARE)
        sizes.queue /= 2;
    /* A thread can be preempted in the middle of a walk, so there are more walkers than CPUs. */
    sizes.walkers = min_i64(min_i64(2 * sysconf(_SC_NPROCESSORS_ONLN) + 12, MAX_WALKERS),
                            memory / WALKERS_SHARE / sizes.each_walker);
    return sizes;
}

static bool fits_queue(int64_t depth, int64_t queue) {
    return queue >= MIN_QUEUED_STACKS * depth * (int64_t)sizeof(uint64_t);
}

static bool refuse_memory(const struct options *options, struct error *err) {
    return error_set(err, "memory=%" PRId64 "mb: the system will not give that much; lower it",
                     options->memory >> 20);
}

size_t tables_writer_budget(const struct options *options, struct error *err) {
    struct sizes sizes = divide(options);
    if (sizes.walkers >= MIN_WALKERS && fits_queue(options->depth, sizes.queue))
        return (size_t)(options->memory - sizes.queue - sizes.threads - sizes.blocked -
                        sizes.walkers * sizes.each_walker - sizes.aliases - FIXED_TABLES);
    error_set(err,
              "depth=%" PRId64 ": too deep for memory=%" PRId64 "mb; lower depth or raise memory",
              options->depth, options->memory >> 20);
    error_name_option(err, options_has(options, "depth") ? "depth" : "memory");
    return 0;
}

/* Gives the signal handlers all walkers but the first, and returns that one. NULL on failure. */
static struct walker *make_walkers(struct tables *tables, struct sizes sizes, int64_t depth) {
    size_t bytes = (size_t)(sizes.walkers * sizes.each_walker);
    uint8_t *memory = pages_map(bytes);
    if (!memory)
        return NULL;
    tables->walker_memory = memory;
    tables->walker_bytes = bytes;
    tables->depth = depth;
    capture_set_walkers(&tables->capture, memory + sizes.each_walker, (size_t)sizes.each_walker,
                        (unsigned)sizes.walkers - 1, (unsigned)depth);
    return walker_init(memory, (unsigned)depth);
}

uint32_t tables_thread_capacity(const struct options *options, size_t writer_bytes) {
    size_t thread_size = sizeof(struct thread) + sampling_bytes_per_thread() + writer_bytes;
    return (uint32_t)((size_t)thread_table_size(options->memory) / thread_size);
}

bool tables_allocate(struct tables *tables, const struct options *options, size_t writer_bytes,
                     struct error *err) {
    if (!tables_writer_budget(options, err))
        return false;
    struct sizes sizes = divide(options);
    struct queue *queue = &tables->capture.queue;
    struct walker *walker = make_walkers(tables, sizes, options->depth);
    queue_init(queue, pages_map((size_t)sizes.queue), (size_t)sizes.queue);
    if (!walker || !queue->bytes || !alias_start((size_t)sizes.aliases) ||
        !threads_start(tables_thread_capacity(options, writer_bytes)) ||
        !modules_start(jvm_address()))
        return refuse_memory(options, err);
    tables->sampling =
        sampling_create(options, &tables->capture, walker, (size_t)sizes.blocked, err);
    return tables->sampling != NULL;
}

bool tables_set_depth(struct tables *tables, const struct options *options, struct error *err) {
    if (options->depth == tables->depth)
        return true;
    if (!fits_queue(options->depth, (int64_t)tables->capture.queue.capacity))
        return error_set(err,
                         "depth=%" PRId64 ": too deep for the memory option with which sampling "
                         "began; lower depth, or end the other consumers first",
                         options->depth);
    uint8_t *old_memory = tables->walker_memory;
    size_t old_bytes = tables->walker_bytes;
    struct walker *walker = make_walkers(tables, divide(options), options->depth);
    if (!walker)
        return refuse_memory(options, err);
    sampling_set_walker(tables->sampling, walker);
    pages_unmap(old_memory, old_bytes);
    return true;
}

void tables_free(struct tables *tables) {
    sampling_destroy(tables->sampling);
    modules_stop();
    threads_stop();
    alias_stop();
    stubs_forget_all();
    unwind_rule_forget_all();
    pages_unmap(tables->capture.queue.bytes, tables->capture.queue.capacity);
    pages_unmap(tables->walker_memory, tables->walker_bytes);
}
