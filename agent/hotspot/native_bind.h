/* JVMTI's event for a native method that is being bound to its C function. */
#pragma once
#include <jvmti.h>

/* Returns the callback for that event. It calls `listener` on the binding thread, before the method
 * first runs. There is one listener for the whole process. */
jvmtiEventNativeMethodBind native_bind_callback(void (*listener)(void));
