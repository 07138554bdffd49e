/* Reads from outside which object a blocked thread waits for. It neither calls into the JVM nor
 * waits for it. Call fault_guard_install first. */
#pragma once
#include "agent/model/sample.h"

struct awaited_lock {
    int64_t thread_id; /* Of the thread, or of the virtual thread that it carries; 0 if unknown. */
    char class_name[CLASS_NAME_SIZE]; /* As jvm_class_name gives it; "" if there is no object. */
};

/* Reads the object of `monitor`, an ObjectMonitor; or if that is 0, the field at `blocker_offset`
 * of the thread's Thread. `thread` is a JavaThread. Returns false if a collection is in the way. */
bool awaited_lock_read(uintptr_t thread, uintptr_t monitor, uintptr_t blocker_offset,
                       struct awaited_lock *out);
