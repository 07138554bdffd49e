/* The table of the process's threads. There is one, for the length of a recording. An entry
 * outlives its thread until the writer has dealt with the thread's last sample. */
#pragma once
#include "agent/base/proc_task.h"
#include "agent/model/cpu_meter.h"
#include <jni.h>
#include <sys/types.h>
#include <time.h>

/* When its thread has ended, an entry passes through these lists in order: LIST_RETIRED until the
 * poller has queued the thread's last blocked time, LIST_ACCOUNTED until the writer has written it,
 * and LIST_FREE until the entry is used again. */
enum thread_list { LIST_RETIRED, LIST_ACCOUNTED, LIST_FREE, LIST_COUNT };

enum thread_phase { PHASE_ENDED, PHASE_LIVE };

/* Whether the kernel's ticks find a thread as often as they should. */
enum tick_verdict { TICKS_UNJUDGED, TICKS_EVEN, TICKS_UNEVEN };

/* A thread's CPU clock at one moment, from which to tell later how busy it has been. */
struct cpu_mark {
    int64_t time, cpu; /* `time` is 0 if there is no mark yet. */
};

struct thread {
    _Atomic enum thread_phase phase;
    _Atomic pid_t tid;
    _Atomic uint32_t next; /* Index + 1 of the next in the hash chain or list, or 0. */

    /* The wall clock and the thread's CPU clock at JVMTI's ThreadStart and ThreadEnd. `time` is 0
     * if the event has not been seen. Each is set before java_thread changes. */
    struct moment {
        _Atomic int64_t time, cpu;
    } started, ended;
    /* Set before `ended`: its CPU clock that counts ticks, and the CPU that it ran on. */
    _Atomic int64_t ticks_at_end;
    _Atomic int cpu_at_end;
    _Atomic enum tick_verdict ticks;
    _Atomic uintptr_t java_thread; /* Its JavaThread until ThreadEnd, or 0. */
    _Atomic int64_t number;        /* Thread.getId(). Set before java_thread. */
    _Atomic(jobject) object;       /* A global reference to its java.lang.Thread, or NULL. */
    _Atomic uint64_t os_name[OS_NAME_SIZE / sizeof(uint64_t)];

    _Atomic bool wants_name; /* Asks thread_discovery_read_names to read java_name again. */
    _Atomic bool is_in_handler;
    _Atomic int64_t preempted_at; /* Its CPU clock when a poll last found it preempted. */
    /* The last safepoint that it was late for, and when it was last sampled as late. */
    _Atomic uint32_t late_for;
    _Atomic int64_t late_at;

    /* Changed under the lock. */
    char *java_name; /* As last read. NULL if `object` is NULL, or memory ran out. */
    timer_t timer;
    struct cpu_mark mark;
    _Atomic int64_t perf_step; /* The period of its perf event, or 0 if it has none. */
    int perf_descriptor;       /* Set before perf_step. */
    _Atomic bool has_timer;
    bool was_skipped; /* Health has counted it as a thread that was not sampled. */
    bool is_perf_refused;
    _Atomic bool is_agent;    /* One of ours, whose blocked time is not recorded. */
    _Atomic bool is_selected; /* Its name matches the `thread` option. */
    int64_t armed_cpu;        /* Its CPU clock when it got its timer. */
    struct cpu_meter meter;
};

/* Makes and frees the table, while no other thread uses it. The first returns false when out of
 * memory. */
bool threads_start(uint32_t capacity);
void threads_stop(void);

/* Signal-safe. The live entry of a thread, or NULL. */
struct thread *threads_find(pid_t tid);

/* Signal-safe. Entries never move, and every index below threads_limit() is valid. */
uint32_t threads_limit(void);
uint32_t threads_capacity(void);
struct thread *threads_at(uint32_t index);
uint32_t threads_index(const struct thread *thread);

/* Signal-safe. The kernel's name for the thread, as last seen. */
void threads_set_os_name(struct thread *thread, const char name[OS_NAME_SIZE]);
void threads_get_os_name(const struct thread *thread, char name[OS_NAME_SIZE]);

/* The functions after these two need the lock. It exists even while the table does not. Its holder
 * must not call into the JVM, which could keep it waiting at a safepoint. */
void threads_lock(void);
void threads_unlock(void);

/* Returns NULL when the table is full. */
struct thread *threads_add(pid_t tid);

/* Moves a live entry to LIST_RETIRED. */
void threads_retire(struct thread *thread);
uint32_t threads_live_count(void);

/* Empties a list, whose entries the caller then passes to threads_move one by one. Returns the
 * first, or NULL. */
struct thread *threads_take(enum thread_list list);

/* Puts the first of the entries that were taken on another list. Returns the next, or NULL. */
struct thread *threads_move(struct thread *thread, enum thread_list list);
