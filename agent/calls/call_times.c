#include "agent/calls/call_times.h"

#include "agent/base/pages.h"
#include "agent/calls/call_clock.h"
#include <sched.h>
#include <unistd.h>

enum { BLOCK_SIZE = 256, POOL_BLOCKS = 1 << 18, MAX_STRIPES = 256 };

struct sums {
    _Atomic uint64_t begun, nanos, longest, thrown;
    _Atomic uint64_t unbinned; /* Calls that are in no bucket. */
};

/* One method on one CPU. Its rows, like a method's stripes, are block numbers, with 0 for none. */
struct stripe {
    struct sums sums;
    _Atomic uint32_t rows[HISTOGRAM_ROWS];
};

struct row {
    _Atomic uint64_t counts[HISTOGRAM_ROW_SIZE];
};

_Static_assert(sizeof(struct stripe) <= BLOCK_SIZE && sizeof(struct row) <= BLOCK_SIZE, "a block");

struct timer {
    _Atomic int64_t since;   /* The reading of the clock when it was switched on; 0 while off. */
    atomic_uint ended_waits; /* Those that take_wait has yet to take. */
    struct sums spare;       /* For when there is no memory for any stripe. */
    _Atomic uint32_t stripes[];
};

/* Stripes and rows have a pool each. So a thread that is held up until its block has been released
 * and used again can only add one call to the wrong count. */
struct pool {
    uint8_t *blocks;
    uint32_t *free; /* A stack of released blocks. */
    uint32_t free_count, used;
};

static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static struct pool stripe_pool, row_pool;
static atomic_size_t bytes_taken, allowance;

/* These are set before timer_count first rises. */
static uint8_t *timers;
static unsigned stripe_count;
static size_t timer_size;
static _Atomic uint32_t timer_count;

static void *block_at(const struct pool *pool, uint32_t block) {
    return pool->blocks + (size_t)block * BLOCK_SIZE;
}

static struct timer *timer_at(uint32_t number) {
    return (struct timer *)(timers + number * timer_size);
}

static void add(_Atomic uint64_t *count, uint64_t amount) {
    atomic_fetch_add_explicit(count, amount, memory_order_release);
}

/* Fills *place with a block unless it has one, or that would take more than `limit` bytes in all.
 * Returns what it then holds. */
static uint32_t allocate(struct pool *pool, _Atomic uint32_t *place, size_t limit) {
    if (bytes_taken + BLOCK_SIZE > limit)
        return *place;
    pthread_mutex_lock(&pool_lock);
    if (!*place && (pool->free_count || pool->used + 1 < POOL_BLOCKS)) {
        *place = pool->free_count ? pool->free[--pool->free_count] : ++pool->used;
        bytes_taken += BLOCK_SIZE;
    }
    pthread_mutex_unlock(&pool_lock);
    return *place;
}

static void give_back(struct pool *pool, uint32_t block) {
    pthread_mutex_lock(&pool_lock);
    pool->free[pool->free_count++] = block;
    bytes_taken -= BLOCK_SIZE;
    pthread_mutex_unlock(&pool_lock);
}

static struct stripe *stripe_at(struct timer *timer, unsigned index) {
    uint32_t block = timer->stripes[index];
    return block ? block_at(&stripe_pool, block) : NULL;
}

/* The second half of the memory is kept for what no other CPU's stripe can stand in for. */
static __attribute__((noinline)) struct stripe *add_stripe(struct timer *timer, unsigned own) {
    struct stripe *stripe = NULL;
    allocate(&stripe_pool, &timer->stripes[own], allowance / 2);
    for (unsigned i = 0; i < stripe_count && !stripe; i++)
        stripe = stripe_at(timer, (own + i) & (stripe_count - 1));
    if (stripe)
        return stripe;
    allocate(&stripe_pool, &timer->stripes[own], allowance);
    return stripe_at(timer, own);
}

