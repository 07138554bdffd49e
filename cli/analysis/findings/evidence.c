#include "cli/analysis/findings/evidence.h"

#include "cli/analysis/stack.h"
#include "cli/profile/unmounted.h"
#include <string.h>

void tally_add(struct context *context, struct map *tally, uint32_t number, uint64_t weight) {
    if (weight)
        context->is_out_of_memory |=
            !map_put(tally, number, saturating_add(map_get(tally, number), weight));
}

size_t tally_take_top(struct map *tally, struct ranked *top, size_t most) {
    size_t count = 0;
    for (size_t i = 0; i < tally->capacity; i++) {
        struct ranked entry = {(uint32_t)tally->entries[i].key, .weight = tally->entries[i].value};
        size_t at = count;
        while (at > 0 &&
               (top[at - 1].weight < entry.weight ||
                (top[at - 1].weight == entry.weight && top[at - 1].number > entry.number)))
            at--;
        if (!entry.weight || at == most)
            continue;
        count += count < most;
        memmove(top + at + 1, top + at, (count - 1 - at) * sizeof *top);
        top[at] = entry;
    }
    map_free(tally);
    return count;
}

static struct ranked take_largest(struct map *tally) {
    struct ranked largest = {0};
    tally_take_top(tally, &largest, 1);
    return largest;
}

static void count_threads(const struct context *context, struct map *by_thread,
                          struct evidence *evidence) {
    const struct thread *threads = profile_threads(context->profile, NULL);
    const struct jvm *jvms = profile_jvms(context->profile, NULL);
    evidence->threads = (uint32_t)by_thread->count;
    for (size_t i = 0; i < by_thread->capacity; i++) {
        struct map_entry entry = by_thread->entries[i];
        if (entry.value && unmounted_is(context->profile, (uint32_t)entry.key)) {
            uint32_t count = unmounted_count(context->profile, (uint32_t)entry.key, entry.value);
            evidence->threads += count - 1;
            by_thread->entries[i].value = 1; /* No single one of them is known to have much. */
            continue;
        }
        evidence->constant_threads +=
            entry.value && entry.value >= jvms[threads[entry.key].jvm].recorded_nanos / 20 * 19;
    }
    struct ranked busiest = take_largest(by_thread);
    evidence->thread = busiest.number;
    evidence->in_thread = busiest.weight;
}

static void add_row(const struct context *context, size_t i, struct evidence *evidence) {
    const struct row *row = &context->rows[i];
    uint8_t flags = context->analysis->rows[i].flags;
    bool is_short = flags & ROLE_RUNS_REQUEST ||
                    (flags & ROLE_RUNS_TASK &&
                     context->ends_tasks[context->analysis->latest_thread[row->key.thread]]);
    uint64_t *sums[] = {&evidence->weight, row_is_running(context, i) ? &evidence->running : NULL,
                        row_is_blocked(context, i) ? &evidence->blocked : NULL,
                        profile_is_uneven(context->profile, row->key.stack) ? &evidence->uneven
                                                                            : NULL,
                        is_short ? &evidence->in_short_tasks : NULL};
    for (size_t sum = 0; sum < sizeof sums / sizeof *sums; sum++)
        if (sums[sum])
            *sums[sum] = saturating_add(*sums[sum], row->amount.weight);
    struct wait_lengths *lengths = &evidence->lengths;
    lengths->brief = saturating_add(lengths->brief, context->lengths[i].brief);
    lengths->lengthy = saturating_add(lengths->lengthy, context->lengths[i].lengthy);
    lengths->sum += context->lengths[i].sum;
}

