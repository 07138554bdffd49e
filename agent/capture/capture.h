/* The signal handler, and the queue that it fills for the writer thread. */
#pragma once
#include "agent/base/queue.h"
#include "agent/base/wakeup.h"
#include "agent/model/threads.h"
#include "agent/unwind/walk.h"
#include <signal.h>

/* The stack that comes with each walker has room for AsyncGetCallTrace, and for the signal frame of
 * a fault in that call, which is 12 kB with AMX. */
enum { MAX_WALKERS = 64, CAPTURE_STACK_SIZE = 64 * 1024 };

/* Everything that the signal handler uses. The owner fills it in before capture_switch. After that
 * it changes only `timing`, the atomic flags and, through capture_set_walkers, the walkers. */
struct capture {
    struct queue queue;
    struct timing timing;
    struct wakeup writer_wakeup;          /* Signalled when the queue should be emptied early. */
    struct wakeup poller_wakeup;          /* Signalled when a walk meets code in no known module. */
    atomic_bool has_throttled;            /* A thread was throttled long enough to warn the user. */
    atomic_bool are_young_threads_uneven; /* The verdict for threads with TICKS_UNJUDGED. */
    atomic_uint walker_count;
    struct capture_walker {
        atomic_bool busy;
        struct walker *walker;
        void *stack_top; /* CAPTURE_STACK_SIZE bytes, for threads whose own stack may be full. */
    } walkers[MAX_WALKERS];
};

/* Not signal-safe. Makes the handler take samples into `capture`. With NULL it stops that, and
 * returns once no thread is between capture_enter and capture_leave. */
void capture_switch(struct capture *capture);

/* Signal-safe. Returns the active capture, or NULL. The capture and the recording's tables stay
 * valid until capture_leave, which must follow soon in either case. */
struct capture *capture_enter(void);
void capture_leave(void);

/* Signal-safe. Returns the thread's current tag and span. `mounted` is the id of the virtual thread
 * that it carries, or 0. */
struct context capture_context(const struct thread *thread, int64_t mounted);

/* The signal handler. Ignores any signal that is not from the calling thread's own timers. */
void capture_handler(int signal, siginfo_t *info, void *context);

/* Signal-safe. Queues a sample and counts it in Health, or counts it as dropped. */
void capture_submit(struct capture *capture, const struct sample *sample,
                    const struct walk_result *stack);

/* Signal-safe. Queues an event of any source but `time`. Health counts it only if it is dropped, in
 * which case this returns false. `class_name` may be NULL. */
bool capture_submit_event(struct capture *capture, const struct sample *event,
                          const struct walk_result *stack, const char *class_name);

/* As capture_submit_event, with `size` bytes for sample_read_extra. It needs a class name. */
bool capture_submit_with_extra(struct capture *capture, const struct sample *event,
                               const struct walk_result *stack, const char *class_name,
                               const void *extra, size_t size);

/* Has the signal handler show each stack that it walks to `function`, or with NULL to none. A timer
 * whose value is the capture takes stacks for that function alone. Their samples have SOURCE_blame,
 * and no weight. A call can still be under way after this returns, until capture_switch(NULL). */
typedef void capture_observer(const struct capture *capture, const struct sample *sample,
                              const struct walk_result *stack);
void capture_observe(capture_observer *function);

/* The owner's thread only, also while samples are being taken. Replaces the walkers by `count` new
 * ones in `memory`, each of `size` bytes including its stack. On return, no thread uses the old
 * ones. */
void capture_set_walkers(struct capture *capture, uint8_t *memory, size_t size, unsigned count,
                         unsigned depth);

/* Signal-safe. Reserves a walker until capture_release_walker. If none is free, counts a dropped
 * sample and returns NULL. */
struct capture_walker *capture_claim_walker(struct capture *capture);

static inline void capture_release_walker(struct capture_walker *slot) {
    atomic_store_explicit(&slot->busy, false, memory_order_release);
}