static inline struct stripe *find_stripe(struct timer *timer) {
    unsigned own = (unsigned)sched_getcpu() & (stripe_count - 1);
    struct stripe *stripe = stripe_at(timer, own);
    return stripe ? stripe : add_stripe(timer, own);
}

/* May move *stripe to the one that has the row. Returns a block number, or 0. */
static uint32_t find_row(struct timer *timer, struct stripe **stripe, unsigned index) {
    _Atomic uint32_t *place = &(*stripe)->rows[index];
    uint32_t block = *place;
    if (block || (block = allocate(&row_pool, place, allowance / 2)))
        return block;
    for (unsigned i = 0; i < stripe_count; i++) {
        struct stripe *other = stripe_at(timer, i);
        if (other && (block = other->rows[index])) {
            *stripe = other;
            return block;
        }
    }
    return allocate(&row_pool, place, allowance);
}

/* The method's timer, if it has been on since that reading of the clock. */
static inline struct timer *timer_since(uint32_t number, int64_t start) {
    int64_t since = number < timer_count ? timer_at(number)->since : 0;
    return since && start >= since ? timer_at(number) : NULL;
}

/* The calling thread's wait for the monitor of the method that it is about to enter. It holds a
 * length rather than only a start, so a wait that is left here because the stack overflowed on
 * entry cannot add more than its own time to the next call. */
static _Thread_local struct ended_wait {
    const struct timer *timer;
    int64_t start, length;
} ended_wait;

/* Returns the length in the clock's units, or 0 if there is no such wait. */
static __attribute__((noinline)) int64_t take_wait(struct timer *timer) {
    struct ended_wait *wait = &ended_wait;
    if (wait->timer != timer)
        return 0;
    wait->timer = NULL;
    timer->ended_waits--;
    return wait->start >= timer->since ? wait->length : 0;
}

int64_t call_times_enter(uint32_t number) {
    int64_t start = call_clock_read();
    struct timer *timer = timer_since(number, start);
    if (!timer)
        return 0;
    int64_t waited = timer->ended_waits ? take_wait(timer) : 0;
    if (waited)
        return start - waited;
    struct stripe *stripe = find_stripe(timer);
    add(stripe ? &stripe->sums.begun : &timer->spare.begun, 1);
    return start;
}

void call_times_end_wait(uint32_t number, int64_t start) {
    struct timer *timer = timer_since(number, start);
    if (!timer)
        return;
    timer->ended_waits++;
    ended_wait = (struct ended_wait){timer, start, max_i64(call_clock_read() - start, 1)};
}

/* `nanos` is added last, and drained first: it tells that the stripe has something to drain. */
int64_t call_times_leave(uint32_t number, int64_t start, bool has_thrown) {
    uint64_t nanos = (uint64_t)call_clock_since(start);
    struct timer *timer = timer_since(number, start);
    if (!timer)
        return 0;
    unsigned bucket = histogram_bucket(nanos);
    struct stripe *stripe = find_stripe(timer);
    uint32_t block = stripe ? find_row(timer, &stripe, bucket / HISTOGRAM_ROW_SIZE) : 0;
    struct sums *sums = stripe ? &stripe->sums : &timer->spare;
    struct row *row = block_at(&row_pool, block);
    add(block ? &row->counts[bucket % HISTOGRAM_ROW_SIZE] : &sums->unbinned, 1);
    if (has_thrown)
        add(&sums->thrown, 1);
    for (uint64_t longest = sums->longest;
         nanos > longest && !atomic_compare_exchange_weak(&sums->longest, &longest, nanos);)
        continue;
    add(&sums->nanos, nanos);
    return (int64_t)nanos;
}

size_t call_times_size_of_method(void) { return timer_size; }

static bool map_tables(void) {
    size_t blocks = (size_t)POOL_BLOCKS * BLOCK_SIZE, stack = POOL_BLOCKS * sizeof(uint32_t);
    uint8_t *all =
        pages_reserve(2 * (blocks + stack) + CALL_TIMES_MAX_METHODS * call_times_size_of_method());
    if (!all)
        return false;
    stripe_pool = (struct pool){.blocks = all, .free = (uint32_t *)(all + blocks)};
    all += blocks + stack;
    row_pool = (struct pool){.blocks = all, .free = (uint32_t *)(all + blocks)};
    timers = all + blocks + stack;
    return true;
}

