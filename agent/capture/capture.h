/* The signal handler, and the queue that it fills for the writer. */
#pragma once
#include "agent/base/queue.h"
#include "agent/base/wakeup.h"
#include "agent/model/threads.h"
#include "agent/unwind/walk.h"
#include <signal.h>

/* A walk's stack has room for AsyncGetCallTrace, and for the kernel's frame of a fault in that,
 * which is 12 kB with AMX. */
enum { MAX_WALKERS = 64, CAPTURE_STACK_SIZE = 64 * 1024 };

/* Everything that the handler uses. Its owner fills it in, and changes only the timing while it is
 * on. */
struct capture {
    struct queue queue;
    struct timing timing;
    struct wakeup writer_wakeup; /* Rung when the writer should empty the queue early. */
    struct wakeup poller_wakeup; /* Rung when code turns up that is in no listed module. */
    atomic_bool has_throttled;   /* For long enough that the user should hear of it. */
    atomic_uint walker_count;
    struct capture_walker {
        atomic_bool busy;
        struct walker *walker;
        void *stack_top; /* Of CAPTURE_STACK_SIZE bytes, for threads that may have no room. */
    } walkers[MAX_WALKERS];
};

/* Makes the handler take samples, or with NULL stop. Then it returns once no handler uses the old
 * one any more, which is not signal-safe. */
void capture_switch(struct capture *capture);

/* Signal-safe. The capture that is on, or NULL. It and the recording's tables stay until
 * capture_leave, which must follow soon in either case. */
struct capture *capture_enter(void);
void capture_leave(void);

/* Signal-safe. `mounted` is the id of the virtual thread that it carries, or 0. */
struct context capture_context(const struct thread *thread, int64_t mounted);

/* Ignores any signal that is not from the calling thread's own timers. */
void capture_handler(int signal, siginfo_t *info, void *context);

/* Signal-safe. Queues a sample and counts it in Health, or counts it as dropped. */
void capture_submit(struct capture *capture, const struct sample *sample,
                    const struct walk_result *stack);

/* The same for another kind, which is no sample in Health. Returns false if it was dropped. */
bool capture_submit_event(struct capture *capture, const struct sample *event,
                          const struct walk_result *stack, const char *class_name);

/* One thread only, also while the capture is on. Replaces the walkers by `count` new ones in
 * `memory`, each of `size` bytes including its stack. The old ones are unused on return. */
void capture_set_walkers(struct capture *capture, uint8_t *memory, size_t size, unsigned count,
                         unsigned depth);

/* Signal-safe. With none free, it counts a drop and returns NULL. */
struct capture_walker *capture_claim_walker(struct capture *capture);

static inline void capture_release_walker(struct capture_walker *claim) {
    atomic_store_explicit(&claim->busy, false, memory_order_release);
}
