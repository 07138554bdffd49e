/* The poller thread. It polls blocked threads, finds new threads and libraries, and keeps the
 * timers working. It never waits for the JVM or the disk. The functions here are for one other
 * thread, the owner. */
#pragma once
#include "agent/capture/capture.h"
#include "common/error.h"
#include <pthread.h>

struct poller {
    struct capture *capture;
    struct timers *timers;
    struct thread_discovery *discovery;
    struct blocked *blocked;
    struct tick_monitor *ticks;
    pthread_t thread;
    bool is_running;
    atomic_bool is_stopping;

    pthread_mutex_t lock; /* Guards *blocked and the fields below. */
    int64_t next_poll;
    int64_t lateness;        /* The pauses after late polls, less those after punctual ones. */
    int64_t fast_scan_until; /* Scans for new threads are more frequent until then. */
    int64_t scan_cost;       /* The CPU time of the last scan. */
    int64_t tick_check_cost; /* Likewise, of the last check of the ticks. */
};

/* Keeps the pointers. */
void poller_init(struct poller *poller, struct capture *capture, struct timers *timers,
                 struct thread_discovery *discovery, struct blocked *blocked,
                 struct tick_monitor *ticks);

/* While the thread is not running. */
void poller_free(struct poller *poller);

/* At most once. */
bool poller_start(struct poller *poller, struct error *err);

/* Returns once the thread has ended. Does nothing if it is not running. */
void poller_stop(struct poller *poller);

/* Between these two calls, the owner may use *blocked and change the options. They also work while
 * the thread is not running. */
void poller_pause(struct poller *poller);
void poller_resume(struct poller *poller);

/* While paused. Has every blocked thread walked again, and polled at the intervals that now hold.
 */
void poller_reconfigure(struct poller *poller);

/* Closes the accounts of retired threads, and passes their entries on to the writer. The poller
 * thread does this itself while it runs; the owner calls it after poller_stop. */
void poller_release_retired(struct poller *poller);
