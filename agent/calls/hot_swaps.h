/* Remembers the classes that another agent has redefined, on a JVM where it matters.
 *
 * Before JDK 20, HotSpot starts each retransformation from the class file that it saw before the
 * first transformer changed it, and so undoes later redefinitions (JDK-7124710). Such a class must
 * never be retransformed. On a Java thread. */
#pragma once
#include "agent/calls/classes.h"

#define HOT_SWAPS_REASON \
    "another agent has redefined its class, which this JVM would undo; use JDK 20 or later"

/* One thread at a time. From its first success on, every redefinition is noticed for as long as the
 * JVM runs. Before that, a redefinition cannot be told from a retransformation, or from either of a
 * superclass, so all of those count. */
bool hot_swaps_watch(JNIEnv *jni);

/* Whether the class may have been redefined. `entry` is the class's, or NULL. The answer cannot
 * change while the caller is retransforming the class. */
bool hot_swaps_has(JNIEnv *jni, jclass type, const struct counted_class *entry);
