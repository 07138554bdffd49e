/* Connects the agent to the JVM in stages: reading its layout, waiting until it is initialised, and
 * getting JVMTI. Any thread.
 *
 * From JDK 21, the mere existence of a JVMTI environment slows each yield of a virtual thread for
 * the rest of the JVM's life. So the environment is created only when it is first needed. */
#pragma once
#include "common/error.h"
#include <jvmti.h>

/* Call this first. Reads the JVM's layout, once, and calls nothing in the JVM. The two callbacks
 * are enabled as soon as there is a JVMTI environment. Returns false if this JVM cannot be
 * sampled. */
bool jvm_connection_load(JavaVM *java_vm, jvmtiEventVMInit on_init, jvmtiEventVMDeath on_death,
                         struct error *err);

/* Returns false, with the reason, if the JVM has turned out to be one that cannot be sampled. */
bool jvm_connection_is_possible(struct error *err);

/* Call this while the agent is being loaded at start-up. Enables VMInit if it `is_needed`, or if
 * there is no other way to tell that this JVM is initialised. Returns whether VMInit will come. */
bool jvm_connection_expect_init(bool is_needed);

/* Whether there is a JVMTI environment, so that VMDeath will come. */
bool jvm_connection_has_events(void);

/* Records that the JVM has started far enough for threads to attach. */
void jvm_connection_note_initialised(void);

/* Waits up to 10 s for the JVM to be initialised, and then prepares for walking stacks. Calls
 * nothing that can wait for a safepoint. */
bool jvm_connection_await(struct error *err);

/* Whether the JVM is newer than the agent knows, and has yet to pass the checks of
 * jvm_connection_complete. Until then, nothing may be sampled. */
bool jvm_connection_needs_check(void);

/* On a Java thread. Gets the JVMTI environment, reads the facts about the JVM that need JNI, and
 * checks the layout. */
bool jvm_connection_complete(JNIEnv *jni, struct error *err);

/* After jvm_connection_await, on a thread with the shared descriptor table. Attaches the caller as
 * a daemon, outside the application's thread groups, and completes the connection. NULL on failure.
 */
JNIEnv *jvm_connection_attach(const char *name, struct error *err);
