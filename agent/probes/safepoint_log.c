#include "agent/probes/safepoint_log.h"

#include "agent/base/clock.h"
#include "agent/capture/capture.h"
#include "agent/hotspot/event_log.h"
#include "agent/hotspot/safepoint_counters.h"
#include "agent/probes/late_threads.h"
#include <string.h>

/* Beyond one event in each EVENT_PERIOD, after a burst, safepoints under ALWAYS_SINGLE are summed
 * by operation, and each sum is queued once in a SUM_PERIOD. */
#define EVENT_PERIOD (10 * MILLISECOND)
#define BURST (2 * SECOND)
#define ALWAYS_SINGLE (10 * MILLISECOND)
#define SUM_PERIOD (50 * MILLISECOND)

/* A safepoint that has lasted this long is recorded in parts, since it may never end. */
#define LEAST_ONGOING (500 * MILLISECOND)

enum { NOTES = 4096, OPERATIONS = 128 };

/* The first two operations. Outside any, JDK 8 and 11 make safepoints to tidy up. */
enum { NO_OPERATION, UNKNOWN_OPERATION, FIRST_NAMED };

struct note {
    struct safepoint_totals totals;
    int64_t time;
    uint8_t operation; /* The one that begins. */
    bool follows_gap;  /* The ring was full. */
};

/* The VM thread writes all but `tail` and `is_on`. */
static struct {
    atomic_bool is_on;
    atomic_uint head, tail;
    struct note notes[NOTES];
    bool has_gap;
} ring;

/* The VM thread adds to them. A name never changes once a note has it. */
static char names[OPERATIONS][EVENT_LOG_WORD_SIZE] = {"Cleanup", "Unknown"};
static unsigned name_count = FIRST_NAMED;

struct safepoint {
    int64_t start, length, reaching, count, longest, longest_reaching;
    uint32_t number;
    bool is_ongoing;
};

/* The writer thread's. */
static struct {
    struct safepoint_totals settled; /* All before these totals has been accounted for. */
    bool has_seen_any;               /* The totals have changed since it was turned on. */
    int64_t settled_at;              /* No safepoint that is not settled began before this. */
    int64_t turned_on_at;
    struct safepoint_totals first; /* At that time. */
    int64_t stalled_at; /* When the JVM was last seen to hang, if a safepoint is assumed; or 0. */
    int64_t last_end;   /* Of the last safepoint, or 0. */
    uint8_t operation;  /* What the VM thread is doing. */
    struct {
        int64_t start, queued_until; /* The second is 0 if no part has been queued. */
        int64_t reaching;            /* Of those parts. */
    } ongoing;
    int64_t budget_used_until, sums_queued_at;
    struct safepoint sums[OPERATIONS];
} state;

static uint8_t number_of(const char *operation) {
    if (!*operation)
        return NO_OPERATION;
    unsigned number = FIRST_NAMED;
    while (number < name_count && strcmp(names[number], operation) != 0)
        number++;
    if (number == OPERATIONS)
        return UNKNOWN_OPERATION;
    if (number == name_count)
        stpcpy(names[name_count++], operation);
    return (uint8_t)number;
}

void safepoint_log_note(const char *operation) {
    if (!ring.is_on)
        return;
    struct note note = {safepoint_counters_read(), now(), number_of(operation), ring.has_gap};
    safepoint_counters_expect_next(note.totals, note.time);
    unsigned head = ring.head, backlog = head - ring.tail;
    ring.has_gap = backlog == NOTES;
    if (ring.has_gap)
        return;
    ring.notes[head % NOTES] = note;
    ring.head = head + 1; /* Publishes the note and its name to take_notes. */
    if (backlog == NOTES / 4) {
        struct capture *capture = capture_enter();
        if (capture)
            wakeup_signal(&capture->writer_wakeup);
        capture_leave();
    }
}

