#include "cli/analysis/stack.h"

/* An exception's constructor is no site: the fault lies with the code that throws it. Nor
 * is the JDK's or a library's code for waiting. */
static ptrdiff_t find_site(const struct stack *stack) {
    ptrdiff_t site = -1;
    uint8_t highest = ORIGIN_JDK;
    bool is_in_wait = false;
    for (ptrdiff_t i = 0; i < stack->count; i++) {
        struct method_facts facts = stack->frames[i].facts;
        if (facts.role.flags & ROLE_MAKES_EXCEPTION && site >= 0)
            break;
        is_in_wait = facts.role.wait || (is_in_wait && facts.origin <= ORIGIN_JDK);
        if (facts.origin >= highest &&
            (!is_in_wait || facts.origin == ORIGIN_APPLICATION || site < 0)) {
            highest = facts.origin;
            site = i;
        }
    }
    return site;
}

bool stack_load(struct stack *stack, const struct analysis *analysis, uint32_t number) {
    const struct profile *profile = analysis->profile;
    const struct frame *frames = profile_frames(profile, NULL);
    const struct method *methods = profile_methods(profile, NULL);
    struct stack_walk walk = profile_walk(profile, number);
    buffer_clear(&stack->memory);
    /* Each frame takes at least a byte of the packed stack. */
    struct stack_frame *all = (struct stack_frame *)buffer_reserve(
        &stack->memory, (size_t)(walk.end - walk.at + 1) * sizeof *all);
    stack->frames = all;
    stack->count = 0;
    stack->lacks_root = false;
    for (uint32_t frame; all && stack_next(&walk, &frame);) {
        uint32_t method = frames[frame].method;
        stack->lacks_root |=
            methods[method].kind == KIND_MARKER && profile_marks_truncation(profile, frame);
        all[stack->count++] = (struct stack_frame){method, frames[frame].line, methods[method].kind,
                                                   analysis->methods[method]};
    }
    stack->site = find_site(stack);
    return all != NULL;
}

void stack_free(struct stack *stack) { buffer_free(&stack->memory); }
