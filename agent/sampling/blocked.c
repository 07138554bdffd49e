/* How long a thread was blocked is not sampled but worked out: the wall clock, less its CPU clock,
 * less its wait for a CPU. The looks only decide where that time goes: to the stack in which the
 * thread is next found asleep. So totals stay right however late or uneven the looks are. */
#include "agent/sampling/blocked.h"

#include "agent/base/clock.h"
#include "agent/base/health.h"
#include "agent/base/pages.h"
#include "agent/base/proc_task.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/method.h"
#include "agent/hotspot/method_handle.h"
#include "common/hash.h"

#define SHORTEST_INTERVAL MILLISECOND
#define CALM_AFTER (2 * SECOND)
#define RECENT (2 * SECOND)
#define LONGEST_DELAY_PAUSE (100 * MILLISECOND)

enum {
    /* A thread that seems not to have moved has its CPU clock read, which alone is proof: about
     * this many in a look and none in every look, but each before it has been still for a quarter
     * as long again. */
    CLOCKS_PER_LOOK = 16,
    LOOKS_PER_CLOCK = 16,
    AGE_SHARE = 4,
    /* Time that cannot be placed after this many looks was not spent blocked, but stolen by a
     * hypervisor. */
    LOOKS_TO_PLACE = 100,
    PREFETCH_DISTANCE = 8,
};

/* All that a look reads of a thread that has not moved. */
struct glance {
    uintptr_t java_thread; /* 0 unless it is being watched. */
    uint64_t signature;
    int64_t next_check;
};

struct account {
    int64_t checked, cpu; /* The wall clock and its CPU clock at the last check. */
    int64_t owed;         /* Time off the CPU that has not been placed. Below 0 if too much was. */
    int64_t delay, delay_checked,
        delay_cpu;      /* Its wait for a CPU, and those two when that was read. */
    int64_t cpu_wait;   /* Not yet queued. */
    int64_t carried[2]; /* Native and other stretches that were too short for an event. */
    unsigned looks_running;
    int64_t credit, certain_at; /* See begin_watching. */

    /* The stretch that it is blocked in or, while it runs, was in last. */
    bool is_blocked;
    bool is_outdated; /* It must be found again. */
    enum thread_state state;
    struct context context;
    struct blocked_stack *stack; /* NULL if that state is not recorded. */
    int64_t since;               /* When the stretch was found. */
    int64_t start, end, weight;  /* The part of it that is not yet queued. */
};

size_t blocked_bytes_per_thread(void) { return sizeof(struct glance) + sizeof(struct account); }

bool blocked_init(struct blocked *blocked, const struct options *options, struct capture *capture,
                  struct walker *walker, size_t budget) {
    blocked->options = options;
    blocked->capture = capture;
    blocked->walker = walker;
    blocked->kept = (struct blocked_stack_table){.budget = budget};
    blocked->capacity = threads_capacity();
    blocked->previous_look = blocked->last_native = now();
    blocked->glances = pages_map(blocked->capacity * blocked_bytes_per_thread());
    blocked->accounts =
        blocked->glances ? (struct account *)(blocked->glances + blocked->capacity) : NULL;
    return blocked->glances != NULL;
}

void blocked_free(struct blocked *blocked) {
    pages_unmap(blocked->glances, blocked->capacity * blocked_bytes_per_thread());
    blocked->glances = NULL;
    blocked_stack_table_free(&blocked->kept);
}

int64_t blocked_interval(struct blocked *blocked) {
    int64_t interval = shorter_interval(blocked->options->native, blocked->options->wait);
    return interval ? max_i64(interval, SHORTEST_INTERVAL) : 0;
}

bool blocked_is_idle(struct blocked *blocked, int64_t time) {
    return !blocked->options->wait && time - blocked->last_native > CALM_AFTER;
}

static int64_t interval_of(struct blocked *blocked, enum thread_state state) {
    return state == STATE_IN_NATIVE ? blocked->options->native : blocked->options->wait;
}

static bool queue_has_room(struct blocked *blocked) {
    return queue_backlog(&blocked->capture->queue) < blocked->capture->queue.capacity / 2;
}