static void submit(const struct safepoint *safepoint, unsigned operation) {
    const struct safepoint_extra extra = {safepoint->count, safepoint->longest,
                                          safepoint->longest_reaching, safepoint->is_ongoing};
    struct capture *capture = capture_enter();
    if (capture)
        capture_submit_with_extra(capture,
                                  &(struct sample){.source = SOURCE_safepoint,
                                                   .time = safepoint->start,
                                                   .span = safepoint->length,
                                                   .weight = safepoint->reaching,
                                                   .number = safepoint->number,
                                                   .is_text = true},
                                  &(struct walk_result){0}, names[operation], &extra, sizeof extra);
    capture_leave();
}

static void submit_sums(int64_t time) {
    for (unsigned operation = 0; operation < OPERATIONS; operation++) {
        if (state.sums[operation].length)
            submit(&state.sums[operation], operation);
        state.sums[operation].length = 0;
    }
    state.sums_queued_at = time;
}

static void submit_or_sum(const struct safepoint *safepoint, unsigned operation) {
    struct safepoint *sum = &state.sums[operation];
    if (state.budget_used_until <= safepoint->start || safepoint->longest >= ALWAYS_SINGLE) {
        state.budget_used_until = max_i64(state.budget_used_until, safepoint->start - BURST) +
                                  (safepoint->longest < ALWAYS_SINGLE ? EVENT_PERIOD : 0);
        submit(safepoint, operation);
    } else if (!sum->length) {
        *sum = *safepoint;
    } else {
        sum->length += safepoint->length;
        sum->reaching += safepoint->reaching;
        sum->count += safepoint->count;
        sum->longest = max_i64(sum->longest, safepoint->longest);
        sum->longest_reaching = max_i64(sum->longest_reaching, safepoint->longest_reaching);
    }
}

/* When the first safepoint that is not settled began, given that it was no later than `latest`. */
static int64_t start_of_next(struct safepoint_totals totals, int64_t latest) {
    if (state.ongoing.queued_until)
        return min_i64(state.ongoing.start, latest);
    if (state.operation >= FIRST_NAMED)
        return min_i64(state.settled_at, latest);
    return state.last_end ? min_i64(state.last_end + totals.between - state.settled.between, latest)
                          : latest;
}

/* Accounts for the safepoints that had ended when the JVM had these totals, at `time`. */
static void settle(struct safepoint_totals totals, int64_t time, unsigned operation) {
    int64_t length = totals.stopped - state.settled.stopped;
    if (length <= 0)
        return;
    /* Without notes, the totals may hold the first steps of the next safepoint too. */
    int64_t reaching = totals.reaching - state.settled.reaching;
    length += safepoint_counters_overlap() ? 0 : reaching;
    reaching = min_i64(reaching, length);
    struct safepoint ended = {.start = start_of_next(totals, time - length),
                              .length = length,
                              .reaching = reaching,
                              .count = totals.count - state.settled.count,
                              .number = (uint32_t)totals.count};
    /* Of several, only the mean is known. */
    ended.longest = length / max_i64(ended.count, 1);
    ended.longest_reaching = reaching / max_i64(ended.count, 1);
    state.last_end = ended.count == 1 ? ended.start + length : 0;
    if (state.ongoing.queued_until) {
        ended.length = max_i64(ended.start + length - state.ongoing.queued_until, 1);
        ended.reaching = max_i64(ended.length - (length - reaching), 0);
        ended.start = state.ongoing.queued_until;
        ended.count--;
    }
    submit_or_sum(&ended, operation);
    totals.reaching = state.settled.reaching + reaching;
    state.settled = totals;
    state.has_seen_any = true;
    state.ongoing.queued_until = state.ongoing.reaching = 0;
}

static void take_notes(void) {
    for (unsigned tail = ring.tail, head = ring.head; tail != head; ring.tail = ++tail) {
        const struct note *note = &ring.notes[tail % NOTES];
        settle(note->totals, note->time, note->follows_gap ? UNKNOWN_OPERATION : state.operation);
        state.operation = note->operation;
        state.settled_at = note->time;
    }
}

