/* Tells lock contention from idle parking, in the same way for the agent and the tool. */
#pragma once
#include <fnmatch.h>
#include <stdbool.h>
#include <string.h>

/* Follows a class's name where the lock is that class's own java.lang.Class. */
#define LOCK_CLASS_SUFFIX ".class"

/* Whether a thread that parks on an object of this class waits for a lock, and not for work. The
 * class name may have dots or slashes. */
static inline bool lock_class_is_contended(const char *name) {
    return (fnmatch("java?util?concurrent?locks?*", name, 0) == 0 &&
            !strstr(name, "ConditionObject")) ||
           fnmatch("java?util?concurrent?Semaphore*", name, 0) == 0;
}