/* Stretches shorter than their interval are added up, and the one that completes it is recorded. */
static void queue_stretch(struct blocked *blocked, struct account *account, uint32_t index,
                          bool is_last) {
    int64_t *carried = &account->carried[account->state != STATE_IN_NATIVE];
    *carried += account->stack ? account->weight : 0;
    int64_t least =
        is_last ? 1 : interval_of(blocked, account->state) - blocked_interval(blocked) / 2;
    if (account->stack && *carried >= max_i64(least, 1)) {
        struct sample sample = {.time = account->start,
                                .span = account->end - account->start,
                                .weight = *carried,
                                .thread = index,
                                .state = account->state,
                                .context = account->context};
        capture_submit(blocked->capture, &sample, &account->stack->walk);
        *carried = 0;
    }
    account->start = account->end;
    account->weight = 0;
}

static void queue_cpu_wait(struct blocked *blocked, struct account *account, uint32_t index,
                           int64_t least) {
    if (!blocked->options->wait || account->cpu_wait < least)
        return;
    struct sample sample = {.time = account->checked - account->cpu_wait,
                            .span = account->cpu_wait,
                            .weight = account->cpu_wait,
                            .thread = index,
                            .state = STATE_WAITING_FOR_CPU,
                            .context = capture_context(threads_at(index), 0)};
    struct walk_result no_stack = {
        .frames = (uint64_t[1]){0}, .method = HEALTH_walkedFromOutside, .flaw = MARKER_NONE};
    capture_submit(blocked->capture, &sample, &no_stack);
    account->cpu_wait = 0;
}

/* Gives the open stretch up to `most` of what is owed. */
static void place(struct account *account, int64_t most, int64_t until) {
    int64_t amount = max_i64(0, min_i64(account->owed, most));
    account->owed -= amount;
    account->weight += amount;
    account->end = until;
}

static void count_as_cpu_wait(struct account *account, int64_t amount) {
    account->owed -= amount;
    account->cpu_wait += amount;
}

static void read_delay(struct blocked *blocked, struct account *account, pid_t tid,
                       bool is_urgent) {
    int64_t pause = shorter_interval(blocked->options->wait, LONGEST_DELAY_PAUSE);
    if (account->cpu == account->delay_cpu ||
        (!is_urgent && account->checked - account->delay_checked < pause))
        return;
    int64_t delay = max_i64(proc_task_read_delay(tid), account->delay);
    count_as_cpu_wait(account, delay - account->delay);
    account->delay = delay;
    account->delay_checked = account->checked;
    account->delay_cpu = account->cpu;
}

static enum thread_state waiting_state(uintptr_t java_thread, const struct walk_result *walk) {
    if (java_thread_is_in_wait(java_thread))
        return STATE_OBJECT_WAIT;
    if (java_thread_wants_monitor(java_thread))
        return STATE_MONITOR;
    const uint64_t *frame = walk->frames, *end = frame + walk->count;
    while (frame < end && !frame_is_java(*frame))
        frame++;
    if (frame == end)
        return STATE_OTHER;
    struct method_names names = method_names(method_handle_resolve_frame(*frame));
    if (names.modifiers & METHOD_NATIVE && method_symbol_starts_with(names.name, "park"))
        return STATE_PARKED;
    if (names.modifiers & METHOD_NATIVE && method_symbol_starts_with(names.name, "sleep"))
        return STATE_SLEEPING;
    return STATE_OTHER;
}

/* Whether the thread is blocked. If so, gives its state and, if that is recorded, the rest. */
static bool locate(struct blocked *blocked, const struct thread *thread, uintptr_t java_thread,
                   int64_t cpu, bool was_busy, enum thread_state *state,
                   struct blocked_stack **stack, struct context *context) {
    unsigned jvm_state = java_thread_state(java_thread);
    bool seems_to_run = jvm_state == THREAD_IN_JAVA || jvm_state == THREAD_IN_VM;
    bool is_native =
        jvm_state == THREAD_IN_NATIVE && java_thread_anchor(java_thread + vm.thread_anchor).sp;
    *state = is_native ? STATE_IN_NATIVE : STATE_OTHER;
    *stack = NULL;
    if ((!interval_of(blocked, *state) && !is_native) || (was_busy && seems_to_run))
        return !seems_to_run;
    struct position at;
    if (!proc_task_read_blocked(thread->tid, &at))
        return false;
    if (!interval_of(blocked, *state))
        return true;
    struct walk_result walk = walk_blocked(blocked->walker, java_thread, at);
    if (jvm_state == THREAD_BLOCKED)
        *state = waiting_state(java_thread, &walk);
    *context = capture_context(thread, walk.mounted.id);
    if (now_cpu(thread->tid) != cpu)
        return false;
    if (walk.has_unknown_code)
        wakeup_signal(&blocked->capture->poller_wakeup);
    walk.has_new_method = walk.has_unknown_code = false;
    *stack = blocked_stack_table_hold(&blocked->kept, &walk);
    if (!*stack)
        health_add(HEALTH_droppedMemory, 1);
    return true;
}

