#include "agent/counters/native_counters.h"

#include "agent/base/proc_task.h"
#include "agent/capture/current_thread.h"
#include "agent/counters/slots.h"
#include "agent/symbols/vm_tags.h"
#include <string.h>
#include <sys/prctl.h>

/* An extra slot in each block, which is 1 if the block's thread is one of the JIT compiler's. */
enum { IS_COMPILER = METRIC_LIMIT };

static struct slots slots = SLOTS(METRIC_LIMIT + 1, METRIC_LIMIT + 1);
static pthread_key_t key;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static atomic_bool has_key, includes_compiler;
static _Atomic uint64_t without_block[METRIC_LIMIT]; /* Added by threads that got no block. */
static int64_t last_counts[METRIC_LIMIT];

static void close_block(void *block) { slots_close(block); }

static void make_key(void) { has_key = pthread_key_create(&key, close_block) == 0; }

bool native_counters_begin(void) {
    pthread_once(&once, make_key);
    return has_key;
}

static struct slots_block *open_block(void) {
    struct slots_block *block = slots_open(&slots, current_thread_tid());
    char name[OS_NAME_SIZE] = "";
    prctl(PR_GET_NAME, name);
    if (block && pthread_setspecific(key, block) == 0) {
        block->counts[IS_COMPILER] = vm_tag_of_thread(name) == VM_JIT;
        return block;
    }
    if (block)
        slots_close(block);
    return NULL;
}

void native_counters_add(const struct metric *counter, uint64_t amount) {
    struct slots_block *block = pthread_getspecific(key);
    if (!block && !(block = open_block()))
        without_block[counter->index] += amount;
    else if (!atomic_load_explicit(&block->counts[IS_COMPILER], memory_order_relaxed) ||
             includes_compiler)
        slots_add(block, counter->index, amount);
}

uint64_t native_counters_sum(const struct metric *counter) {
    uint64_t sum = without_block[counter->index];
    slots_sum(&slots, counter->index, 1, &sum);
    return sum;
}

void native_counters_include_compiler(bool includes) { includes_compiler = includes; }

void native_counters_read(void) {
    for (unsigned i = 0; has_key && i < metrics_total(); i++)
        if (metrics_at(i)->spec.kind == METRIC_COUNTER)
            metrics_count(metrics_at(i), &last_counts[i],
                          (int64_t)native_counters_sum(metrics_at(i)));
}

struct listing {
    metric_part_taker *take;
    void *context;
};

static void take_part(void *context, pid_t tid, uint64_t count) {
    const struct listing *listing = context;
    char name[OS_NAME_SIZE] = "(ended threads)";
    if (tid)
        proc_task_read_name(tid, name);
    listing->take(listing->context, name, tid, (int64_t)count);
}

void native_counters_list_parts(const struct metric *counter, metric_part_taker *take,
                                void *context) {
    slots_list(&slots, counter->index, take_part, &(struct listing){take, context});
}
