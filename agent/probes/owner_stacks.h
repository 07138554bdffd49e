/* The stacks in which threads were lately seen while they held a lock that had waiters.
 *
 * A running thread's stack can be read only in its signal handler, and only a CPU timer can signal
 * it with no risk of interrupting a system call. So it cannot be had for a chosen moment. Instead,
 * the handler keeps each stack that it walks while its thread holds up others, weighed by their
 * number. Time that is charged to a running owner then gets one of those, picked by weight.
 *
 * One thread at a time, between capture_enter and capture_leave; never in a signal handler. */
#pragma once
#include "agent/capture/capture.h"
#include "agent/model/thread_ref.h"
#include "agent/probes/contention.h"
#include "common/units.h"

/* What a thread was doing, as its JavaThread tells. A stack stands only for time of its kind. */
enum owner_activity { OWNER_IN_JAVA, OWNER_OUTSIDE_JAVA, OWNER_BLOCKED };

enum owner_activity owner_activity_of(uintptr_t java_thread);

/* The moment that a stack is of, or is wanted for. */
struct hold {
    int64_t time;
    uint32_t lock;
    uintptr_t class_symbol;
    enum owner_activity activity;
    struct thread_ref thread; /* A platform thread. */
    int64_t virtual_id;       /* The virtual thread that it carries, or 0. */
};

struct owner_stack {
    struct hold hold;
    double weight;
    enum thread_state state;
    struct context context;
    struct walk_result walk;
    struct lock_location location; /* From the signal handler, which cannot give hold.lock. */
    uint64_t frames[];
};

/* The stacks may take `budget` bytes. Returns false when out of memory. Neither function needs
 * capture_enter. */
bool owner_stacks_start(size_t budget);
void owner_stacks_stop(void);

/* Says whether the signal handlers are to look for stacks. While they do, owner_stacks_collect must
 * be called often. */
void owner_stacks_observe(bool is_on);
void owner_stacks_collect(int64_t time);

/* Tells the handlers of waiters that contention.h does not count: those further down a chain, and
 * those whose waits have no hook. That lasts until the next round of the same kind begins. Several
 * calls for one lock add up. `object` is its address. */
enum round_kind { ROUND_MOUNTED, ROUND_UNMOUNTED, ROUND_KINDS };
void owner_stacks_begin_round(enum round_kind kind);
void owner_stacks_note_waiters(uint32_t lock, uintptr_t object, double waiters);

/* Keeps a copy of a stack that was walked from outside. */
void owner_stacks_add(const struct owner_stack *stack);

/* How close a stack must be to the moment for which it is wanted. */
enum owner_match {
    MATCH_THREAD_NEARBY, /* The same lock and thread, within OWNER_STACKS_NEARBY. */
    MATCH_THREAD,
    MATCH_NEARBY, /* The same lock. */
    MATCH_LOCK,
    MATCH_CLASS, /* Any lock of that class. */
};

#define OWNER_STACKS_NEARBY (100 * MILLISECOND)

/* `needs_same_thread` is about the platform thread. Returns NULL if there is none. The stack is
 * valid until the next call of another function. */
const struct owner_stack *owner_stacks_pick(const struct hold *hold, enum owner_match match,
                                            bool needs_same_thread);

/* Any thread. The bytes in use. */
size_t owner_stacks_memory(void);
