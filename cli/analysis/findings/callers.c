#include "cli/analysis/findings/callers.h"

#include "cli/analysis/stack.h"

size_t callers_rank(struct context *context, bool (*selects)(const struct context *, size_t),
                    size_t levels, struct ranked *top, size_t most) {
    struct map weights = {0}, heights = {0}, last_rows = {0};
    struct stack stack = {0};
    for (size_t row = 0; row < context->row_count && !context->is_out_of_memory; row++) {
        if (context->is_explained[row] || !selects(context, row))
            continue;
        context->is_out_of_memory |=
            !stack_load(&stack, context->analysis, context->rows[row].key.stack);
        uint64_t weight = context->rows[row].amount.weight, level = 0;
        for (ptrdiff_t i = stack.site; i >= 0 && level <= levels; i--) {
            uint32_t method = stack.frames[i].method;
            if (stack.frames[i].facts.origin != ORIGIN_APPLICATION ||
                map_get(&last_rows, method) == row + 1)
                continue;
            context->is_out_of_memory |= !map_put(&last_rows, method, row + 1);
            tally_add(context, &weights, method, weight);
            tally_add(context, &heights, method, saturating_scale(weight, level++, 1));
        }
    }
    size_t count = tally_take_top(&weights, top, most);
    for (size_t i = 0; i < count; i++)
        top[i].total = map_get(&heights, top[i].number);
    map_free(&heights);
    map_free(&last_rows);
    stack_free(&stack);
    return count;
}

uint32_t callers_innermost(const struct ranked *top, size_t count) {
    uint64_t largest = 0;
    const struct ranked *best = NULL;
    for (size_t i = 0; i < count; i++)
        largest = top[i].weight > largest ? top[i].weight : largest;
    for (const struct ranked *method = top; method < top + count; method++)
        if (method->weight && method->weight >= largest / 5 * 4 &&
            (!best || (double)method->total / (double)method->weight <
                          (double)best->total / (double)best->weight))
            best = method;
    return best ? best->number : NO_METHOD;
}
