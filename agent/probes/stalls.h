/* Records the waits of Java threads inside the JVM: allocation stalls, and waits for a class that
 * another thread initialises. A long wait is recorded in parts, since it may never end.
 *
 * A sample's number is its enum vm_wait, with STALL_GOES_ON in all parts but the first. For a
 * class, its text is the class's name, a line break, and the initialising thread's name. */
#pragma once
#include "agent/hotspot/vm_waits.h"
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

enum { STALL_GOES_ON = 0x100, STALL_THREAD_NAME_SIZE = 64 };

struct stall {
    enum vm_wait kind;
    pid_t tid;
    bool is_polled; /* It began before the hooks were set. */
    int64_t began;
    struct class_wait awaited;
    char initializer[STALL_THREAD_NAME_SIZE];
};

/* 0 while it is off. */
int64_t stalls_turned_on_at(void);

/* The waiting thread calls these three in turn. The first makes the wait known to the writer
 * thread, and returns NULL if there is no room for that. */
struct stall_slot *stalls_begin(struct stall *stall);

/* Returns the start of the part that is left to record. */
int64_t stalls_end(const struct stall *stall, struct stall_slot *slot);

/* Records the part from `since` until now, and returns that time. */
int64_t stalls_record(const struct stall *stall, int64_t since);

/* The rest is for the writer thread. */
void stalls_set(bool is_on);

/* Queues parts of the waits that began before the hooks were set, whose ends nothing announces. */
void stalls_poll(void);

/* Queues what has passed of all long waits. */
void stalls_catch_up(void);

size_t stalls_memory(void);
