/* One look at a virtual thread: whether it is without a carrier, and where and for what it waits.
 * For one thread at a time, after fault_guard_install. */
#pragma once
#include "agent/capture/capture.h"
#include "agent/hotspot/thread_containers.h"
#include "agent/sampling/blocked_stack_table.h"
#include "agent/unwind/stack_chunks.h"

enum { KNOWN_STACKS = 256, KNOWN_LOCKS = 64 };

/* What a stack says of the wait in it. */
struct known_stack {
    uint64_t signature;
    struct blocked_stack *stack;
    enum thread_state when_parked;
    /* For I/O: the kind of descriptor, once it is known, and as in nio_poller_find. */
    uint8_t descriptor;
    uint16_t fd_offset;
};

/* The caches that save walks. To initialise one, zero it and set stacks.budget. */
struct virtual_looker {
    struct blocked_stack_table stacks;
    struct known_stack known[KNOWN_STACKS];
    struct frame_sizes frame_sizes;
    bool finds_locks, finds_targets;
    struct known_lock {
        uintptr_t object, class;
        uint64_t epoch;
        bool is_lock;
        uint32_t id;
    } locks[KNOWN_LOCKS];
};

/* Empties the caches, which go by addresses of code. Call it each second, and before
 * blocked_stack_table_free. */
void virtual_look_forget(struct virtual_looker *looker);

/* The state of a thread that is parked in that stack: sleeping and I/O are parks too. */
enum thread_state virtual_look_parked_state(const struct walk_result *stack);

/* As `values` below. */
uint64_t virtual_look_values(struct stack_signature signature);

enum look_result { LOOK_FAILED, LOOK_MOUNTED, LOOK_UNMOUNTED };

struct virtual_look {
    enum thread_state state;
    uint64_t stratum; /* A hash of the state and the newest frames. */

    /* The rest is only from virtual_look_closely. */
    struct known_stack known; /* Its stack is valid until the next call. */
    struct context context;
    bool is_lock;            /* It waits for a lock. That is only found out with `finds_locks`. */
    bool is_monitor;         /* That lock is one. */
    uint32_t lock;           /* As in lock_table.h. */
    uintptr_t awaited_class; /* From awaited_lock_class, for any blocker or monitor; or 0. */
    /* A hash of the frames' values, which nearly always differs from one wait to the next. It may
     * also change when heap_epoch does. */
    uint64_t values;
    uint64_t epoch; /* heap_epoch at the time. */
    struct io_wait io;
    uintptr_t registration; /* The node of nio_poller.h for which `io` was found; or 0. */
    struct virtual_thread thread;
};

/* It tells neither sleeping nor I/O from parking. A thread that has ended counts as mounted. */
enum look_result virtual_look_briefly(struct virtual_looker *looker,
                                      const struct container_member *member,
                                      struct virtual_look *look);

/* The caller presets `look` to its last close look at that thread, or to zeros. */
enum look_result virtual_look_closely(struct virtual_looker *looker, struct capture *capture,
                                      const struct container_member *member,
                                      struct virtual_look *look);
