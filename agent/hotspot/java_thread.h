/* HotSpot's JavaThread. Those without a JNIEnv are signal-safe and survive a wrong address. */
#pragma once
#include "agent/arch/arch.h"
#include "common/error.h"
#include <jni.h>
#include <sys/types.h>

/* JavaThreadState. The odd number after each is the transition out of it. */
enum { THREAD_IN_NATIVE = 4, THREAD_IN_VM = 6, THREAD_IN_JAVA = 8, THREAD_BLOCKED = 10 };

/* Learns from the calling Java thread, `self`, how to find the others. */
bool java_thread_load(JNIEnv *jni, jobject self, struct error *err);

/* The JavaThread of a java.lang.Thread, or 0 if it is not alive. */
uintptr_t java_thread_of(JNIEnv *jni, jobject thread);

/* Thread.getId() */
int64_t java_thread_number(JNIEnv *jni, jobject thread);

/* Where a Thread has that. */
uintptr_t java_thread_number_offset(void);

/* As jvm_thread_name, which searches the list of all threads. No exception may be pending. */
void java_thread_name(JNIEnv *jni, jobject thread, char *out, size_t size);

/* The JVM's Thread for the caller: a JavaThread, one of the JVM's own, or 0. It is always 0 before
 * java_thread_load or java_thread_is_current has succeeded. */
uintptr_t java_thread_current(void);
bool java_thread_is_current(uintptr_t thread);

/* NULL before java_thread_load. */
JNIEnv *java_thread_jni(uintptr_t thread);

pid_t java_thread_tid(uintptr_t thread);
unsigned java_thread_state(uintptr_t thread);
uintptr_t java_thread_stack_high(uintptr_t thread);
uintptr_t java_thread_stack_low(uintptr_t thread);

/* Changes, nearly always, when the thread has done anything in Java. */
uint64_t java_thread_signature(uintptr_t thread);
void java_thread_prefetch(uintptr_t thread); /* For that. */

/* Changes with each object that the thread allocates. */
uint64_t java_thread_allocation_mark(uintptr_t thread);

/* Whether it is blocked on entering a monitor, and in Object.wait. */
bool java_thread_wants_monitor(uintptr_t thread);
bool java_thread_is_in_wait(uintptr_t thread);

/* The last Java frame, as a JavaFrameAnchor records it. Its sp is 0 if there is none. */
struct position java_thread_anchor(uintptr_t anchor);

/* While the JVM replaces a compiled frame by interpreted ones, the stack holds neither. Then this
 * returns true, with the frame's address in its code and the position of its caller. */
bool java_thread_deoptimising(uintptr_t thread, uintptr_t *pc, struct position *caller);
