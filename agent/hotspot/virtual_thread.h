/* Reads a java.lang.VirtualThread in the heap, as heap.h does. Call fault_guard_install first. */
#pragma once
#include "agent/hotspot/heap.h"
#include "common/jfr/schema.h"
#include <jni.h>

/* A virtual thread that has no carrier. */
struct unmounted {
    int64_t id;
    /* STATE_PARKED, STATE_MONITOR, STATE_OBJECT_WAIT or STATE_WAITING_FOR_CARRIER. */
    enum thread_state state;
    bool is_new;            /* It has never run, and so has no frames. */
    uint32_t java_state;    /* The field VirtualThread.state. */
    uintptr_t continuation; /* An object. */
};

/* As virtual_fields_inspect, which must come after it. */
void virtual_thread_inspect(jclass type, const char *holder, uintptr_t class);

/* Whether the JVM has made a virtual thread. The functions below find nothing before this has
 * returned true. */
bool virtual_thread_is_in_use(void);

/* Whether this JDK lets a thread leave its carrier while it holds a monitor or waits for one. */
bool virtual_thread_unmounts_with_monitors(void);

bool virtual_thread_is(uintptr_t object);

/* Thread.threadId() of any Thread. */
int64_t virtual_thread_id(uintptr_t thread);

/* The JavaThread that carries the object, if that is a mounted virtual thread; or 0. */
uintptr_t virtual_thread_carrier(struct heap_reader *heap, uintptr_t object);

/* The id that the next Thread will get, or 0 if that is unknown. */
int64_t virtual_thread_next_id(void);

/* Returns false if the thread is mounted, about to be, or not alive. */
bool virtual_thread_read(struct heap_reader *heap, uintptr_t thread, struct unmounted *out);

/* Whether the thread is still in the state that was read. */
bool virtual_thread_is_unchanged(uintptr_t thread, const struct unmounted *read);

/* The ObjectMonitor that the thread waits for, or 0 if there is none or that is unknown. Here and
 * below, a thread that has been woken but lacks a carrier is still waiting. */
uintptr_t virtual_thread_monitor(const struct heap_reader *heap, uintptr_t thread,
                                 const struct unmounted *read);

/* The object that the thread is parked on, or whose monitor it waits for, or the lock that it wants
 * back after a signal; or 0. */
uintptr_t virtual_thread_awaited(struct heap_reader *heap, uintptr_t thread,
                                 const struct unmounted *read);
