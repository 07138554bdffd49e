/* One Java thread's time off the CPU, and the stacks that get it. blocked.h decides when each
 * account is updated, and says which thread may call. `index` is that of the thread table. */
#pragma once
#include "agent/capture/capture.h"
#include "agent/sampling/blocked_period.h"
#include "agent/sampling/blocked_stack_table.h"
#include "agent/sampling/preemption.h"
#include "agent/sampling/run_delay.h"
#include "common/options.h"

/* All that a poll reads of ours for a thread that stays blocked. It is apart from the account so
 * that a poll of many such threads touches few cache lines. */
struct poll_entry {
    uintptr_t java_thread; /* 0 unless the thread has an open account. */
    uint64_t signature;    /* Changes, nearly always, when the thread has run. */
    int64_t next_update;   /* When to update the account even if the signature is the same. */
    bool is_sparse;        /* Only full polls look at the thread; see choose_rate. */
};

struct account {
    int64_t time, cpu; /* The wall clock and the thread's CPU clock at the last update. */
    /* Time off the CPU that has gone neither to a stack nor to `preemption`. Negative if too much
     * has.
     */
    int64_t unattributed;
    struct run_delay run_delay;
    int64_t delay_read_at, delay_read_cpu; /* The two clocks when run_delay was last read. */
    struct preemption preemption;
    unsigned polls_running; /* That found it to have run, since one found it blocked. */
    int64_t estimate, estimate_deadline; /* See blocked_account_open. */
    int64_t rate_chosen_at, runs_then;   /* See choose_rate. */
    bool was_in_native;                  /* Found blocked in a native method since then. */
    bool is_blocked, is_preempted;
    bool is_woken;                /* It counts as blocked, but is known to wait for a CPU. */
    bool needs_walk;              /* Even if the thread has not run. */
    struct blocked_period period; /* The current one or, while the thread runs, the last. */
};

struct blocked {
    const struct options *options;
    struct capture *capture;
    struct walker *walker; /* The owner may replace it between two calls. */
    struct blocked_stack_table stacks;
    struct poll_entry *entries; /* These two arrays have the indexes of the thread table. */
    struct account *accounts;
    size_t capacity;
    int64_t tracked_count; /* The threads that have an open account. */
    int64_t previous_poll;
    int64_t previous_full_poll; /* The last that left no thread out. */
    int64_t last_native_change; /* When a thread last blocked or woke in a native method. */
};

/* The time between polls that the options ask for, or 0 if they turn polling off. */
int64_t blocked_interval(const struct blocked *blocked);

/* The time between the polls that leave no thread out. */
int64_t blocked_full_poll_interval(const struct blocked *blocked);

void blocked_account_open(struct blocked *blocked, uint32_t index, uintptr_t java_thread);

/* Adds the time since the last update, and finds where the thread is if it has run. With
 * `is_complete`, no time is kept back for later polls. */
void blocked_account_update(struct blocked *blocked, uint32_t index, uint64_t signature,
                            bool is_complete);

/* Queues the time so far; if `is_complete`, also amounts of less than an interval. */
void blocked_account_queue(struct blocked *blocked, uint32_t index, bool is_complete);

/* Queues the thread's remaining time and closes its account, if it has one. This must come before
 * its entry in the thread table is used again. */
void blocked_forget(struct blocked *blocked, struct thread *thread);