bool call_times_extend(uint32_t methods) {
    if (methods > CALL_TIMES_MAX_METHODS || (!timers && !map_tables()))
        return false;
    timer_count = methods;
    return true;
}

void call_times_allow(size_t bytes) {
    allowance = bytes;
    if (timer_size)
        return;
    long cpus = sysconf(_SC_NPROCESSORS_CONF);
    for (stripe_count = 2; stripe_count < cpus && stripe_count < MAX_STRIPES;)
        stripe_count *= 2;
    timer_size = sizeof(struct timer) + stripe_count * sizeof(uint32_t);
}

size_t call_times_memory(void) { return bytes_taken; }

void call_times_switch(uint32_t number, bool is_on) {
    timer_at(number)->since = is_on ? call_clock_read() : 0;
}

/* Leaves a count of 0 unwritten, so its cache line stays with the CPU that uses it. */
static uint64_t take(_Atomic uint64_t *count) { return *count ? atomic_exchange(count, 0) : 0; }

static void drain_row(uint32_t block, unsigned index, struct call_times *times) {
    struct row *row = block_at(&row_pool, block);
    for (unsigned i = 0; i < HISTOGRAM_ROW_SIZE; i++) {
        uint64_t count = take(&row->counts[i]);
        times->calls += count;
        if (count)
            histogram_add(&times->histogram, index * HISTOGRAM_ROW_SIZE + i, count);
    }
}

static bool drain_sums(struct sums *sums, struct call_times *times) {
    uint64_t nanos = take(&sums->nanos);
    if (nanos)
        call_times_add(times, &(struct call_times){take(&sums->unbinned), take(&sums->thrown),
                                                   nanos, .longest = take(&sums->longest)});
    return nanos != 0;
}

/* The calls that have begun are taken last, so they include all that have ended. */
uint64_t call_times_drain(uint32_t number, struct call_times *times) {
    struct timer *timer = timer_at(number);
    drain_sums(&timer->spare, times);
    for (unsigned i = 0; i < stripe_count; i++) {
        struct stripe *stripe = stripe_at(timer, i);
        if (!stripe || !drain_sums(&stripe->sums, times))
            continue;
        for (unsigned index = 0; index < HISTOGRAM_ROWS; index++)
            if (stripe->rows[index])
                drain_row(stripe->rows[index], index, times);
    }
    uint64_t begun = take(&timer->spare.begun);
    for (unsigned i = 0; i < stripe_count; i++)
        if (timer->stripes[i])
            begun += take(&stripe_at(timer, i)->sums.begun);
    return begun;
}

void call_times_release(uint32_t number) {
    struct call_times dropped = {0};
    call_times_drain(number, &dropped);
    buffer_free(&dropped.histogram);
    struct timer *timer = timer_at(number);
    for (unsigned i = 0; i < stripe_count; i++) {
        uint32_t block = atomic_exchange(&timer->stripes[i], 0);
        if (!block)
            continue;
        struct stripe *stripe = block_at(&stripe_pool, block);
        for (unsigned index = 0; index < HISTOGRAM_ROWS; index++)
            if (stripe->rows[index])
                give_back(&row_pool, atomic_exchange(&stripe->rows[index], 0));
        give_back(&stripe_pool, block);
    }
}

void call_times_add(struct call_times *sum, const struct call_times *more) {
    sum->calls += more->calls;
    sum->thrown += more->thrown;
    sum->nanos += more->nanos;
    sum->longest = more->longest > sum->longest ? more->longest : sum->longest;
    size_t count;
    const struct histogram_bin *bins = histogram_bins(&more->histogram, &count);
    for (size_t i = 0; i < count; i++)
        histogram_add(&sum->histogram, bins[i].bucket, bins[i].count);
}