/* Returns the totals, all of whose notes it has taken; or those that are settled, if the VM thread
 * is too quick for that. */
static struct safepoint_totals update(int64_t *time) {
    take_notes();
    struct safepoint_totals totals = safepoint_counters_read();
    *time = now();
    if (ring.tail != ring.head) {
        take_notes();
        return state.settled;
    }
    settle(totals, *time, state.operation);
    if (totals.count == state.settled.count && state.operation < FIRST_NAMED) {
        state.settled_at = *time;
        safepoint_counters_expect_next(totals, 0);
    }
    return totals;
}

/* The totals do not tell whether a safepoint was under way when they were first read. One is
 * assumed while calls into the JVM hang. If those go on and yet none ends, the assumption was
 * wrong. */
static void infer_first(struct safepoint_totals totals, int64_t time, bool is_jvm_stalled) {
    if (is_jvm_stalled && !state.stalled_at && totals.count == state.settled.count) {
        state.settled.count--;
        state.settled.reaching -= !late_threads_exist();
        state.settled_at = state.turned_on_at;
    } else if (!is_jvm_stalled && state.stalled_at && time - state.stalled_at >= LEAST_ONGOING) {
        state.settled = state.first;
        state.settled_at = time;
        state.ongoing.queued_until = state.ongoing.reaching = state.stalled_at = 0;
    } else {
        state.stalled_at = is_jvm_stalled && state.stalled_at ? time : state.stalled_at;
        return;
    }
    state.stalled_at = is_jvm_stalled ? time : 0;
    safepoint_counters_forget();
    safepoint_counters_expect_next(state.settled, 0);
}

void safepoint_log_poll(bool is_jvm_stalled) {
    if (!ring.is_on)
        return;
    int64_t time;
    struct safepoint_totals totals = update(&time);
    if (!state.has_seen_any)
        infer_first(totals, time, is_jvm_stalled);
    if (time - state.sums_queued_at >= SUM_PERIOD)
        submit_sums(time);
    late_threads_poll(time);
}

void safepoint_log_catch_up(void) {
    if (!ring.is_on)
        return;
    int64_t time;
    struct safepoint_totals totals = update(&time);
    submit_sums(time);
    if (totals.count == state.settled.count)
        return;
    bool is_first = !state.ongoing.queued_until;
    if (is_first && time - state.settled_at < LEAST_ONGOING)
        return;
    if (is_first)
        state.ongoing.start = state.ongoing.queued_until = state.settled_at;
    int64_t from = state.ongoing.queued_until, reached = totals.reaching - state.settled.reaching;
    int64_t reaching =
        reached ? min_i64(max_i64(reached - state.ongoing.reaching, 0), time - from) : time - from;
    state.ongoing.queued_until = time;
    state.ongoing.reaching += reaching;
    submit(&(struct safepoint){.start = from,
                               .length = time - from,
                               .reaching = reaching,
                               .count = is_first,
                               .longest = time - state.ongoing.start,
                               .longest_reaching = state.ongoing.reaching,
                               .number = (uint32_t)totals.count,
                               .is_ongoing = true},
           state.operation);
}

bool safepoint_log_set(bool is_on) {
    is_on = is_on && safepoint_counters_load();
    if (is_on && !ring.is_on) {
        memset(&state, 0, sizeof state);
        ring.tail = ring.head;
        state.operation = UNKNOWN_OPERATION;
        state.settled = state.first = safepoint_counters_read();
        state.settled_at = state.turned_on_at = now();
    }
    ring.is_on = is_on;
    if (!is_on)
        safepoint_counters_forget();
    return is_on;
}

size_t safepoint_log_memory(void) { return ring.is_on ? sizeof ring + sizeof state : 0; }
