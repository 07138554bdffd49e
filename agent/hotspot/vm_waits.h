/* Tells what a Java thread waits for inside the JVM, from the C library's object that it blocks on
 * and from its stack. None of it needs libjvm's symbols. Never in a signal handler. */
#pragma once
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

enum vm_wait {
    VM_WAIT_OTHER,
    VM_WAIT_ZGC_STALL,          /* For a page of the heap. */
    VM_WAIT_ALLOCATION_FAILURE, /* For Shenandoah to free memory. */
    VM_WAIT_PACING,             /* Shenandoah delays a thread that allocates too fast. */
    VM_WAIT_CLASS_INIT,         /* For another thread to initialise a class. */
};

struct class_wait {
    uintptr_t type, initializer; /* A Klass, and a JavaThread. */
};

/* Whether this JVM's waits of that sort can be recognised. */
bool vm_waits_knows_class_init(void);
bool vm_waits_knows_allocation_stalls(void);

/* `thread` is the caller's JavaThread, which is about to block on that object. VM_WAIT_CLASS_INIT
 * counts only if vm_waits_find_class confirms it, and VM_WAIT_ZGC_STALL only unless
 * vm_waits_asks_for_collection. */
enum vm_wait vm_waits_of_condition(uintptr_t thread, const pthread_cond_t *condition);
enum vm_wait vm_waits_of_semaphore(uintptr_t thread, const void *semaphore);

/* A hash that tells the calling thread's present call into the JVM from its earlier ones. */
uint64_t vm_waits_current_call(uintptr_t thread);

/* For any JavaThread: whether it waits on a monitor that may be a class's initialisation lock. */
bool vm_waits_is_on_init_lock(uintptr_t thread);

/* Searches a blocked thread's native frames, from `sp` on, for a class that another thread is
 * initialising. `sp` is 0 if unknown. Call fault_guard_install first. */
bool vm_waits_find_class(uintptr_t thread, uintptr_t sp, struct class_wait *found);

/* Whether that class is still being initialised by that thread. Call fault_guard_install first. */
bool vm_waits_is_initializing(struct class_wait wait);

/* Whether the stack is in a native method that asks for a collection and waits for it, such as
 * Runtime.gc. Under ZGC, that wait looks like a stall. */
bool vm_waits_asks_for_collection(const uint64_t *frames, unsigned count);
