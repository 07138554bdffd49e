/* The table of the process's threads. An entry outlives its thread until the writer has dealt
 * with its last sample. */
#pragma once
#include "agent/capture/meter.h"
#include <jni.h>
#include <sys/types.h>
#include <time.h>

enum { OS_NAME_SIZE = 16 };

enum thread_phase { PHASE_FREE, PHASE_LIVE, PHASE_RETIRED };

struct thread {
    _Atomic enum thread_phase phase;
    _Atomic pid_t tid;
    _Atomic uint32_t next; /* Index + 1 in the hash chain, or in a list of spare entries. */

    _Atomic uintptr_t java_thread; /* From ThreadStart to ThreadEnd, and else 0. */
    _Atomic(jobject) object;       /* A global reference to its java.lang.Thread, or NULL. */
    _Atomic uint64_t os_name[OS_NAME_SIZE / sizeof(uint64_t)];

    /* Changed under the lock. */
    _Atomic bool has_timer;
    timer_t timer;
    bool tried_perf;
    _Atomic(void *) perf_page;
    int perf_descriptor; /* Closed, but its signals still carry the number. */
    bool is_selected;    /* By the `thread` option. */
    struct meter meter;

    struct thread_record { /* The writer's. */
        uint64_t id, name_hash;
        unsigned chunk, flush;
        uint8_t vm_tag;
    } record;
};

/* Returns false when out of memory. */
bool threads_start(size_t bytes);
void threads_stop(void);

/* Signal-safe. The live entry of a thread, or NULL. */
struct thread *threads_find(pid_t tid);

/* Signal-safe. Entries never move, and every index below threads_limit() is valid. */
uint32_t threads_limit(void);
struct thread *threads_at(uint32_t index);
uint32_t threads_index(const struct thread *thread);

/* Signal-safe. The name that the kernel has for it, as last seen. */
void threads_set_os_name(struct thread *thread, const char name[OS_NAME_SIZE]);
void threads_get_os_name(const struct thread *thread, char name[OS_NAME_SIZE]);

/* The rest need the lock. Its holder makes no call into the JVM, which could wait for a pause. */
void threads_lock(void);
void threads_unlock(void);

/* Returns NULL when the table is full. */
struct thread *threads_add(pid_t tid);
void threads_retire(struct thread *thread);
uint32_t threads_live_count(void);

/* Takes all the entries retired so far, as a list to follow with threads_release. */
struct thread *threads_take_retired(void);

/* Frees the first entry of such a list, and returns the next or NULL. */
struct thread *threads_release(struct thread *thread);
