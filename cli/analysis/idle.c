#include "cli/analysis/idle.h"

/* A thread's own loop lies this near its root, counted in the application's frames. A wait that is
 * deeper is part of the work. */
enum { LOOP_DEPTH = 1, UNCLEAR_DEPTH = 2 };

/* Helpers such as Util.sleepQuietly add no depth, nor does the call of a library's own `await`. */
static int depth_without_wrappers(const struct stack *stack, int depth) {
    bool calls_wrapper = false;
    for (ptrdiff_t i = stack->site + 1; i < stack->count; i++)
        calls_wrapper |= stack->frames[i].facts.origin == ORIGIN_LIBRARY &&
                         stack->frames[i].facts.role.flags & ROLE_WRAPS_WAIT;
    depth -= calls_wrapper && depth > 1;
    for (ptrdiff_t i = stack->site; depth > 1 && i >= 0; i--) {
        struct method_facts facts = stack->frames[i].facts;
        if (facts.origin != ORIGIN_APPLICATION)
            continue;
        if (!(facts.role.flags & ROLE_WRAPS_WAIT))
            break;
        depth--;
    }
    return depth;
}

/* The stack may also be that of a pool's thread which runs a task while it helps out. */
static bool awaits_task(const struct stack *stack) {
    for (ptrdiff_t i = stack->count; i-- > 0;)
        if (stack->frames[i].facts.role.flags & (ROLE_AWAITS_TASK | ROLE_RUNS_TASK))
            return stack->frames[i].facts.role.flags & ROLE_AWAITS_TASK;
    return false;
}

static enum purpose by_depth(int depth, int deepest_loop, struct row_facts facts) {
    if (depth > UNCLEAR_DEPTH)
        return PURPOSE_WORK;
    /* An executor's task is usually short, but can be a whole loop. */
    return depth > deepest_loop || (depth && facts.flags & ROLE_RUNS_TASK) ? PURPOSE_UNCLEAR
                                                                           : PURPOSE_IDLE;
}

static enum purpose by_wait(int depth, struct row_facts facts) {
    bool is_main = facts.flags & ROLE_MAIN;
    switch ((enum wait)facts.wait) {
    case WAIT_ACCEPT:
    case WAIT_SELECT:
        return PURPOSE_IDLE;
    case WAIT_QUEUE_TAKE: /* Deep in a task, the queue may hold a pool's objects, or a reply. */
        return depth > UNCLEAR_DEPTH && facts.flags & ROLE_RUNS_TASK ? PURPOSE_UNCLEAR
                                                                     : PURPOSE_IDLE;
    case WAIT_THREADS: /* The threads that it waits for show the work. */
        return is_main ? PURPOSE_IDLE : by_depth(depth, UNCLEAR_DEPTH, facts);
    case WAIT_FUTURE:
    case WAIT_PROCESS:
        return is_main && depth > UNCLEAR_DEPTH
                   ? PURPOSE_UNCLEAR
                   : by_depth(depth, is_main ? UNCLEAR_DEPTH : 0, facts);
    case WAIT_CONDITION:
    case WAIT_OBJECT:
    case WAIT_PARK:
        return by_depth(depth, UNCLEAR_DEPTH, facts);
    case WAIT_SLEEP:
    case WAIT_SEMAPHORE:
    case WAIT_SOCKET_READ:
    case WAIT_NATIVE:
        return by_depth(depth, LOOP_DEPTH, facts);
    case WAIT_FILE_READ: /* The file may be a pipe, or the standard input. */
        return depth > UNCLEAR_DEPTH ? PURPOSE_WORK : PURPOSE_UNCLEAR;
    default:
        return PURPOSE_WORK;
    }
}

enum purpose idle_purpose(const struct stack *stack, struct row_key key, struct row_facts facts) {
    if (key.activity == ACTIVITY_LOCK)
        return awaits_task(stack) ? PURPOSE_IDLE : PURPOSE_WORK;
    if (!(1U << key.activity & (OFF_CPU | WITH(IN_NATIVE))))
        return PURPOSE_WORK;
    if (awaits_task(stack) && (facts.wait || key.state != STATE_WAITING_FOR_CPU))
        return PURPOSE_IDLE;
    if (!facts.wait) /* It was preempted. */
        return PURPOSE_WORK;
    if (stack->lacks_root)
        return PURPOSE_UNCLEAR;
    if (stack->site < 0) /* One of the JVM's service threads. */
        return PURPOSE_IDLE;
    if (facts.flags & ROLE_RUNS_REQUEST || facts.operation)
        return PURPOSE_WORK;
    /* The JDK's samples do not say whether a thread in a native method is blocked. */
    if (key.state == STATE_NATIVE_UNSPECIFIED && facts.wait == WAIT_NATIVE)
        return PURPOSE_UNCLEAR;
    return by_wait(depth_without_wrappers(stack, facts.depth), facts);
}
