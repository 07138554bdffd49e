/* Reads HotSpot's JavaThread. The functions that take no JNIEnv are signal-safe, and safe for any
 * address. */
#pragma once
#include "agent/arch/arch.h"
#include "common/error.h"
#include <jni.h>
#include <sys/types.h>

/* JavaThreadState. The odd number after each is the transition out of it. */
enum { THREAD_IN_NATIVE = 4, THREAD_IN_VM = 6, THREAD_IN_JAVA = 8, THREAD_BLOCKED = 10 };

/* Call it on a Java thread whose Thread object is `self`. Finds the fields and offsets that the
 * rest need. */
bool java_thread_load(JNIEnv *jni, jobject self, struct error *err);

/* The JavaThread of a java.lang.Thread, or 0 if the thread is not alive. */
uintptr_t java_thread_of(JNIEnv *jni, jobject thread);

/* Thread.getId() */
int64_t java_thread_id(JNIEnv *jni, jobject thread);

/* The offset of that id in a Thread object. */
uintptr_t java_thread_id_offset(void);

/* The offset of the field that java_thread_of reads. */
uintptr_t java_thread_address_offset(void);

/* As jvm_thread_name, but without JVMTI's search of all threads. No exception may be pending. */
void java_thread_name(JNIEnv *jni, jobject thread, char *out, size_t size);

/* The JVM's Thread for the caller: a JavaThread, one of the JVM's own, or 0. It is always 0 before
 * java_thread_load or java_thread_is_current has succeeded. */
uintptr_t java_thread_current(void);
bool java_thread_is_current(uintptr_t thread);

/* The thread's JNIEnv; NULL before java_thread_load. */
JNIEnv *java_thread_jni(uintptr_t thread);

pid_t java_thread_tid(uintptr_t thread);
unsigned java_thread_state(uintptr_t thread);
uintptr_t java_thread_stack_high(uintptr_t thread);
uintptr_t java_thread_stack_low(uintptr_t thread);

/* A hash of the thread's state, anchor and allocation pointer. It nearly always changes when the
 * thread has run Java code. */
uint64_t java_thread_signature(uintptr_t thread);
void java_thread_prefetch(uintptr_t thread); /* Prefetches what the signature reads. */

/* A number that changes with each object that the thread allocates, but not at a collection. */
uint64_t java_thread_allocation_mark(uintptr_t thread);

/* The ObjectMonitor that the thread is blocked on entering, or 0. */
uintptr_t java_thread_pending_monitor(uintptr_t thread);

/* Whether the thread is blocked on entering a monitor; and whether it is in Object.wait. */
bool java_thread_wants_monitor(uintptr_t thread);
bool java_thread_is_in_wait(uintptr_t thread);

/* The last Java frame, as the JavaFrameAnchor at that address records it; sp is 0 for none. */
struct position java_thread_anchor(uintptr_t anchor);

/* While the JVM replaces a compiled frame by interpreted ones, the stack holds neither. During that
 * time this returns true, with the compiled frame's pc and its caller's position. */
bool java_thread_deoptimising(uintptr_t thread, uintptr_t *pc, struct position *caller);

/* What that gave during the calling thread's last deoptimisation. */
bool java_thread_last_deoptimisation(uintptr_t thread, uintptr_t *pc, struct position *caller);
