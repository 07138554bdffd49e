/* The table of the process's threads. An entry outlives its thread until the writer has dealt
 * with its last sample. */
#pragma once
#include "agent/base/proc_task.h"
#include "agent/model/cpu_meter.h"
#include <jni.h>
#include <sys/types.h>
#include <time.h>

/* An entry whose thread has ended goes to the watcher and the writer, and is then used again. */
enum thread_list { LIST_RETIRED, LIST_SETTLED, LIST_SPARE, LIST_COUNT };

enum thread_phase { PHASE_ENDED, PHASE_LIVE };

struct thread {
    _Atomic enum thread_phase phase;
    _Atomic pid_t tid;
    _Atomic uint32_t next; /* Index + 1 in the hash chain, or in a list of spare entries. */

    /* Its clocks at ThreadStart and ThreadEnd, or zeros. Each is set before java_thread changes. */
    struct moment {
        _Atomic int64_t time, cpu;
    } started, ended;
    _Atomic uintptr_t java_thread; /* From ThreadStart to ThreadEnd, and else 0. */
    _Atomic int64_t number;        /* Thread.getId(). It is set before java_thread is. */
    _Atomic(jobject) object;       /* A global reference to its java.lang.Thread, or NULL. */
    _Atomic uint64_t os_name[OS_NAME_SIZE / sizeof(uint64_t)];

    _Atomic bool wants_name; /* For thread_discovery_read_names. */
    _Atomic bool is_in_handler;

    /* Changed under the lock. */
    char *java_name; /* As last read. NULL if `object` is, or for want of memory. */
    _Atomic bool has_timer;
    timer_t timer;
    bool tried_perf;
    _Atomic(void *) perf_page;
    int perf_descriptor;      /* Closed, but its signals still carry the number. */
    _Atomic bool is_agent;    /* The envoy, whose rest is not worth recording. */
    _Atomic bool is_selected; /* By the `thread` option. */
    struct cpu_meter meter;

    struct thread_record { /* The writer's. */
        uint64_t id, name_hash;
        unsigned chunk, flush;
        bool is_java;
        uint8_t vm_tag;
        /* The sample whose stack stands for its waits for a CPU, and such time without one yet. */
        struct sample_entries {
            uint64_t stack, mounted, context;
            int64_t running_at;
            unsigned chunk;
            uint8_t vm_tag;
        } last;
        int64_t cpu_wait;
    } record;
};

/* Returns false when out of memory. */
bool threads_start(uint32_t capacity);
void threads_stop(void);

/* Signal-safe. The live entry of a thread, or NULL. */
struct thread *threads_find(pid_t tid);

/* Signal-safe. Entries never move, and every index below threads_limit() is valid. */
uint32_t threads_limit(void);
uint32_t threads_capacity(void);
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

/* Takes a whole list. Returns its first entry, or NULL. */
struct thread *threads_take(enum thread_list list);

/* Moves the first entry of a list that was taken to another. Returns the next, or NULL. */
struct thread *threads_move(struct thread *thread, enum thread_list list);
