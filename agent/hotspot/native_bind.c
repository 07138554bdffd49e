#include "agent/hotspot/native_bind.h"

static void (*_Atomic the_listener)(void);

static void JNICALL on_bind(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jmethodID method,
                            void *function, void **replacement) {
    (void)ti, (void)jni, (void)thread, (void)method, (void)function, (void)replacement;
    the_listener();
}

jvmtiEventNativeMethodBind native_bind_callback(void (*listener)(void)) {
    the_listener = listener;
    return on_bind;
}
