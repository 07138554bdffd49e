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

/* Takes the samples that are in the queue now. It also releases the entries of threads that have
 * ended and have no sample left there. */
void dispatch_drain(struct dispatch *dispatch);

/* A sampling_drain, which takes a struct dispatch. For work that goes on only while the queue is
 * under half full: if samples come faster than they are written, it would never end. So new ones
 * are then dropped, as by a full queue, until there is room. */
void dispatch_make_room(void *argument);