/* It has run since the last check, or was running then. */
static void follow(struct blocked *blocked, struct account *account, const struct thread *thread,
                   uint32_t index, bool was_busy) {
    enum thread_state state;
    struct blocked_stack *stack;
    struct context context = {0};
    bool was_blocked = account->is_blocked;
    account->is_blocked = locate(blocked, thread, blocked->glances[index].java_thread, account->cpu,
                                 was_busy, &state, &stack, &context);
    if ((was_blocked && account->state == STATE_IN_NATIVE) ||
        (account->is_blocked && state == STATE_IN_NATIVE))
        blocked->last_native = account->checked;
    if (!account->is_blocked) {
        if (was_blocked)
            queue_stretch(blocked, account, index, false);
        if (++account->looks_running % LOOKS_TO_PLACE == 0) {
            read_delay(blocked, account, thread->tid, true);
            count_as_cpu_wait(account, max_i64(account->owed, 0));
        }
        return;
    }
    account->looks_running = 0;
    if (!was_blocked || stack != account->stack || state != account->state ||
        !context_equal(&context, &account->context)) {
        if (was_blocked)
            queue_stretch(blocked, account, index, false);
        account->state = state;
        account->context = context;
        account->since = account->checked;
        account->start = max_i64(account->end, account->checked - max_i64(account->owed, 0));
    }
    blocked_stack_table_release(&blocked->kept, account->stack);
    account->stack = stack;
}

/* Adds the time off the CPU since the last check. */
static void advance(struct account *account, int64_t time, int64_t cpu) {
    account->owed += time - account->checked - (cpu - account->cpu);
    account->checked = time;
    account->cpu = cpu;
    if (time >= account->certain_at) {
        account->owed -= account->credit;
        account->credit = 0;
    }
}

static void check(struct blocked *blocked, struct thread *thread, uint32_t index,
                  uint64_t signature, bool is_last) {
    struct glance *glance = &blocked->glances[index];
    struct account *account = &blocked->accounts[index];
    int64_t cpu = now_cpu(thread->tid), time = now();
    if (cpu < 0)
        return;
    int64_t before = account->checked, ran = cpu - account->cpu;
    advance(account, time, cpu);
    read_delay(blocked, account, thread->tid, is_last);
    if (ran && account->is_blocked) {
        /* It was still at the previous look, unless it has come back to look the same. */
        int64_t still =
            max_i64(blocked->previous_look - before, 0) / (signature == glance->signature ? 2 : 1);
        place(account, still, before + still);
    }
    if (ran || !account->is_blocked || account->is_outdated)
        follow(blocked, account, thread, index, ran > (time - before) / 10 * 9);
    account->is_outdated = false;
    queue_cpu_wait(blocked, account, index, blocked->options->wait);

    glance->signature = signature;
    glance->next_check = 0;
    if (!account->is_blocked)
        return;
    place(account, INT64_MAX, time);
    int64_t turn =
        max_i64(blocked->watched / CLOCKS_PER_LOOK, LOOKS_PER_CLOCK) * blocked_interval(blocked);
    glance->next_check = time + min_i64(turn, (time - account->since) / AGE_SHARE);
}

static void begin_watching(struct blocked *blocked, struct thread *thread, uint32_t index,
                           uintptr_t java_thread) {
    struct account *account = &blocked->accounts[index];
    int64_t cpu = now_cpu(thread->tid), time = now();
    *account = (struct account){.checked = time,
                                .cpu = cpu,
                                .delay = max_i64(proc_task_read_delay(thread->tid), 0),
                                .delay_checked = time,
                                .delay_cpu = cpu,
                                .end = blocked->previous_look};
    blocked->glances[index] = (struct glance){.java_thread = java_thread};
    blocked->watched++;
    /* A thread that lives for less than the time between two looks is seen only by chance, so this
     * look stands for all of that time. One that lives longer was certain to be seen, and then
     * gives the credit back. */
    int64_t gap = time - blocked->previous_look, started = thread->started.time;
    account->owed = gap;
    follow(blocked, account, thread, index, false);
    if (!account->is_blocked)
        account->owed = 0;
    if (started > blocked->previous_look) {
        account->credit = account->owed - (time - started - (cpu - thread->started.cpu));
        account->certain_at = started + gap;
    }
}

