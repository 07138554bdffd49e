#include "agent/chores.h"

#include "agent/api/clients.h"
#include "agent/calls/calls.h"
#include "agent/calls/methods.h"
#include "agent/counters/native.h"
#include "agent/envoy.h"
#include "agent/hotspot/heap.h"
#include "agent/probes/live.h"
#include <string.h>

#define NEVER INT64_MAX
/* The first reading also makes the entries in PerfData, which a short program is spared. */
#define FIRST_COUNTERS (200 * MILLISECOND)
/* At start-up, the classes that a pattern is meant for have yet to load. */
#define PATTERN_PATIENCE MINUTE
#define BETWEEN_CENSUSES (10 * SECOND)

void chores_plan(struct chores *chores, const struct options *before) {
    const struct options *options = chores->options;
    int64_t time = now();
    bool counts = options->calls[0] != '\0';
    clients_set_slow(options->slow);
    native_include_compiler(options->compiler_counters);
    chores->counters =
        options->counters ? time + earlier(options->counters, FIRST_COUNTERS) : NEVER;
    if (!before || strcmp(before->calls, options->calls) != 0 ||
        before->hot_delay != options->hot_delay) {
        chores->hot_from = time + options->hot_delay;
        chores->patterns = counts ? time + PATTERN_PATIENCE : NEVER;
    }
    chores->hot = counts ? later(chores->hot_from, time) : NEVER;
    chores->classes = counts ? time + SECOND : NEVER;
    chores->live = time;
}

static void note_counters(struct chores *chores) {
    envoy_ask(ENVOY_COUNTERS, ENVOY_PATIENCE);
    writer_note_counters(chores->writer);
}

static void note_live(struct chores *chores) {
    chores->live_collections = heap_collections();
    chores->live =
        now() + earlier(BETWEEN_CENSUSES,
                        chores->options->rotate.nanos ? chores->options->rotate.nanos / 2 : NEVER);
    envoy_ask(ENVOY_LIVE, ENVOY_PATIENCE);
    writer_note_live(chores->writer);
}

int64_t chores_do_due(struct chores *chores) {
    const struct options *options = chores->options;
    int64_t time = now();
    if (time >= chores->counters) {
        note_counters(chores);
        chores->counters = later(chores->counters + options->counters, time);
    }
    if (time >= chores->hot) {
        writer_note_hot(chores->writer);
        chores->hot = time + options->hot_every;
    }
    if (time >= chores->classes) {
        envoy_ask(ENVOY_UNLOADED, 0);
        chores->classes = time + SECOND;
    }
    if (time >= chores->patterns) {
        calls_warn_of_unmatched();
        chores->patterns = NEVER;
    }
    if (options->live && time >= chores->live && chores->live_collections != heap_collections())
        note_live(chores);
    else if (live_wants_sweep())
        envoy_ask(ENVOY_LIVE, 0);
    return earlier(chores->counters, chores->hot);
}

void chores_do_all(struct chores *chores) {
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
