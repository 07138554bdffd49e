#include "agent/sampling/blocked.h"

#include "agent/base/clock.h"
#include "agent/base/health.h"
#include "agent/base/pages.h"
#include "agent/hotspot/java_thread.h"
#include "agent/sampling/io_probe.h"
#include "common/hash.h"

#define IDLE_AFTER (2 * SECOND)
#define RECENT (2 * SECOND)
#define RATE_PERIOD SECOND

enum { PREFETCH_DISTANCE = 8 };

size_t blocked_bytes_per_thread(void) { return sizeof(struct poll_entry) + sizeof(struct account); }

bool blocked_init(struct blocked *blocked, const struct options *options, struct capture *capture,
                  struct walker *walker, size_t stack_budget) {
    *blocked = (struct blocked){.options = options,
                                .capture = capture,
                                .walker = walker,
                                .stacks.budget = stack_budget,
                                .capacity = threads_capacity()};
    blocked->previous_poll = blocked->last_native_change = now();
    blocked->entries = pages_map(blocked->capacity * blocked_bytes_per_thread());
    if (blocked->entries)
        blocked->accounts = (struct account *)(blocked->entries + blocked->capacity);
    return blocked->entries != NULL;
}

void blocked_free(struct blocked *blocked) {
    pages_unmap(blocked->entries, blocked->capacity * blocked_bytes_per_thread());
    blocked_stack_table_free(&blocked->stacks);
    io_probe_forget();
}

bool blocked_is_idle(const struct blocked *blocked, int64_t time) {
    return !blocked->options->wait && time - blocked->last_native_change > IDLE_AFTER;
}

/* The context is part of the signature, since a thread can go on to another task without
 * allocating, and then block in the same place. */
static uint64_t read_signature(const struct blocked *blocked, uint32_t index) {
    uint64_t signature = java_thread_signature(blocked->entries[index].java_thread);
    if (context_table_count == 0)
        return signature;
    struct context context = capture_context(threads_at(index), 0);
    return hash_bytes(signature, &context, sizeof context);
}

/* Opens, updates or closes the account, to match the entry of the thread table. */
static void update_thread(struct blocked *blocked, uint32_t index, uint64_t signature,
                          bool is_complete) {
    struct thread *thread = threads_at(index);
    bool is_wanted = thread->phase == PHASE_LIVE && thread->is_selected && !thread->is_agent;
    uintptr_t java_thread = is_wanted ? thread->java_thread : 0;
    if (java_thread != blocked->entries[index].java_thread) {
        blocked_forget(blocked, thread);
        if (java_thread)
            blocked_account_open(blocked, index, java_thread);
    }
    if (java_thread)
        blocked_account_update(blocked, index, signature, is_complete);
}

/* A thread that wakes between any two polls costs a walk in each, and still shows no single wait.
 * So unless `native` needs them, it is left to the full polls. The choice is made at fixed times
 * and only in those polls: if it followed the thread's state, long waits would get too much. */
static void choose_rate(struct blocked *blocked, uint32_t index) {
    struct account *account = &blocked->accounts[index];
    int64_t passed = account->time - account->rate_chosen_at, interval = blocked_interval(blocked);
    if (passed < RATE_PERIOD)
        return;
    blocked->entries[index].is_sparse =
        blocked_full_poll_interval(blocked) >= 2 * interval && !account->was_in_native &&
        (account->run_delay.runs - account->runs_then) * interval > passed;
    account->rate_chosen_at = account->time;
    account->runs_then = account->run_delay.runs;
    account->was_in_native = false;
}

void blocked_poll(struct blocked *blocked) {
    int64_t time = now();
    bool is_full = time - blocked->previous_full_poll >=
                   blocked_full_poll_interval(blocked) - blocked_interval(blocked) / 2;
    uint32_t limit = threads_limit();
    for (uint32_t i = 0; i < limit; i++) {
        const struct poll_entry *entry = &blocked->entries[i];
        if (i + PREFETCH_DISTANCE < limit)
            java_thread_prefetch(entry[PREFETCH_DISTANCE].java_thread);
        if (entry->is_sparse && !is_full)
            continue;
        uint64_t signature = entry->java_thread ? read_signature(blocked, i) : 0;
        if (entry->java_thread && signature == entry->signature && time < entry->next_update)
            continue;
        update_thread(blocked, i, signature, false);
        if (entry->java_thread && is_full)
            choose_rate(blocked, i);
    }
    blocked->previous_poll = time;
    blocked->previous_full_poll = is_full ? time : blocked->previous_full_poll;
    health_add(HEALTH_looks, 1);
}

int64_t blocked_recent_cpu(const struct blocked *blocked, uint32_t index) {
    const struct account *account = &blocked->accounts[index];
    bool is_recent = blocked->entries[index].java_thread && blocked_interval(blocked) &&
                     blocked->previous_poll - account->time < RECENT;
    return is_recent ? account->cpu : -1;
}

bool blocked_flush(struct blocked *blocked, uint32_t *next, bool is_complete) {
    for (; *next < threads_limit(); ++*next) {
        const struct poll_entry *entry = &blocked->entries[*next];
        struct account *account = &blocked->accounts[*next];
        if (!entry->java_thread || !(is_complete || (account->is_blocked && account->period.stack)))
            continue;
        if (!queue_has_room(&blocked->capture->queue))
            return false;
        update_thread(blocked, *next, read_signature(blocked, *next), is_complete);
        if (entry->java_thread)
            blocked_account_queue(blocked, *next, is_complete);
    }
    return true;
}

void blocked_invalidate(struct blocked *blocked) {
    for (uint32_t i = 0; i < threads_limit(); i++) {
        if (!blocked_interval(blocked))
            blocked_forget(blocked, threads_at(i));
        blocked->accounts[i].needs_walk = true;
        blocked->entries[i].next_update = 0;
        blocked->entries[i].is_sparse = false;
    }
    blocked_stack_table_forget(&blocked->stacks);
    blocked->last_native_change = now();
    /* Polling may have been off. Accounts that open now must not get the time since the last poll.
     */
    if (!blocked->tracked_count)
        blocked->previous_poll = blocked->last_native_change;
}

bool blocked_finish(struct blocked *blocked) {
    for (uint32_t i = 0; i < threads_limit(); i++) {
        if (!blocked->entries[i].java_thread)
            continue;
        if (!queue_has_room(&blocked->capture->queue))
            return false;
        update_thread(blocked, i, read_signature(blocked, i), true);
        blocked_forget(blocked, threads_at(i));
    }
    blocked_stack_table_forget(&blocked->stacks);
    return true;
}
