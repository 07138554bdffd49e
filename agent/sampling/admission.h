/* Decides which threads get an entry in the thread table, and a timer, when there are too few of
 * either: busy threads come first. Unless a function says otherwise, its caller holds the threads'
 * lock. */
#pragma once
#include "agent/capture/capture.h"
#include "agent/sampling/skipped_threads.h"
#include "agent/sampling/timers.h"
#include "common/buffer.h"

struct admission {
    const struct options *options;
    struct capture *capture;
    struct timers *timers;
    struct buffer *released; /* Takes the global references that are no longer needed. */
    struct skipped_threads skipped;
    uint32_t next_victim; /* Where the search for an idle thread goes on. */
};

/* Gives a thread an entry. One that `is_new` may be about to work, so some entries are kept for it.
 * If there is no room, returns NULL and sets *skipped, unless memory has
 * run out; a thread that is new among the skipped ones is counted in Health. */
struct thread *admission_add(struct admission *admission, pid_t tid, bool is_new,
                             struct skipped_thread **skipped);

/* For a skipped thread that has ended, or whose Thread has. The first forgets only its Java side.
 */
void admission_forget_java(struct admission *admission, struct skipped_thread *skipped);
void admission_forget(struct admission *admission, struct skipped_thread *skipped);

/* Arms or deletes the thread's timers. */
void admission_select(struct admission *admission, struct thread *thread, bool is_selected);

/* Deletes the thread's timers, and retires its entry. */
void admission_retire(struct admission *admission, struct thread *thread);

/* Queues CPU time for which there is no stack. */
void admission_submit_unseen(struct admission *admission, struct thread *thread, int64_t time);

/* The poller thread, without the lock. Gives each busy thread that lacks an entry or a timer those
 * of an idle one, and takes more from idle ones to have some ready for new threads. */
void admission_rebalance(struct admission *admission);

/* Forgets all skipped threads. */
void admission_close(struct admission *admission);
