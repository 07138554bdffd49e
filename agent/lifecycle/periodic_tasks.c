#include "agent/lifecycle/periodic_tasks.h"

#include "agent/calls/calls.h"
#include "agent/calls/methods.h"
#include "agent/counters/native_counters.h"
#include "agent/hotspot/heap.h"
#include "agent/lifecycle/jvm_call_thread.h"
#include "agent/probes/live.h"
#include "agent/probes/slow_scopes.h"
#include <string.h>

#define NEVER INT64_MAX
/* The first reading also makes the entries in PerfData, which a short program is spared. */
#define FIRST_COUNTERS (200 * MILLISECOND)
/* At start-up, the classes that a pattern is meant for have yet to load. */
#define PATTERN_TIMEOUT MINUTE
#define BETWEEN_CENSUSES (10 * SECOND)

void periodic_tasks_plan(struct periodic_tasks *chores, const struct options *before) {
    const struct options *options = chores->options;
    int64_t time = now();
    bool counts = options->calls[0] != '\0';
    slow_scopes_set_threshold(options->slow);
    native_counters_include_compiler(options->compiler_counters);
    chores->counters =
        options->counters ? time + min_i64(options->counters, FIRST_COUNTERS) : NEVER;
    if (!before || strcmp(before->calls, options->calls) != 0 ||
        before->hot_delay != options->hot_delay) {
        chores->hot_from = time + options->hot_delay;
        chores->patterns = counts ? time + PATTERN_TIMEOUT : NEVER;
    }
    chores->hot = counts ? max_i64(chores->hot_from, time) : NEVER;
    chores->classes = counts ? time + SECOND : NEVER;
    chores->live = time;
}

static void note_counters(struct periodic_tasks *chores) {
    jvm_call_thread_ask(JVM_CALL_COUNTERS, JVM_CALL_TIMEOUT);
    writer_note_counters(chores->writer);
}

static void note_live(struct periodic_tasks *chores) {
    chores->live_collections = heap_collections();
    chores->live =
        now() + min_i64(BETWEEN_CENSUSES,
                        chores->options->rotate.nanos ? chores->options->rotate.nanos / 2 : NEVER);
    jvm_call_thread_ask(JVM_CALL_LIVE, JVM_CALL_TIMEOUT);
    writer_note_live(chores->writer);
}

int64_t periodic_tasks_do_due(struct periodic_tasks *chores) {
    const struct options *options = chores->options;
    int64_t time = now();
    if (time >= chores->counters) {
        note_counters(chores);
        chores->counters = max_i64(chores->counters + options->counters, time);
    }
    if (time >= chores->hot) {
        writer_note_hot(chores->writer);
        chores->hot = time + options->hot_every;
    }
    if (time >= chores->classes) {
        jvm_call_thread_ask(JVM_CALL_UNLOADED, 0);
        chores->classes = time + SECOND;
    }
    if (time >= chores->patterns) {
        calls_warn_of_unmatched();
        chores->patterns = NEVER;
    }
    if (options->live && time >= chores->live && chores->live_collections != heap_collections())
        note_live(chores);
    else if (live_wants_sweep())
        jvm_call_thread_ask(JVM_CALL_LIVE, 0);
    return min_i64(chores->counters, chores->hot);
}

void periodic_tasks_do_all(struct periodic_tasks *chores) {
    const struct options *options = chores->options;
    if (options->counters && metrics_total())
        note_counters(chores);
    else
        writer_note_counters(chores->writer);
    /* With sync, a method that no thread has reported is given one more check. */
    for (int checks = options->hot_check == HOT_SYNC ? 2 : now() >= chores->hot_from;
         options->calls[0] && checks > 0; checks--)
        writer_note_hot(chores->writer);
    methods_repeat_skipped();
    if (options->live)
        note_live(chores);
}
