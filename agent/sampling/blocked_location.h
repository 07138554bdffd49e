/* Finds out from outside whether a Java thread is blocked, and if so in which state and stack. It
 * reads the JVM's memory and /proc, and neither wakes the thread nor calls into the JVM. Never in a
 * signal handler. */
#pragma once
#include "agent/model/io_wait.h"
#include "agent/model/threads.h"
#include "agent/unwind/walk.h"
#include "common/options.h"

struct blocked_location {
    /* A thread that has been woken, but is still in the call that blocked, counts as blocked. */
    enum {
        FOUND_RUNNING, /* The other fields mean nothing. With `wait` off, it may lack a CPU. */
        FOUND_BLOCKED,
        FOUND_PREEMPTED,
        FOUND_RUNNABLE, /* Without a CPU, in a native method or the JVM: woken, or preempted. */
    } kind;
    enum thread_state state;
    bool has_stack; /* False in Java code, and if the options need none. The stack is then zeros. */
    bool lacks_leaf; /* The thread was not asleep, so the stack begins at its last Java frame. */
    struct walk_result stack;
    struct context context;
    struct io_wait io; /* Only if it is asleep in a native method. */
};

/* The option that applies to time in that state: an interval, or 0 for off. */
static inline int64_t blocked_location_interval(const struct options *options,
                                                enum thread_state state) {
    return state == STATE_IN_NATIVE ? options->native : options->wait;
}

/* `cpu` is the thread's CPU clock as just read. If the clock has moved by the end of the walk, the
 * stack may be nonsense, and the thread counts as running. `was_busy` says that the thread has been
 * on the CPU nearly all the time since the last call; the JVM's word that it is running is then
 * trusted, which saves reading /proc. The frames are valid until the walker's next walk. */
struct blocked_location blocked_location_find(struct walker *walker, const struct options *options,
                                              const struct thread *thread, uintptr_t java_thread,
                                              int64_t cpu, bool was_busy);