void blocked_forget(struct blocked *blocked, struct thread *thread) {
    uint32_t index = threads_index(thread);
    struct account *account = &blocked->accounts[index];
    if (!blocked->glances[index].java_thread)
        return;
    int64_t ended = thread->ended.time;
    if (ended > max_i64(account->checked, account->certain_at))
        advance(account, ended, thread->ended.cpu);
    else if (account->is_blocked && blocked->previous_look > account->checked)
        advance(account, blocked->previous_look, account->cpu);
    if (account->is_blocked) {
        place(account, INT64_MAX, account->checked);
    } else if (account->since && account->looks_running < LOOKS_TO_PLACE) {
        place(account, INT64_MAX, account->end);
    } else {
        count_as_cpu_wait(account, max_i64(account->owed, 0));
    }
    queue_stretch(blocked, account, index, true);
    queue_cpu_wait(blocked, account, index, 1);
    blocked_stack_table_release(&blocked->kept, account->stack);
    blocked->glances[index].java_thread = 0;
    blocked->watched--;
}

/* A thread can go on to another task without allocating, and then block in the same place. */
static uint64_t signature_of(struct blocked *blocked, uint32_t index) {
    uint64_t signature = java_thread_signature(blocked->glances[index].java_thread);
    if (context_table_count == 0)
        return signature;
    struct context context = capture_context(threads_at(index), 0);
    return hash_bytes(signature, &context, sizeof context);
}

static void look_closely(struct blocked *blocked, uint32_t index, uint64_t signature,
                         bool is_last) {
    struct thread *thread = threads_at(index);
    bool is_wanted = thread->phase == PHASE_LIVE && thread->is_selected && !thread->is_agent;
    uintptr_t java_thread = is_wanted ? thread->java_thread : 0;
    if (java_thread != blocked->glances[index].java_thread) {
        blocked_forget(blocked, thread);
        if (java_thread)
            begin_watching(blocked, thread, index, java_thread);
    }
    if (java_thread)
        check(blocked, thread, index, signature, is_last);
}

void blocked_poll(struct blocked *blocked) {
    int64_t time = now();
    uint32_t limit = threads_limit();
    for (uint32_t i = 0; i < limit; i++) {
        const struct glance *glance = &blocked->glances[i];
        if (i + PREFETCH_DISTANCE < limit)
            java_thread_prefetch(glance[PREFETCH_DISTANCE].java_thread);
        uint64_t signature = glance->java_thread ? signature_of(blocked, i) : 0;
        if (!glance->java_thread || signature != glance->signature || time >= glance->next_check)
            look_closely(blocked, i, signature, false);
    }
    blocked->previous_look = time;
    health_add(HEALTH_looks, 1);
}

int64_t blocked_recent_cpu(struct blocked *blocked, uint32_t index) {
    const struct account *account = &blocked->accounts[index];
    bool is_recent = blocked->glances[index].java_thread && blocked_interval(blocked) &&
                     blocked->previous_look - account->checked < RECENT;
    return is_recent ? account->cpu : -1;
}

bool blocked_flush(struct blocked *blocked, uint32_t *next, bool to_the_last) {
    for (; *next < threads_limit(); ++*next) {
        const struct glance *glance = &blocked->glances[*next];
        struct account *account = &blocked->accounts[*next];
        if (!glance->java_thread || !(to_the_last || (account->is_blocked && account->stack)))
            continue;
        if (!queue_has_room(blocked))
            return false;
        look_closely(blocked, *next, signature_of(blocked, *next), to_the_last);
        if (glance->java_thread)
            queue_stretch(blocked, account, *next, to_the_last);
        if (glance->java_thread && to_the_last) {
            queue_cpu_wait(blocked, account, *next, 1);
            account->cpu_wait = 0;
        }
    }
    return true;
}

void blocked_invalidate(struct blocked *blocked) {
    for (uint32_t i = 0; i < threads_limit(); i++) {
        if (!blocked_interval(blocked))
            blocked_forget(blocked, threads_at(i));
        blocked->accounts[i].is_outdated = true;
        blocked->glances[i].next_check = 0;
    }
    blocked->last_native = now();
    if (!blocked->watched)
        blocked->previous_look = blocked->last_native;
}

bool blocked_finish(struct blocked *blocked) {
    for (uint32_t i = 0; i < threads_limit(); i++) {
        if (!blocked->glances[i].java_thread)
            continue;
        if (!queue_has_room(blocked))
            return false;
        look_closely(blocked, i, signature_of(blocked, i), true);
        blocked_forget(blocked, threads_at(i));
    }
    return true;
}
