/* How far the agent has got with the JVM. Any thread.
 *
 * From JDK 21, the mere existence of a JVMTI environment slows each yield of a virtual thread, for
 * good. So one is made only when it is first needed. */
#pragma once
#include "common/error.h"
#include <jvmti.h>

/* First. Reads the JVM's layout, once, and calls nothing in it. The two events are sent from the
 * moment that there is an environment. Returns false if this JVM cannot be sampled. */
bool jvm_connection_load(JavaVM *java_vm, jvmtiEventVMInit on_init, jvmtiEventVMDeath on_death,
                         struct error *err);

/* Returns false, with the reason, if the JVM has turned out to be one that cannot be sampled. */
bool jvm_connection_is_possible(struct error *err);

/* While the agent is being loaded at start-up: asks for VMInit, unless that is not `is_needed` and
 * the JVM can tell in another way that it is initialised. Returns whether VMInit will come. */
bool jvm_connection_expect_init(bool is_needed);

/* Whether VMDeath will come. */
bool jvm_connection_has_events(void);

/* The JVM is far enough to take new threads. */
void jvm_connection_note_initialised(void);

/* Waits some seconds for that, and then gets ready to walk stacks. Calls nothing that can wait for
 * a safepoint. */
bool jvm_connection_await(struct error *err);

/* On a Java thread. Gets JVMTI, and learns what only such a thread can. */
bool jvm_connection_complete(JNIEnv *jni, struct error *err);

/* After jvm_connection_await, on a thread with the shared descriptor table. Attaches the caller as
 * a daemon, outside the application's thread groups, and completes the connection. NULL on failure.
 */
JNIEnv *jvm_connection_attach(const char *name, struct error *err);
