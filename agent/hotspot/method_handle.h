/* Converts between our method handles (model/frame.h), the JVM's jmethodIDs, and addresses of
 * HotSpot's Method. method_handle.c alone knows what a jmethodID is made of.
 *
 * A handle stands for a jmethodID or, where the JVM has made none, for an alias (alias.h). The
 * first kind is valid for the life of the process, and the second until alias_stop.
 *
 * Signal-safe, and safe for any address or handle, however stale. */
#pragma once
#include "agent/model/frame.h"
#include <jni.h>

/* Finds the form of the JVM's ids from the Klass of String, or takes them for addresses if that is
 * 0. Call it when the JVM is initialised, before the rest and never in a signal handler. Returns
 * false when out of memory. */
bool method_handle_load(uintptr_t string_class);

/* Whether a jmethodID is a number, as from JDK 26, and not an address. */
bool method_handle_are_ids_counted(void);

/* Where ids are numbers, method_handle_resolve knows only those that method_handle_find has
 * returned. This adds all that a Klass has at present. */
void method_handle_note_class(uintptr_t class);

/* For an id from JNI, JVMTI or AsyncGetCallTrace. NULL gives the handle 0, and so does an id
 * that no handle has room for. */
struct method_handle method_handle_of_id(jmethodID id);

/* For calls into JNI and JVMTI. The handle must have come from method_handle_of_id. */
jmethodID method_handle_to_id(struct method_handle handle);

/* The handle of a Method for which the JVM has made a jmethodID, and otherwise 0. */
struct method_handle method_handle_find(uintptr_t method);

/* As method_handle_find, but falls back on an alias. Returns 0 if the alias table is full. */
struct method_handle method_handle_find_or_alias(uintptr_t method);

/* The Method that a handle stands for, or 0 once its class has been unloaded. */
uintptr_t method_handle_resolve(struct method_handle handle);

/* Whether a handle from method_handle_of_id stands for this Method. */
bool method_handle_is_of(struct method_handle handle, uintptr_t method);

/* The Method of a Java frame, with or without a handle, or 0 once its class has been unloaded. That
 * can happen at any moment, so a caller that reads from the Method asks again afterwards. */
uintptr_t method_handle_resolve_frame(uint64_t frame);
