/* The rules about the collector and the heap. */
#include "cli/analysis/findings/heap.h"
#include "cli/analysis/findings/phrases.h"
#include "cli/profile/pauses.h"
#include "common/units.h"
#include <stdlib.h>
#include <string.h>

static uint64_t least_bytes(const struct heap_reading *readings, size_t from, size_t to) {
    uint64_t least = UINT64_MAX;
    for (size_t i = from; i < to; i++)
        least = readings[i].bytes < least ? readings[i].bytes : least;
    return least;
}

static void show_view(const struct context *context, uint32_t jvm, struct finding *finding,
                      int view) {
    finding->view = &views[view];
    finding->needs_recording = !(context->profile->activities_kept & views[view].activities);
    finding->needs_histogram =
        finding->needs_recording &&
        !jvm_samples_heap(context->profile, profile_jvms(context->profile, NULL) + jvm);
}

static void say_heap(const struct context *context, const struct heap *heap,
                     struct finding *finding) {
    size_t count = heap->readings.size / sizeof(struct heap_reading);
    uint64_t least = least_bytes((const struct heap_reading *)heap->readings.data, 0, count);
    bool is_full = count && heap->old_limit && least >= heap->old_limit / 10 * 7;
    if (count && heap->old_limit) {
        finding_say(finding, " The heap %s: %s of its %s (-Xmx) stayed in use",
                    is_full ? "is nearly full" : "has room", humanize_bytes(least).text,
                    humanize_bytes(heap->limit).text);
        if (is_full && heap->old_limit < heap->limit / 10 * 9)
            finding_say(finding, ", and the old generation holds %s",
                        humanize_bytes(heap->old_limit).text);
        finding_say(finding, ".");
    }
    show_view(context, 0, finding, is_full ? VIEW_LIVE : VIEW_ALLOC);
}

static void say_cause(struct context *context, struct finding *finding) {
    size_t count;
    struct collection_sum *causes = pauses_rank_causes(context->profile, &count);
    context->is_out_of_memory |= !causes;
    const char *cause = causes && count ? profile_name(context->profile, causes->cause) : "Unknown";
    if (strcmp(cause, "Unknown") != 0)
        finding_say(finding, " The main cause was %s.", cause);
    free(causes);
}

/* Pauses are summed over the JVMs, so it is judged once, and names a heap only if there is one. */
static bool judge_gc(struct context *context, const struct evidence *evidence,
                     struct finding *finding) {
    const struct profile *profile = context->profile;
    bool is_paused = context_average(context, profile->paused.nanos) >= 0.1 ||
                     profile->paused.longest >= 500 * MILLISECOND;
    bool is_dear = context_average(context, context->gc_cpu) >= 0.25 &&
                   context->gc_cpu >= context->application_cpu / 2;
    finding->nanos = context_collector_time(context);
    if (evidence->group || context->has_explicit_gc || (!is_paused && !is_dear))
        return false;
    finding_say(finding,
                "Garbage collection of the heap stopped all threads for %s of the time, in %s "
                "pause%s of up to %s",
                phrase_share(profile->paused.nanos, context->recorded).text,
                humanize_count(profile->paused.count).text, profile->paused.count == 1 ? "" : "s",
                humanize_time(profile->paused.longest).text);
    if (context->gc_cpu)
        finding_say(finding, ", and used %s CPUs", phrase_average(context, context->gc_cpu).text);
    finding_say(finding, ".");
    say_cause(context, finding);
    struct heap heap = profile->jvms.keys.count == 1 ? heap_read(profile, 0) : (struct heap){0};
    say_heap(context, &heap, finding);
    context->is_out_of_memory |= heap.readings.failed;
    buffer_free(&heap.readings);
    return true;
}

const struct rule gc_rule = {"garbage-collection", ~0U, VIEW_ALLOC, .judge = judge_gc};

enum verdict { LEVEL, GROWING, UNKNOWN };

