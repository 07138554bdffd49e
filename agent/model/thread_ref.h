/* Names a Java thread in an event that is about several, or that is queued long after it was taken.
 * Unlike an index into the thread table, it stays valid when the thread has ended. */
#pragma once
#include "agent/model/sample.h"
#include <sys/types.h>

enum { THREAD_REF_NAME_SIZE = 128 };

/* All zeros is no thread. */
struct thread_ref {
    pid_t tid;       /* 0 for a virtual thread. */
    uint32_t index;  /* Its entry in the thread table, for as long as that has this tid. */
    bool is_mounted; /* A virtual thread then has its carrier's index. */
    union {
        struct virtual_thread virtual;
        struct {
            int64_t id; /* Thread.getId(), of a virtual thread too. */
            char name[THREAD_REF_NAME_SIZE];
        };
    };
};
