#include "agent/sampling/admission.h"

#include "agent/base/clock.h"
#include "agent/base/health.h"
#include "agent/base/log.h"
#include "common/hash.h"
#include <stdlib.h>
#include <string.h>

enum {
    /* An entry that is given up is free only once the writer has passed it. So this share of the
     * table is kept for new and for busy threads, which then need not wait for that. The smaller
     * share is for busy ones alone. */
    RESERVE_ONE_IN = 32,
    BUSY_RESERVE_ONE_IN = 128,
    /* A thread is busy from this use of a CPU on, in parts per million. It displaces only one that
     * uses several times less, so that two do not keep changing places. */
    BUSY_PPM = 2000,
    BUSIER_BY = 4,
};
/* Over less time than this, it cannot be told that a thread is idle. */
#define SHORTEST_MARK_AGE (20 * MILLISECOND)
/* Any thread uses some CPU time as it starts. With less than this, it is not yet busy. */
#define LEAST_BUSY_TIME MILLISECOND

static uint32_t usual_capacity(void) {
    return threads_capacity() - threads_capacity() / RESERVE_ONE_IN;
}

static void count_skipped(void) {
    health_add(HEALTH_threadsSkipped, 1);
    LOG_WARNING_ONCE(
        "some threads are not sampled while they are idle, as there is room for only %u; raise the "
        "memory option",
        usual_capacity());
}

static struct thread *add_entry(struct admission *admission, pid_t tid) {
    struct thread *thread = threads_add(tid);
    /* If most entries are retired, or those are all that is left, wake the writer, which frees
     * them. */
    if (!thread || threads_limit() - threads_live_count() > threads_live_count() + 1024)
        wakeup_signal(&admission->capture->writer_wakeup);
    return thread;
}

struct thread *admission_add(struct admission *admission, pid_t tid, bool is_new,
                             struct skipped_thread **skipped) {
    uint32_t capacity =
        is_new ? threads_capacity() - threads_capacity() / BUSY_RESERVE_ONE_IN : usual_capacity();
    *skipped = skipped_threads_find(&admission->skipped, tid);
    struct thread *thread =
        !*skipped && threads_live_count() < capacity ? add_entry(admission, tid) : NULL;
    if (!thread && !*skipped && (*skipped = skipped_threads_add(&admission->skipped, tid)))
        count_skipped();
    return thread;
}

void admission_forget_java(struct admission *admission, struct skipped_thread *skipped) {
    admission->released->failed = false;
    if (skipped->object)
        buffer_append(admission->released, (const void *)&skipped->object, sizeof(jobject));
    free(skipped->java_name);
    *skipped = (struct skipped_thread){.tid = skipped->tid, .mark = skipped->mark};
}

void admission_forget(struct admission *admission, struct skipped_thread *skipped) {
    admission_forget_java(admission, skipped);
    skipped_threads_remove(&admission->skipped, skipped);
}

void admission_select(struct admission *admission, struct thread *thread, bool is_selected) {
    thread->is_selected = is_selected;
    if (is_selected)
        timers_arm(admission->timers, thread);
    else
        timers_disarm(admission->timers, thread);
}

void admission_retire(struct admission *admission, struct thread *thread) {
    timers_disarm(admission->timers, thread);
    threads_retire(thread);
}

void admission_submit_unseen(struct admission *admission, struct thread *thread, int64_t time) {
    int64_t interval = admission->options->native;
    struct sample sample = {.time = now(), .weight = time, .thread = threads_index(thread)};
    /* Less than an interval is rounded at random to one interval or none, which keeps the total
     * right on average. */
    if (time < interval)
        sample.weight = (int64_t)(hash_word(0, (uint64_t)sample.time) % (uint64_t)interval) < time
                            ? interval
                            : 0;
    uint64_t marker = frame_make(KIND_MARKER, MARKER_UNSEEN);
    if (interval && sample.weight)
        capture_submit(admission->capture, &sample,
                       &(struct walk_result){.frames = &marker,
                                             .count = 1,
                                             .vm_tag = VM_NATIVE,
                                             .method = HEALTH_walkedNative,
                                             .flaw = MARKER_UNSEEN});
}

/* A thread's use of the CPU since its mark. */
struct usage {
    int64_t cpu, ppm; /* Both are -1 if that is not yet known. */
    bool has_ended;
};

/* Also moves the mark to now. */
static struct usage measure(pid_t tid, struct cpu_mark *mark) {
    struct cpu_mark last = *mark;
    int64_t time = now();
    if (time - last.time < SHORTEST_MARK_AGE)
        return (struct usage){-1, -1, false};
    *mark = (struct cpu_mark){time, now_cpu(tid)};
    if (!last.time || mark->cpu < 0)
        return (struct usage){-1, -1, mark->cpu < 0};
    int64_t cpu = mark->cpu - last.cpu;
    return (struct usage){cpu, cpu / ((time - last.time) / 1000000), false};
}

/* As measure, but keeps the mark until the thread has had the time to prove busy. */
static struct usage measure_candidate(pid_t tid, struct cpu_mark *mark) {
    struct cpu_mark last = *mark;
    struct usage usage = measure(tid, mark);
    if (usage.cpu < 0 || usage.cpu >= LEAST_BUSY_TIME ||
        mark->time - last.time >= LEAST_BUSY_TIME * 1000000 / BUSY_PPM)
        return usage;
    *mark = last;
    return (struct usage){-1, -1, false};
}

