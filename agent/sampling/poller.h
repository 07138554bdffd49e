/* The thread that watches the process for blocked threads, new threads and new libraries. It never
 * waits for the JVM or the disk. */
#pragma once
#include "agent/capture/capture.h"
#include "common/error.h"
#include <pthread.h>

struct poller {
    struct capture *capture;
    struct timers *timers;
    struct thread_discovery *discovery;
    struct blocked *blocked;
    pthread_mutex_t at_work;
    bool is_running;
    pthread_t thread;
    atomic_bool stopping;
    int64_t cpu; /* Its own, as far as Health has it. */
    int64_t alert_until, next_look, search_cost;
    int64_t lateness; /* The time between late looks, less that between the others. */
};

void poller_init(struct poller *poller, struct capture *capture, struct timers *timers,
                 struct thread_discovery *discovery, struct blocked *blocked);
void poller_free(struct poller *poller);

bool poller_start(struct poller *poller, struct error *err);

/* In between, the caller has the accounts of blocked threads to itself, and may change the options.
 */
void poller_pause(struct poller *poller);
void poller_resume(struct poller *poller);

/* While it is paused. Has it walk every blocked thread again, at the intervals that now hold. */
void poller_reconfigure(struct poller *poller);

/* Returns once it has ended. Does nothing if it was not started. */
void poller_stop(struct poller *poller);

/* Closes the accounts of retired threads, and passes their entries on to the writer. The watcher
 * does this itself while it runs. */
void poller_release_retired(struct poller *poller);
