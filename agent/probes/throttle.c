#include "agent/probes/throttle.h"

#include "agent/base/clock.h"
#include "agent/base/health.h"
#include "agent/capture/current_thread.h"
#include "agent/probes/budget.h"
#include <pthread.h>
#include <stdatomic.h>

/* Reading the CPU clock takes a system call. */
#define CLOCK_READ_PERIOD (200 * MICROSECOND)

/* The least that an event is charged, since it also costs the writer thread time. */
#define MIN_COST (2 * MICROSECOND)

/* The time between one thread's end and the next one's start earns 1/IDLE_PER_CPU of the credit
 * that CPU time does. */
enum { IDLE_PER_CPU = 10 };

/* An optional source earns 1/OPTIONAL_DIVISOR of the usual credit. */
enum { OPTIONAL_DIVISOR = 20 };

static atomic_bool is_optional[SOURCE_COUNT];

struct account {
    struct budget budget;
    unsigned thinned;
    int64_t time, cpu; /* The clock readings up to which the budget has been credited. */
};

static _Thread_local struct account accounts[SOURCE_COUNT];

/* A new thread inherits the budget of the thread that ended last. If each began with full credit, a
 * program of short threads would never be throttled. There is no lock, since a mix of two threads'
 * values serves as well as either's. */
static struct {
    _Atomic int64_t unit, time;
    _Atomic double level;
} last_ended[SOURCE_COUNT];

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t thread_exit_key;
static atomic_bool has_key;

void throttle_set_optional(enum source_id source, bool optional) { is_optional[source] = optional; }

bool throttle_is_optional(enum source_id source) { return is_optional[source]; }

static void earn(enum source_id source, int64_t cpu, int64_t elapsed) {
    int divisor = is_optional[source] ? OPTIONAL_DIVISOR : 1;
    budget_earn(&accounts[source].budget, cpu / divisor, elapsed / divisor);
}

static void credit(enum source_id source, int64_t time) {
    struct account *account = &accounts[source];
    int64_t cpu = max_i64(now_cpu(0), account->cpu);
    earn(source, cpu - account->cpu, max_i64(time - account->time, 0));
    account->cpu = cpu;
    account->time = time;
}

static void close_accounts(void *of_thread) {
    for (int source = 0; source < SOURCE_COUNT; source++) {
        struct account *account = (struct account *)of_thread + source;
        if (!account->budget.unit)
            continue;
        budget_settle(&account->budget);
        credit((enum source_id)source, now());
        last_ended[source].unit = account->budget.unit;
        last_ended[source].level = account->budget.level;
        last_ended[source].time = account->time;
    }
}

static void make_key(void) { has_key = pthread_key_create(&thread_exit_key, close_accounts) == 0; }

static void open_account(enum source_id source, int64_t unit, int64_t time) {
    struct account *account = &accounts[source];
    *account = (struct account){.budget = budget_new(unit), .time = time};
    if (last_ended[source].unit == unit) {
        account->budget.level = last_ended[source].level;
        earn(source, max_i64(time - last_ended[source].time, 0) / IDLE_PER_CPU, 0);
    }
    credit(source, time);
    pthread_once(&once, make_key);
    if (has_key)
        pthread_setspecific(thread_exit_key, accounts);
}

/* Deciding to leave an event out takes time too. One in some such events is timed for them all. */
static void count_thinned(struct account *account, int64_t time) {
    enum { TIMED_ONE_IN = 16 };
    const int64_t longest_without_preemption = 5 * MICROSECOND;
    health_add(HEALTH_thinned, 1);
    if (++account->thinned % TIMED_ONE_IN == 0)
        health_add(HEALTH_throttleTime,
                   TIMED_ONE_IN * min_i64(now() - time, longest_without_preemption));
}

int64_t throttle_admit(enum source_id source, int64_t unit, int64_t weight, int64_t time) {
    struct account *account = &accounts[source];
    if (account->budget.unit != unit)
        open_account(source, unit, time);
    else if (time - account->time >= CLOCK_READ_PERIOD)
        credit(source, time);
    int64_t factor = budget_factor(&account->budget, weight, current_thread_random());
    if (!factor)
        count_thinned(account, time);
    return factor;
}

void throttle_charge(enum source_id source, int64_t time) {
    struct account *account = &accounts[source];
    int64_t cost = now() - time;
    /* The thread may have lost its processor, or waited for a pause to end. */
    if (cost >= CLOCK_READ_PERIOD)
        cost = min_i64(cost, max_i64(now_cpu(0) - account->cpu, 0));
    budget_spend(&account->budget, max_i64(cost, MIN_COST));
    health_add(HEALTH_probeTime, cost);
}
