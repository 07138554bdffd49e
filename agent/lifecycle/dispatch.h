/* Takes the samples from the queue and gives each to every consumer's writer. The writer thread
 * only. */
#pragma once
#include "agent/lifecycle/writer.h"

struct dispatch {
    struct queue *queue;
    struct writer *writers[MAX_CONSUMERS];
    unsigned count;
    struct thread
        /* Ended threads, which are released once the queue's tail has passed retired_at. */
        *retired;
    uint64_t retired_at;
};

/* A sampling_drain, which takes a struct dispatch. It also releases the entries of threads that
 * have ended and have no sample left in the queue. */
void dispatch_drain(void *argument);
