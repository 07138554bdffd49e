/* Calls the functions behind HotSpot's WhiteBox API (prims/whitebox.cpp), which every build has.
 * They are JNI functions, so the JVM itself takes the locks that they need. For one Java thread at
 * a time, which must have room for local references. Each call may wait for a safepoint. */
#pragma once
#include <jni.h>
#include <stdbool.h>
#include <stdint.h>

/* The entry of a method, where a bytecode index is expected; any other is the head of a loop. */
enum { WHITE_BOX_ENTRY_BCI = -1 };

/* Once. Fails if this JVM lacks a function, or its heap is full; the rest must then not be called.
 */
bool white_box_load(JNIEnv *jni);

/* Returns the object by which the other functions name a Method, or NULL if `holder` is not the
 * initialised class of that Method. There is only one such object: it names the Method, and keeps
 * its class loaded, until the next call of either function. */
jobject white_box_reflect(JNIEnv *jni, jclass holder, uintptr_t method);
void white_box_release(JNIEnv *jni);

/* `is_osr` asks about on-stack replacement. */
bool white_box_is_compilable(JNIEnv *jni, jobject method, int tier, bool is_osr);

/* Whether a compilation of the method is queued or under way. */
bool white_box_is_queued(JNIEnv *jni, jobject method);

/* Queues a compilation, unless the method has code of that tier. If the method is not compilable,
 * or the compilers are off, the JVM prints a complaint. */
void white_box_enqueue(JNIEnv *jni, jobject method, int tier, int bci);

/* Discards the code that Method::_code points to, and moves its frames to the interpreter. That
 * takes a safepoint, or from JDK 14 on a handshake with every thread. */
void white_box_deoptimize(JNIEnv *jni, jobject method);

/* Needs no white_box_load, and may run beside the rest. Collects the young generation, or runs a
 * concurrent cycle if the heap has none, and waits for that. Does nothing if the JVM lacks the
 * function. */
void white_box_collect_young(JNIEnv *jni);