/* One collection gives no rate, and a step can be chance. So it has to be a large one. */
static enum verdict judge_step(const struct heap *heap, struct finding *finding) {
    const struct heap_reading *readings = (const struct heap_reading *)heap->readings.data;
    uint64_t least = heap->limit / 20;
    least = least < 16 * MEGABYTE ? 16 * MEGABYTE : least > 64 * MEGABYTE ? 64 * MEGABYTE : least;
    finding_say(finding, "from %s to %s at the only one that was recorded.",
                humanize_bytes(readings[0].bytes).text, humanize_bytes(readings[1].bytes).text);
    return readings[1].bytes >= saturating_add(readings[0].bytes, least) ? GROWING : UNKNOWN;
}

/* Garbage that is promoted and then collected leaves the lowest readings level. */
static enum verdict judge_trend(const struct heap *heap, uint64_t started,
                                struct finding *finding) {
    const struct heap_reading *readings = (const struct heap_reading *)heap->readings.data;
    size_t count = heap->readings.size / sizeof *readings, third = count / 3;
    if (third < (heap->is_exact ? 1 : 4) || readings[count - third].time <= readings[0].time ||
        readings[count - 1].time - readings[0].time < 4 * SECOND)
        return UNKNOWN;
    uint64_t first = least_bytes(readings, 0, third),
             middle = least_bytes(readings, third, count - third),
             last = least_bytes(readings, count - third, count), growth = last - first;
    if (middle <= first || last <= middle || middle - first < growth / 10 ||
        last - middle < growth / 10)
        return LEVEL;
    uint64_t end = readings[count - third].time;
    uint64_t rate = saturating_scale(growth, SECOND, end - readings[0].time);
    uint64_t room = heap->limit > last ? heap->limit - last : 0;
    bool fills_soon = heap->limit && rate >= 100 * KILOBYTE && room / rate < 15 * MINUTE / SECOND;
    if (growth < 3 * MEGABYTE || (rate < MEGABYTE && !fills_soon))
        return LEVEL;
    finding_say(finding, "from %s to %s, by %s a second.", humanize_bytes(first).text,
                humanize_bytes(last).text, humanize_bytes(rate).text);
    /* If it had always grown so, it would be far larger: the JVM has freed such growth before. */
    bool was_freed = heap->old_collections && started && end > started &&
                     saturating_scale(rate, end - started, SECOND) / 3 > last;
    return was_freed && !heap->recent_old_collections ? UNKNOWN : GROWING;
}

static bool judge_heap_growth(struct context *context, const struct evidence *evidence,
                              struct finding *finding) {
    enum { MOST_JVMS = 64 }; /* Each takes a pass over the counters of all. */
    if (evidence->group >= MOST_JVMS)
        return false;
    const struct jvm *jvm = profile_jvms(context->profile, NULL) + evidence->group;
    struct heap heap = heap_read(context->profile, evidence->group);
    bool has_one_step =
        heap.readings.size == 2 * sizeof(struct heap_reading) && heap.collections == 1;
    finding_say(finding, "The heap is growing: what outlasts collections rose ");
    enum verdict verdict = has_one_step ? judge_step(&heap, finding)
                                        : judge_trend(&heap, jvm_start(jvm) * MILLISECOND, finding);
    if (heap.limit)
        finding_say(finding, " The limit is %s.", humanize_bytes(heap.limit).text);
    finding_say(finding, heap.recent_old_collections
                             ? " That is a leak, or a cache that fills."
                             : " That is a leak, a cache that fills, or old garbage.");
    if (context->profile->jvms.keys.count > 1)
        finding_say(finding, " Its JVM has the pid %s.", jvm_pid_text(jvm).text);
    finding->nanos = jvm->recorded_nanos;
    show_view(context, evidence->group, finding, VIEW_LIVE);
    context->lacks_collections |=
        heap.limit && verdict == UNKNOWN && jvm_samples_heap(context->profile, jvm);
    context->is_out_of_memory |= heap.readings.failed;
    buffer_free(&heap.readings);
    return verdict == GROWING;
}

const struct rule heap_growth_rule = {"heap-growth", ~0U, VIEW_LIVE, .judge = judge_heap_growth};
