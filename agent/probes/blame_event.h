/* The samples of SOURCE_blame. Their class is that of the awaited lock. */
#pragma once
#include "agent/capture/capture.h"
#include "agent/model/thread_ref.h"

/* A sample's extra bytes (see sample_read_extra). */
struct blame_details {
    struct thread_ref thread; /* The platform thread whose stack it is, if any. */
    struct thread_ref other;  /* For blame, one of the waiters; in a deadlock, the lock's owner. */
    uint32_t lock;
    uint32_t length;   /* Of the chain, or of the cycle. */
    uint32_t position; /* In the cycle. */
    uint64_t cycle;    /* Identifies a deadlock; 0 for blame. */
};

static inline void blame_event_submit(struct capture *capture, struct sample sample,
                                      const struct walk_result *stack, const char *class_name,
                                      const struct blame_details *details) {
    sample.source = SOURCE_blame;
    sample.thread = details->thread.index;
    capture_submit_with_extra(capture, &sample, stack, class_name, details, sizeof *details);
}