/* Finds the heaviest site of a method. A wait for a CPU says nothing about the code. */
static void find_site(struct context *context, uint32_t method, struct evidence *evidence) {
    const struct row_facts *facts = context->analysis->rows;
    struct map sites = {0};
    for (size_t i = 0; i < context->row_count; i++)
        if (context->is_chosen[i] && row_site_method(context, i) == method)
            tally_add(context, &sites, facts[i].site,
                      row_waits_for_cpu(context, i) ? 1 : context->rows[i].amount.weight);
    evidence->site = take_largest(&sites).number;
    uint64_t heaviest = 0;
    for (size_t i = 0; i < context->row_count; i++) {
        if (context->is_chosen[i] && facts[i].site == evidence->site &&
            context->rows[i].amount.weight >= heaviest) {
            heaviest = context->rows[i].amount.weight;
            evidence->facts = facts[i];
        }
    }
}

struct evidence evidence_gather(struct context *context, uint32_t group) {
    struct evidence evidence = {.group = group};
    struct map methods = {0}, pools = {0}, threads = {0};
    for (size_t i = 0; i < context->row_count; i++) {
        if (!context->is_chosen[i])
            continue;
        const struct row *row = &context->rows[i];
        add_row(context, i, &evidence);
        tally_add(context, &methods, row_site_method(context, i), row->amount.weight);
        tally_add(context, &pools, context->analysis->pool_of_thread[row->key.thread],
                  row->amount.weight);
        tally_add(context, &threads, context->analysis->latest_thread[row->key.thread],
                  row->amount.weight);
    }
    struct ranked method = take_largest(&methods);
    evidence.at_method = method.weight;
    find_site(context, method.number, &evidence);
    evidence.pool = take_largest(&pools).number;
    count_threads(context, &threads, &evidence);
    return evidence;
}

/* The site, then its callers of the same origin, without repeats from recursion. */
struct path {
    struct path_step steps[PATH_LIMIT];
    size_t size;
};

static struct path path_of(const struct stack *stack) {
    struct path path = {0};
    for (ptrdiff_t i = stack->site; i >= 0 && path.size < PATH_LIMIT; i--) {
        const struct stack_frame *frame = &stack->frames[i];
        if (frame->facts.origin == stack->frames[stack->site].facts.origin &&
            (!path.size || path.steps[path.size - 1].method != frame->method))
            path.steps[path.size++] = (struct path_step){frame->method, frame->line};
    }
    return path;
}

void evidence_trace_path(struct context *context, struct finding *finding) {
    struct keyed_table paths = {0};
    struct map weights = {0};
    struct stack stack = {0};
    for (size_t i = 0; i < context->row_count && !context->is_out_of_memory; i++) {
        if (!context->is_chosen[i] || context->analysis->rows[i].site != finding->site - 1)
            continue;
        context->is_out_of_memory |=
            !stack_load(&stack, context->analysis, context->rows[i].key.stack);
        struct path path = path_of(&stack);
        tally_add(context, &weights, keyed_add(&paths, &path, sizeof path, &path, sizeof path),
                  context->rows[i].amount.weight);
    }
    struct ranked commonest = take_largest(&weights);
    context->is_out_of_memory |= keyed_failed(&paths);
    if (commonest.weight && !context->is_out_of_memory) {
        const struct path *path = (const struct path *)keyed_rows(&paths, NULL) + commonest.number;
        for (finding->path_size = 0; finding->path_size < path->size; finding->path_size++)
            finding->path[finding->path_size] = path->steps[path->size - 1 - finding->path_size];
    }
    stack_free(&stack);
    keyed_free(&paths);
}

bool evidence_has_method(const struct context *context, size_t row, uint32_t method) {
    const struct frame *frames = profile_frames(context->profile, NULL);
    struct stack_walk walk = profile_walk(context->profile, context->rows[row].key.stack);
    for (uint32_t frame; stack_pop(&walk, &frame);)
        if (frames[frame].method == method)
            return true;
    return false;
}

bool evidence_has_method_named(const struct context *context, size_t row, const char *name) {
    const struct frame *frames = profile_frames(context->profile, NULL);
    struct stack_walk walk = profile_walk(context->profile, context->rows[row].key.stack);
    for (uint32_t frame; stack_next(&walk, &frame);)
        if (strcmp(profile_method_name(context->profile, frames[frame].method), name) == 0)
            return true;
    return false;
}
