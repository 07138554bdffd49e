/* Brings the agent up, at the JVM's start or in a running one, and shuts it down when the JVM
 * exits. `bind_api` links the Java API's native methods, which lie in a higher layer. */
#pragma once
#include "agent/counters/java_clients.h"
#include "common/control.h"
#include "common/error.h"
#include <jni.h>

/* Returns the function of that name in the copy of the library that was loaded first, or NULL if
 * this is that copy. Two active copies would displace each other's signal handlers, so later ones
 * forward every call to the first. */
void *bootstrap_find_in_first_copy(const char *name);

/* For -agentpath, while the JVM starts. Ends the process if the options are wrong. */
void bootstrap_on_load(JavaVM *java_vm, const char *text, java_client_binder *bind_api);

/* For an attach or the APIs, on any thread of a JVM that runs Java code. Starts a recording unless
 * the options say start=off. */
enum attach_result bootstrap_attach(JavaVM *java_vm, const char *text, java_client_binder *bind_api,
                                    struct error *err);