/* Finds a thread that is far less busy than `ppm`, and that has a timer if `needs_timer`. It looks
 * at no more than *budget threads, and takes those off the budget. */
static struct thread *find_victim(struct admission *admission, int64_t ppm, bool needs_timer,
                                  uint32_t *budget) {
    for (; *budget > 0; --*budget) {
        struct thread *thread = threads_at(admission->next_victim++ % threads_limit());
        if (thread->phase != PHASE_LIVE || thread->is_agent || (needs_timer && !thread->has_timer))
            continue;
        struct usage usage =
            thread->is_selected ? measure(thread->tid, &thread->mark) : (struct usage){0};
        if (usage.ppm >= 0 && usage.ppm * BUSIER_BY < ppm) {
            --*budget;
            return thread;
        }
    }
    return NULL;
}

/* The entry keeps its name, for the samples that are still queued. */
static void evict(struct admission *admission, struct thread *thread) {
    struct skipped_thread *skipped = skipped_threads_add(&admission->skipped, thread->tid);
    if (!skipped)
        return;
    if (thread->object && thread->java_thread) {
        skipped->java_thread = thread->java_thread;
        skipped->number = thread->number;
        skipped->object = atomic_exchange(&thread->object, NULL);
        skipped->java_name = thread->java_name ? strdup(thread->java_name) : NULL;
    }
    if (!thread->was_skipped)
        count_skipped();
    admission_retire(admission, thread);
}

static bool is_selected(const struct admission *admission, const struct skipped_thread *skipped,
                        char os_name[OS_NAME_SIZE]) {
    proc_task_read_name(skipped->tid, os_name);
    return options_select_thread(admission->options,
                                 skipped->java_name ? skipped->java_name : os_name);
}

/* Returns whether the thread has left the skipped ones. */
static bool admit(struct admission *admission, struct skipped_thread *skipped, struct usage usage,
                  uint32_t *budget) {
    char os_name[OS_NAME_SIZE] = "";
    /* Not the last few entries, or each thread that comes and goes would displace another. */
    bool has_room = threads_live_count() + threads_capacity() / RESERVE_ONE_IN < usual_capacity();
    if ((!has_room && usage.ppm < BUSY_PPM) || !is_selected(admission, skipped, os_name))
        return false;
    struct thread *thread = add_entry(admission, skipped->tid);
    if (thread) {
        struct skipped_thread known = skipped_threads_remove(&admission->skipped, skipped);
        threads_set_os_name(thread, os_name);
        thread->was_skipped = true;
        thread->mark = known.mark;
        thread->java_name = known.java_name;
        thread->number = known.number;
        thread->object = known.object;
        thread->java_thread = known.java_thread;
        admission_select(admission, thread, true);
        admission_submit_unseen(admission, thread, max_i64(usage.cpu, 0));
    }
    struct thread *victim = threads_live_count() > usual_capacity()
                                ? find_victim(admission, usage.ppm, false, budget)
                                : NULL;
    if (victim)
        evict(admission, victim);
    return thread != NULL;
}

static void find_timer(struct admission *admission, struct thread *thread, uint32_t *budget) {
    struct usage usage = measure_candidate(thread->tid, &thread->mark);
    if (usage.ppm < BUSY_PPM)
        return;
    timers_arm(admission->timers, thread);
    struct thread *victim =
        thread->has_timer ? NULL : find_victim(admission, usage.ppm, true, budget);
    if (victim) {
        timers_take(admission->timers, victim);
        timers_arm(admission->timers, thread);
    }
    if (thread->has_timer)
        admission_submit_unseen(admission, thread, usage.cpu);
}

/* Takes an entry, or else a timer, from one idle thread, if too few are left for new threads.
 * Returns whether it did. */
static bool refill_reserve(struct admission *admission, uint32_t *budget) {
    bool lacks_entries = threads_live_count() > usual_capacity();
    struct thread *victim = lacks_entries || timers_lack_reserve(admission->timers)
                                ? find_victim(admission, BUSY_PPM, !lacks_entries, budget)
                                : NULL;
    if (victim && lacks_entries)
        evict(admission, victim);
    else if (victim)
        timers_take(admission->timers, victim);
    return victim != NULL;
}

/* The lock is taken for one thread at a time, since new threads wait for it. */
void admission_rebalance(struct admission *admission) {
    uint32_t budget = threads_limit();
    for (size_t i = 0;;) {
        threads_lock();
        bool is_done = i >= admission->skipped.count;
        struct skipped_thread *skipped = is_done ? NULL : &admission->skipped.all[i];
        struct usage usage =
            is_done ? (struct usage){0} : measure_candidate(skipped->tid, &skipped->mark);
        if (usage.has_ended)
            admission_forget(admission, skipped);
        else if (!is_done && !admit(admission, skipped, usage, &budget))
            i++;
        threads_unlock();
        if (is_done)
            break;
    }
    for (uint32_t i = 0; timers_are_short(admission->timers) && i < threads_limit(); i++) {
        struct thread *thread = threads_at(i);
        threads_lock();
        if (thread->phase == PHASE_LIVE && thread->is_selected && !thread->has_timer)
            find_timer(admission, thread, &budget);
        threads_unlock();
    }
    for (bool has_taken = true; has_taken;) {
        threads_lock();
        has_taken = refill_reserve(admission, &budget);
        threads_unlock();
    }
}

void admission_close(struct admission *admission) {
    while (admission->skipped.count)
        admission_forget(admission, admission->skipped.all);
    skipped_threads_free(&admission->skipped);
}
