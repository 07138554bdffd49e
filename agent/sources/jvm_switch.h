/* Starts, changes and stops the sources' sides in the JVM. That takes two steps, because the JVM
 * may be stuck: the writer thread states the options that it wants, which never waits, and a Java
 * thread then applies the latest of those. This state is the JVM's, and outlives a recording. */
#pragma once
#include "common/options.h"
#include <jni.h>

/* On a Java thread. Turns off in *options each source that this JVM cannot serve, and then returns
 * false with the reason, unless that source was optional. Changes nothing in the JVM. */
bool jvm_switch_check(JNIEnv *jni, struct options *options, struct error *err);

/* On a Java thread. Applies the options that were last wanted. It can take seconds. */
void jvm_switch_apply(JNIEnv *jni);

/* The writer thread. `combined` is NULL to have the JVM put back as it was. */
void jvm_switch_want(const struct options *combined);

/* The rest are for any thread. */

/* Whether jvm_switch_apply has work to do, or is doing it. */
bool jvm_switch_is_pending(void);

/* The same, but false while only optional sources are on or to come on. */
bool jvm_switch_is_worth_waiting_for(void);

/* The switches and parameters of the sources that need the JVM, as a set of OPTION_BITs. */
uint64_t jvm_switch_options(void);

/* Whether any of those sources is on. */
bool jvm_switch_is_needed(const struct options *options);

/* Whether any of them is on, and not optional. */
bool jvm_switch_is_required(const struct options *options);
