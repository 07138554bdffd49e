#include "cli/analysis/sites.h"

#include "cli/analysis/labels.h"
#include "cli/profile/io_waits.h"
#include <string.h>

/* Whether a frame's name says more than the wait below it. The application's own "queue" or
 * "future" may be anything, and counts only if it does wait for a signal. */
static bool overrides(struct method_facts frame, enum wait inner) {
    if (frame.origin == ORIGIN_APPLICATION)
        return wait_is_for_signal(inner);
    return wait_is_io(frame.role.wait) ? inner != WAIT_DNS : !wait_is_io(inner);
}

/* Of the calls that end the stack, the outermost says most: a queue's `take` waits on a condition,
 * which parks. Frames further up belong to another wait's callback, or to nothing that blocks. */
static enum wait wait_of_frames(const struct stack *stack) {
    enum wait wait = WAIT_NONE;
    for (ptrdiff_t i = stack->count; i-- > 0;) {
        struct method_facts facts = stack->frames[i].facts;
        if (facts.role.flags & ROLE_RUNS_TASK || (facts.origin > ORIGIN_JDK && !facts.role.wait))
            break;
        if (facts.role.wait && overrides(facts, wait))
            wait = facts.role.wait;
    }
    return wait;
}

static enum wait find_wait(const struct stack *stack, struct row_key key) {
    static const uint8_t of_state[STATE_COUNT] = {[STATE_IN_NATIVE] = WAIT_NATIVE,
                                                  [STATE_NATIVE_UNSPECIFIED] = WAIT_NATIVE,
                                                  [STATE_PARKED] = WAIT_PARK,
                                                  [STATE_SLEEPING] = WAIT_SLEEP,
                                                  [STATE_OBJECT_WAIT] = WAIT_OBJECT,
                                                  [STATE_MONITOR] = WAIT_MONITOR,
                                                  [STATE_PARKED_FOR_IO] = WAIT_SOCKET_READ};
    bool is_blocked_owner = key.activity == ACTIVITY_BLAME && key.state != STATE_RUNNING;
    if (!(1U << key.activity & (OFF_CPU | WITH(IN_NATIVE))) && !is_blocked_owner)
        return WAIT_NONE;
    enum wait wait = wait_of_frames(stack);
    if (key.state == STATE_WAITING_FOR_CARRIER)
        return WAIT_CARRIER;
    if (key.state == STATE_PARKED_FOR_IO && wait == WAIT_PARK)
        wait = WAIT_NONE;
    /* Threads that take turns at waiting for work do so on a monitor. */
    if (key.state == STATE_MONITOR && wait != WAIT_ACCEPT && wait != WAIT_SELECT)
        return WAIT_MONITOR;
    if (wait || key.state == STATE_WAITING_FOR_CPU)
        return wait;
    return of_state[key.state] ? of_state[key.state] : WAIT_JVM;
}

/* Some libraries' pools sleep, or hand out futures. */
static bool can_wait_for_pool(enum origin origin, enum wait wait) {
    return wait_is_for_signal(wait) || wait == WAIT_QUEUE_TAKE || wait == WAIT_SEMAPHORE ||
           (origin != ORIGIN_APPLICATION && (wait == WAIT_SLEEP || wait == WAIT_FUTURE));
}

/* Without the application on the stack, the site is deep in a library, so all frames count. */
static enum operation find_operation(const struct stack *stack, enum wait wait) {
    bool is_application =
        stack->site >= 0 && stack->frames[stack->site].facts.origin == ORIGIN_APPLICATION;
    enum operation found = OPERATION_COUNT;
    for (ptrdiff_t i = is_application ? stack->site : 0; i < stack->count; i++) {
        enum operation operation = stack->frames[i].facts.role.operation;
        bool applies = operation == OPERATION_POOL
                           ? can_wait_for_pool(stack->frames[i].facts.origin, wait)
                           : !is_application || i > stack->site;
        if (operation && operation < found && applies)
            found = operation;
    }
    return found == OPERATION_COUNT ? OPERATION_NONE : found;
}

/* The first frame below the site that has a name worth reading; or -1. */
static ptrdiff_t find_callee(const struct analysis *analysis, const struct stack *stack) {
    for (ptrdiff_t i = stack->site + 1; i < stack->count; i++) {
        const struct stack_frame *frame = &stack->frames[i];
        if (frame->kind == KIND_NATIVE || frame->facts.origin != ORIGIN_OTHER ||
            (frame->kind == KIND_MARKER &&
             profile_marks_inlining(analysis->profile, frame->method)))
            return i;
    }
    return -1;
}

static const char *name_of_jvm_work(const struct profile *profile, const struct stack_frame *leaf,
                                    struct row_key key) {
    static const char *const names[][2] = {
        {"gc", "[garbage collector]"}, {"jit", "[JIT compiler]"}, {"agent", "[sampler itself]"}};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(profile_name(profile, key.vm_tag), names[i][0]) == 0)
            return names[i][1];
    return leaf ? profile_method_name(profile, leaf->method) : "";
}

/* The frames do not tell what a native call waits for, or a pipe from a file. */
static struct label name_wait(const struct profile *profile, enum wait wait, uint32_t io) {
    struct io_wait found = io_waits_get(profile, io);
    const char *call = profile_name(profile, found.call);
    if (wait == WAIT_NATIVE && *call && strcmp(call, SYSTEM_CALL_HIDDEN) != 0)
        return label_format("%s: %s", waits[wait].name, io_waits_call_text(profile, io).text);
    if ((wait == WAIT_FILE_READ || wait == WAIT_FILE_WRITE) &&
        strcmp(profile_name(profile, found.descriptor), "pipe") == 0)
        return label_format("pipe %s", wait == WAIT_FILE_READ ? "read" : "write");
    return label_format("%s", waits[wait].name);
}

static struct label name_action(const struct analysis *analysis, const struct stack *stack,
                                struct row_key key, struct row_facts facts) {
    const struct profile *profile = analysis->profile;
    const char *operation = operations[facts.operation].name;
    const struct stack_frame *leaf = stack->count ? &stack->frames[stack->count - 1] : NULL;
    if (key.state == STATE_WAITING_FOR_CPU)
        return label_format("%s", waits[WAIT_CPU].name);
    if (key.state == STATE_WAITING_FOR_CARRIER)
        return label_format("%s", waits[WAIT_CARRIER].name);
    if (leaf && leaf->kind == KIND_CLASS)
        return label_format(*operation ? "%s (%s)" : "%s%s",
                            label_of_method(profile, leaf->method).text, operation);
    if (leaf && key.activity == ACTIVITY_DEOPT)
        return label_of_method(profile, leaf->method);
    if (stack->site < 0)
        return label_format("%s", name_of_jvm_work(profile, leaf, key));
    if (sites_is_held_by_jvm(key) && facts.operation != OPERATION_EXPLICIT_GC)
        return label_format("%s", waits[WAIT_JVM].name);
    if (facts.operation == OPERATION_POOL)
        return label_format("wait for a pool");
    if (facts.wait && facts.wait != WAIT_JVM && *operation)
        return label_format("%s (%s)", name_wait(profile, facts.wait, key.io).text, operation);
    if (*operation || facts.wait)
        return *operation ? label_format("%s", operation) : name_wait(profile, facts.wait, key.io);
    ptrdiff_t callee = find_callee(analysis, stack);
    if (callee < 0 || stack->frames[callee].kind == KIND_MARKER)
        return label_format("%s", callee < 0 ? "" : "itself or inlined code");
    return label_of_method(profile, stack->frames[callee].method);
}

struct row_facts sites_describe(struct analysis *analysis, const struct stack *stack,
                                struct row_key key) {
    struct row_facts facts = {.wait = (uint8_t)find_wait(stack, key)};
    facts.operation = (uint8_t)find_operation(stack, facts.wait);
    for (ptrdiff_t i = 0; i < stack->count; i++) {
        struct method_facts frame = stack->frames[i].facts;
        facts.flags |= frame.role.flags;
        facts.depth += frame.origin == ORIGIN_APPLICATION && facts.depth < UINT8_MAX;
    }
    facts.flags |= key.tag ? ROLE_RUNS_REQUEST : 0;

    struct label action = name_action(analysis, stack, key, facts);
    struct site site = {NO_METHOD, 0,
                        intern_add(&analysis->texts, action.text, strlen(action.text))};
    if (stack->site >= 0) {
        site.method = stack->frames[stack->site].method;
        site.line = stack->frames[stack->site].line;
    }
    facts.site = keyed_add(&analysis->sites, &site, sizeof site, &site, sizeof site);
    return facts;
}
